import Model
import Platform

/// A clock for devices that have none: a short queue that empties in real time.
struct Pacer {
    private static let queueSeconds: Double = 0.2

    private let format: AudioFormat
    /// When the queue runs out.
    private var end: Double = 0
    private var pausedAt: Double?

    init(format: AudioFormat) { self.format = format }

    private var now: Double { pausedAt ?? Time.monotonic }
    private var queuedSeconds: Double { max(0, end - now) }

    var queuedFrames: Int { format.frames(seconds: queuedSeconds) }
    var isRunning: Bool { pausedAt == nil && queuedSeconds > 0 }
    var retryInterval: Double { min(queuedSeconds, Self.queueSeconds / 2) }

    /// Returns how many of `frames` fit. A nearly full queue takes none, or its writer would never sleep.
    mutating func admit(_ frames: Int) -> Int {
        let room = Self.queueSeconds - queuedSeconds
        guard room >= Self.queueSeconds / 20 else { return 0 }
        let admitted = min(frames, format.frames(seconds: room))
        end = max(end, now) + format.seconds(frames: admitted)
        return admitted
    }

    mutating func discard() { end = 0 }

    mutating func setPaused(_ paused: Bool) {
        let queued = queuedSeconds
        pausedAt = paused ? Time.monotonic : nil
        end = now + queued
    }
}
