import Model
import Platform

/// Plays to nowhere: in real time, or with `sync "no"` as fast as it can.
struct NullDriver: Driver {
    static let hasMixer: Bool = false

    private let isPaced: Bool

    init(name: Bytes, options: inout OutputOptions) throws { isPaced = try options.flag("sync") ?? true }

    func open(_ format: AudioFormat, mixer: Mixer, bell: WakeSignal) -> any Device {
        NullDevice(format: format, isPaced: isPaced)
    }
}

private final class NullDevice: Device {
    let format: AudioFormat
    private var pacer: Pacer?

    init(format: AudioFormat, isPaced: Bool) { (self.format, pacer) = (format, isPaced ? Pacer(format: format) : nil) }

    var queuedFrames: Int { pacer?.queuedFrames ?? 0 }
    var isRunning: Bool { pacer?.isRunning ?? false }
    var retryInterval: Double? { pacer?.retryInterval }

    func write(_ bytes: ArraySlice<UInt8>) -> Int {
        let frames = bytes.count / format.frameBytes
        return (pacer?.admit(frames) ?? frames) * format.frameBytes
    }

    func drain() -> Bool { queuedFrames == 0 }
    func discard() { pacer?.discard() }
    func setPaused(_ paused: Bool) { pacer?.setPaused(paused) }
}
