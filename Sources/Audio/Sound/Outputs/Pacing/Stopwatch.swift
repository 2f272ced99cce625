import Platform

/// The seconds since it was made. It serves clocks that add up the lengths of many writes, and would drift if each
/// were rounded to the microseconds of a `TimeSpan`.
struct Stopwatch {
    private let start: Instant = .now

    var seconds: Double { (Instant.now - start).seconds }
}
