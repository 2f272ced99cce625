import Model
import Platform

/// A clock for devices that have none: a short queue that empties in real time.
struct VirtualDeviceClock {
    private static let capacitySeconds: Double = 0.2
    /// A queue with less room than this takes nothing, or its writer would never sleep.
    private static let leastRoomSeconds: Double = capacitySeconds / 20

    private let format: AudioFormat
    private let stopwatch: Stopwatch = Stopwatch()
    /// When the queue runs out, by the stopwatch.
    private var end: Double = 0
    private var pausedAt: Double?

    init(format: AudioFormat) { self.format = format }

    private var now: Double { pausedAt ?? stopwatch.seconds }
    private var queuedSeconds: Double { max(0, end - now) }

    var queuedFrames: Int { format.frames(seconds: queuedSeconds) }
    var isRunning: Bool { pausedAt == nil && queuedSeconds > 0 }
    var retryInterval: TimeSpan { .seconds(min(queuedSeconds, Self.capacitySeconds / 2)) }

    /// Queues as many of `frames` as fit, and returns their number.
    mutating func admit(_ frames: Int) -> Int {
        let roomSeconds = Self.capacitySeconds - queuedSeconds
        guard roomSeconds >= Self.leastRoomSeconds else { return 0 }
        let admitted = min(frames, format.frames(seconds: roomSeconds))
        end = max(end, now) + format.seconds(frames: admitted)
        return admitted
    }

    mutating func discard() { end = 0 }

    mutating func setPaused(_ paused: Bool) {
        let queued = queuedSeconds
        pausedAt = paused ? stopwatch.seconds : nil
        end = now + queued
    }
}
