import CLinux
import Glibc

/// The system's clock. `Instant` is for measuring how long something takes.
public enum Time {
    /// Seconds on a clock that never jumps.
    public static var monotonic: Double {
        var now = timespec()
        clock_gettime(CLOCK_MONOTONIC, &now)
        return Double(now.tv_sec) + Double(now.tv_nsec) / 1e9
    }

    /// Seconds since 1970.
    public static var now: Int { time(nil) }
}
