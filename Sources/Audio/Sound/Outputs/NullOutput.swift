import Model
import Platform

/// Plays to nowhere: in real time, or with `sync "no"` as fast as it can.
struct NullDriver: Driver {
    static let hasMixer: Bool = false

    private let isPaced: Bool

    init(name: Bytes, options: inout OutputOptions) throws { isPaced = try options.flag("sync") ?? true }

    func open(_ format: AudioFormat, mixer: Mixer, wakeSignal: WakeSignal) -> any Device {
        NullDevice(format: format, isPaced: isPaced)
    }
}

/// Takes sound and forgets it.
private final class NullDevice: Device {
    let format: AudioFormat
    /// Nil if it takes all that it is given at once.
    private var clock: VirtualDeviceClock?

    init(format: AudioFormat, isPaced: Bool) {
        self.format = format
        clock = isPaced ? VirtualDeviceClock(format: format) : nil
    }

    var queuedFrames: Int { clock?.queuedFrames ?? 0 }
    var isRunning: Bool { clock?.isRunning ?? false }
    var retryInterval: TimeSpan? { clock?.retryInterval }

    func write(_ bytes: ArraySlice<UInt8>) -> Int {
        let frames = bytes.count / format.frameBytes
        return (clock?.admit(frames) ?? frames) * format.frameBytes
    }

    func drain() -> Bool { queuedFrames == 0 }
    func discard() { clock?.discard() }
    func setPaused(_ paused: Bool) { clock?.setPaused(paused) }
}
