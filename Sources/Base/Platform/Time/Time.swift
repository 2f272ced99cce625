import Glibc

/// The system's clock. `Instant` is for measuring how long something takes.
public enum Time {
    /// Seconds since 1970.
    public static var now: Int { time(nil) }
}
