import Platform

/// The position that the listener has reached, in seconds. It runs on between an output's reports, never goes back,
/// and never passes what the output was given.
struct PlaybackClock: Sendable {
    /// The position that was shown just before the last report.
    private var floor: Double
    /// The position in the last report.
    private var heard: Double
    /// The end of what the output was given.
    private var limit: Double
    /// When the last report came. Nil while the device stands still.
    private var runningSince: Instant?

    init(stoppedAt time: Double) {
        floor = time
        heard = time
        limit = time
    }

    var time: Double {
        let sinceReport = runningSince.map { Instant.now - $0 } ?? .zero
        return max(floor, min(limit, heard + sinceReport.seconds))
    }

    var isRunning: Bool { runningSince != nil }

    mutating func set(heard: Double, limit: Double, isRunning: Bool) {
        floor = time
        self.heard = heard
        self.limit = limit
        runningSince = isRunning ? .now : nil
    }

    mutating func freeze() { self = PlaybackClock(stoppedAt: time) }
}
