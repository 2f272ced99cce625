import Model
import Platform

/// A type of output, with its options read.
protocol Driver: Sendable {
    /// Whether the device has a volume of its own.
    static var hasMixer: Bool { get }

    /// Takes the options that it knows, and opens nothing.
    init(name: Bytes, options: inout OutputOptions) throws

    /// Starts to open a device, as near to `format` as it can be. The device rings `wakeSignal` when it has news.
    func open(_ format: AudioFormat, mixer: Mixer, wakeSignal: WakeSignal) throws -> any Device

    /// Whether `open(dsd:mixer:)` is worth a try. DSD is named by the format that it was decoded to.
    func mayTake(dsd format: AudioFormat, mixer: Mixer) -> Bool
    /// Nil if the device cannot play the DSD as it is.
    func open(dsd format: AudioFormat, mixer: Mixer) throws -> (any Device)?

    /// Starts or ends what a driver keeps up even while nothing plays. It is called at the start and at each change.
    @Loop func setEnabled(_ isEnabled: Bool, mixer: Mixer) throws

    /// What `outputset` can change.
    var attributes: [(name: Bytes, value: Bytes)] { get }
    /// Returns false if there is no such attribute.
    func setAttribute(_ name: Bytes, to value: Bytes) throws -> Bool
}

extension Driver {
    func mayTake(dsd format: AudioFormat, mixer: Mixer) -> Bool { false }
    func open(dsd format: AudioFormat, mixer: Mixer) -> (any Device)? { nil }
    @Loop func setEnabled(_ isEnabled: Bool, mixer: Mixer) {}
    var attributes: [(name: Bytes, value: Bytes)] { [] }
    func setAttribute(_ name: Bytes, to value: Bytes) -> Bool { false }
}
