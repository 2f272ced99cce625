import CLinux
import Glibc

/// A moment on a clock that never jumps. It says nothing of the date; `Time.now` does.
public struct Instant: Comparable, Sendable {
    /// The time since the clock's start, which is about when the machine booted.
    public let sinceStart: TimeSpan

    public init(sinceStart: TimeSpan) { self.sinceStart = sinceStart }

    public static var now: Instant {
        var time = timespec()
        clock_gettime(CLOCK_MONOTONIC, &time)
        return Instant(sinceStart: .microseconds(time.tv_sec * 1_000_000 + time.tv_nsec / 1000))
    }

    /// This moment as a deadline for a call that waits on `CLOCK_MONOTONIC`.
    var asTimespec: timespec {
        timespec(tv_sec: sinceStart.wholeSeconds, tv_nsec: sinceStart.microseconds % 1_000_000 * 1000)
    }

    public static func < (left: Instant, right: Instant) -> Bool { left.sinceStart < right.sinceStart }
    public static func + (moment: Instant, span: TimeSpan) -> Instant { Instant(sinceStart: moment.sinceStart + span) }
    public static func - (later: Instant, earlier: Instant) -> TimeSpan { later.sinceStart - earlier.sinceStart }
}
