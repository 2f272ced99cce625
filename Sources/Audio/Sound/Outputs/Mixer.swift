import Model
import Platform

/// An output's volume. It is set here without waiting, and another thread passes it on to the hardware: the output's
/// own thread for a sound server's stream, or an `ALSAMixer` for a card's control.
final class Mixer: Sendable {
    /// The `mixer_type` option.
    enum Kind: String, Sendable {
        case hardware, software
        /// A volume that has no effect.
        case null
        case absent = "none"

        init(named option: Bytes?, hasHardware: Bool) throws(Failure) {
            let name = option ?? "hardware"
            guard let kind = name == "disabled" ? .absent : Kind(rawValue: name.text) else {
                throw Failure(.argument, "mixer_type must be hardware, software, null or none, not \"\(name)\"")
            }
            let lacksHardware = kind == .hardware && !hasHardware
            self = lacksHardware ? .absent : kind
        }
    }

    typealias Callback = @Sendable () -> Void

    /// What the lock guards.
    private struct State {
        /// Nil until someone chooses, so that a device keeps the volume that it remembers.
        var percent: Int?
        /// Whether `percent` has yet to be passed on to the hardware.
        var isRequested: Bool = false
        var outputThread: WakeSignal?
        /// Wakes the thread that serves a card's control in place of the output's thread.
        var wakeCardThread: Callback?
        var onOutsideChange: Callback?

        var isCardVolume: Bool { wakeCardThread != nil }

        /// A card's volume is unknown until it has been read. Any other starts full.
        var volume: Int? { isCardVolume ? percent : percent ?? 100 }

        mutating func takeRequest() -> Int? {
            guard isRequested else { return nil }
            isRequested = false
            return percent
        }
    }

    let kind: Kind
    private let state: Locked<State> = Locked(State())

    init(_ kind: Kind) { self.kind = kind }

    var volume: Int? { kind == .absent ? nil : state.withLock { $0.volume } }

    /// The volume to open a device with.
    var hardwareVolume: Int? { kind == .hardware ? state.withLock { $0.percent } : nil }

    /// The factor for the samples. It is cubic, like PulseAudio's, so that equal steps sound about equal, and
    /// exactly 1 at full volume.
    var softwareGain: Double {
        guard kind == .software, let volume else { return 1 }
        return Double(volume * volume * volume) / (100 * 100 * 100)
    }

    // MARK: The player's side

    func onOutsideChange(_ handler: @escaping Callback) { state.withLock { $0.onOutsideChange = handler } }

    func setVolume(_ percent: Int) {
        state.withLock { state in
            state.percent = percent
            state.isRequested = kind == .hardware
            guard state.isRequested else { return }
            if let wakeCardThread = state.wakeCardThread { wakeCardThread() } else { state.outputThread?.ring() }
        }
    }

    // MARK: The hardware's side

    /// Names the signal that wakes the output's thread for a request.
    func attach(_ wakeSignal: WakeSignal) { state.withLock { $0.outputThread = wakeSignal } }

    /// Sends requests to a card's thread from now on. A card keeps its own volume, which others share, so a saved one
    /// is forgotten.
    func handOverToCard(wake: @escaping Callback) {
        state.withLock { state in
            state.wakeCardThread = wake
            state.percent = nil
            state.isRequested = false
        }
    }

    /// The volume that the output's thread must give its device, if a new one is wanted.
    func takeStreamRequest() -> Int? { state.withLock { $0.isCardVolume ? nil : $0.takeRequest() } }

    /// The volume that a card's thread must set, if a new one is wanted.
    func takeCardRequest() -> Int? { state.withLock { $0.isCardVolume ? $0.takeRequest() : nil } }

    /// Notes the volume that the hardware reports. A request that is still on its way there wins.
    func noteHardwareVolume(_ percent: Int) {
        let handler = state.withLock { state -> Callback? in
            guard !state.isRequested, percent != state.volume else { return nil }
            state.percent = percent
            return state.onOutsideChange
        }
        handler?()
    }

    /// Notes that a card's control has gone.
    func noteHardwareLoss() {
        let handler = state.withLock { state -> Callback? in
            let hadVolume = state.percent != nil
            state.percent = nil
            state.isRequested = false
            return hadVolume ? state.onOutsideChange : nil
        }
        handler?()
    }
}
