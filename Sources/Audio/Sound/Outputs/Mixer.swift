import Model
import Platform

/// An output's volume. It is set here without waiting, and the output's thread passes it on.
final class Mixer: Sendable {
    enum Kind: String, Sendable {
        case hardware, software, null
        case absent = "none"

        init(named name: Bytes?, hasHardware: Bool) throws(Failure) {
            guard let kind = name.map({ $0 == "disabled" ? .absent : Kind(rawValue: $0.text) }) ?? .hardware else {
                throw Failure(.argument, "mixer_type must be hardware, software, null or none, not \"\(name ?? "")\"")
            }
            self = kind == .hardware && !hasHardware ? .absent : kind
        }
    }

    private struct State {
        /// Nil until someone chooses, so that a device keeps the volume that it remembers.
        var percent: Int?
        var isRequested: Bool = false
        var bell: WakeSignal?
        /// Wakes the thread that serves a card's control in place of the output's thread.
        var wakeControl: (@Sendable () -> Void)?
        var handler: (@Sendable () -> Void)?

        var volume: Int? { percent ?? (wakeControl == nil ? 100 : nil) }
    }

    let kind: Kind
    private let state: Locked<State> = Locked(State())

    init(_ kind: Kind) { self.kind = kind }

    var volume: Int? { kind == .absent ? nil : state.withLock { $0.volume } }

    /// The volume to open a device with.
    var hardwareVolume: Int? { kind == .hardware ? state.withLock { $0.percent } : nil }

    /// Cubic, like PulseAudio's, so that equal steps sound about equal. Exactly 1 at full volume.
    var softwareGain: Double {
        guard kind == .software, let volume else { return 1 }
        return Double(volume * volume * volume) / 1e6
    }

    func attach(_ bell: WakeSignal) { state.withLock { $0.bell = bell } }

    func onOutsideChange(_ handler: @escaping @Sendable () -> Void) { state.withLock { $0.handler = handler } }

    func setVolume(_ percent: Int) {
        state.withLock { state in
            (state.percent, state.isRequested) = (percent, kind == .hardware)
            if state.isRequested { (state.wakeControl ?? state.bell?.ring)?() }
        }
    }

    /// A card keeps its own volume, which others share, so a saved one is forgotten. There is none until it is read.
    func handOver(to wake: @escaping @Sendable () -> Void) {
        state.withLock { ($0.wakeControl, $0.percent, $0.isRequested) = (wake, nil, false) }
    }

    func takeHardwareRequest() -> Int? { takeRequest(isHandedOver: false) }

    func takeHandedOverRequest() -> Int? { takeRequest(isHandedOver: true) }

    func noteHardwareLoss() {
        let handler = state.withLock { state in
            state.isRequested = false
            return state.percent.take() == nil ? nil : state.handler
        }
        handler?()
    }

    private func takeRequest(isHandedOver: Bool) -> Int? {
        state.withLock { state in
            guard isHandedOver == (state.wakeControl != nil) else { return nil }
            defer { state.isRequested = false }
            return state.isRequested ? state.percent : nil
        }
    }

    /// A request that is still on its way to the device wins.
    func noteHardwareVolume(_ percent: Int) {
        let handler = state.withLock { state -> (@Sendable () -> Void)? in
            guard !state.isRequested, percent != state.volume else { return nil }
            state.percent = percent
            return state.handler
        }
        handler?()
    }
}
