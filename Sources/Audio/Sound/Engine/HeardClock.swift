import Platform

/// The position that the listener has reached. It runs on between an output's reports, never goes back,
/// and never passes what the output was given.
struct HeardClock: Sendable {
    private var floor: Double
    private var heard: Double
    private var limit: Double
    private var runningSince: Double?

    init(stoppedAt time: Double) { (floor, heard, limit) = (time, time, time) }

    var time: Double { max(floor, min(limit, heard + (runningSince.map { Time.monotonic - $0 } ?? 0))) }

    var isRunning: Bool { runningSince != nil }

    mutating func set(heard: Double, limit: Double, isRunning: Bool) {
        floor = time
        (self.heard, self.limit, runningSince) = (heard, limit, isRunning ? Time.monotonic : nil)
    }

    mutating func freeze() { self = HeardClock(stoppedAt: time) }
}
