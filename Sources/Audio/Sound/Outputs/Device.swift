import Model
import Platform

/// A type of output, with its options read.
protocol Driver: Sendable {
    static var hasMixer: Bool { get }

    /// Takes the options that it knows, and opens nothing.
    init(name: Bytes, options: inout OutputOptions) throws

    /// Starts to open a device, as near to `format` as it can be. The device rings `bell` when it has news.
    func open(_ format: AudioFormat, mixer: Mixer, bell: WakeSignal) throws -> any Device

    /// For what a driver keeps up even while nothing plays. It is called at the start and at each change.
    @Loop func setEnabled(_ isEnabled: Bool, mixer: Mixer) throws

    var attributes: [(name: Bytes, value: Bytes)] { get }
    /// Returns false if there is no such attribute.
    func setAttribute(_ name: Bytes, to value: Bytes) throws -> Bool
}

extension Driver {
    @Loop func setEnabled(_ isEnabled: Bool, mixer: Mixer) {}
    var attributes: [(name: Bytes, value: Bytes)] { [] }
    func setAttribute(_ name: Bytes, to value: Bytes) -> Bool { false }
}

/// An open way out for sound, which closes when it is released. One thread uses it, and no call may wait.
protocol Device: AnyObject {
    var format: AudioFormat { get }
    /// Written and not yet heard.
    var queuedFrames: Int { get }
    /// Whether the queued frames are being played.
    var isRunning: Bool { get }
    /// When to try again after a short write or an unfinished drain. Nil if the device rings the bell.
    var retryInterval: Double? { get }
    /// How much it would like in the next write, if each write costs a wake-up.
    var batchBytes: Int { get }

    /// False while it is still opening.
    func isReady() throws -> Bool
    /// Returns how many bytes it took, which are whole frames.
    func write(_ bytes: ArraySlice<UInt8>) throws -> Int
    /// Plays all that is queued, and is called until it returns true. A write or a discard calls it off.
    func drain() throws -> Bool
    func discard()
    func setPaused(_ paused: Bool)
    func setVolume(_ percent: Int)
    func setTags(_ tags: Tags)
}

extension Device {
    var batchBytes: Int { 0 }

    func isReady() -> Bool { true }
    func setVolume(_ percent: Int) {}
    func setTags(_ tags: Tags) {}
}
