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

    /// What can hold a volume. Each has its own, since an automatic output goes from one to the other.
    enum Holder: Sendable {
        /// Nightjar's own gain, or its stream at a sound server.
        case stream
        case card
    }

    /// One holder's volume, in percent.
    private struct Level {
        /// Nil until the hardware has reported it or the user has set it.
        var known: Int?
        /// Nil until the user sets one, so that the hardware keeps the volume that it remembers.
        var chosen: Int?
        /// Whether `chosen` has yet to be passed on to the hardware.
        var isRequested: Bool = false
        /// The steps up or down that wait for the volume to be known.
        var pendingChange: Int = 0
        /// Wakes the thread that passes requests on.
        var wake: Callback?

        mutating func request(_ percent: Int) {
            known = percent.clamped(to: 0...100)
            chosen = known
            isRequested = true
            pendingChange = 0
            wake?()
        }
    }

    /// What the lock guards.
    private struct State {
        var stream: Level = Level()
        var card: Level = Level()
        var holder: Holder = .stream
        var onOutsideChange: Callback?

        subscript(holder: Holder) -> Level {
            get { holder == .card ? card : stream }
            set { if holder == .card { card = newValue } else { stream = newValue } }
        }
    }

    let kind: Kind
    private let state: Locked<State> = Locked(State())

    init(_ kind: Kind) { self.kind = kind }

    /// Nil without a mixer, and while the hardware has not told its volume. Any other starts full.
    var volume: Int? {
        switch kind {
        case .absent: nil
        case .hardware: state.withLock { $0[$0.holder].known }
        case .software, .null: chosenVolume ?? 100
        }
    }

    /// Whether a volume can be set. A stream takes one before it is open, but a card's control must be there.
    var isAdjustable: Bool { kind != .absent && state.withLock { $0.holder == .stream || $0.card.known != nil } }

    /// The volume that the user has given the stream, which is the only one to save. A card keeps its own.
    var chosenVolume: Int? { state.withLock { $0.stream.chosen } }

    /// The factor for the samples. It is cubic, like PulseAudio's, so that equal steps sound about equal, and
    /// exactly 1 at full volume.
    var softwareGain: Double {
        let volume = softwareVolume
        return Double(volume * volume * volume) / (100 * 100 * 100)
    }

    /// The volume that scales the samples here.
    var softwareVolume: Int { kind == .software ? volume ?? 100 : 100 }

    /// The volume that the receiver of a stream applies. Nil for a card, whose control is its own affair.
    var receiverVolume: Int? {
        kind == .hardware ? state.withLock { $0.holder == .stream ? $0.stream.known : nil } : nil
    }

    // MARK: The player's side

    func onOutsideChange(_ handler: @escaping Callback) { state.withLock { $0.onOutsideChange = handler } }

    func setVolume(_ percent: Int) { state.withLock { $0[$0.holder].request(percent) } }

    func restore(chosenVolume percent: Int) { state.withLock { $0.stream.request(percent) } }

    func changeVolumeOnceKnown(by percent: Int) {
        state.withLock { $0.stream.pendingChange = ($0.stream.pendingChange + percent).clamped(to: -100...100) }
    }

    // MARK: The hardware's side

    /// Names the way to wake the thread that serves a holder.
    func attach(_ holder: Holder, wake: @escaping Callback) { state.withLock { $0[holder].wake = wake } }

    /// Makes a holder's volume the one that clients see and set.
    func handOver(to holder: Holder) { changeFromOutside { $0.holder = holder } }

    /// The volume that a holder's thread must pass on, if a new one is wanted.
    func takeRequest(for holder: Holder) -> Int? {
        guard kind == .hardware else { return nil }
        return state.withLock { exchange(&$0[holder].isRequested, with: false) ? $0[holder].chosen : nil }
    }

    /// Notes the volume that the hardware reports. A request that is still on its way there wins.
    /// The first report after an opening is what the hardware remembers. Any later change is the user's doing.
    func noteVolume(_ percent: Int, of holder: Holder, isFirstReport: Bool) {
        changeFromOutside { state in
            let level = state[holder]
            guard !level.isRequested else { return }
            guard level.pendingChange == 0 else { return state[holder].request(percent + level.pendingChange) }
            if !isFirstReport, percent != level.known { state[holder].chosen = percent }
            state[holder].known = percent
        }
    }

    /// Notes that a card's control has gone. A DAC forgets its volume without power, so it gets the user's on return.
    func noteLossOfCard() {
        changeFromOutside { state in
            state.card.known = nil
            state.card.isRequested = state.card.chosen != nil
        }
    }

    /// Tells the player if a change leaves clients with another volume.
    private func changeFromOutside(_ change: (inout State) -> Void) {
        let handler = state.withLock { state -> Callback? in
            let before = state[state.holder].known
            change(&state)
            return state[state.holder].known == before ? nil : state.onOutsideChange
        }
        handler?()
    }
}
