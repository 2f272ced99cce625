/// A length of time, or a place in a song. It counts microseconds, which are fine enough to name any sample.
///
/// The standard `Duration` traps on a number that is not finite, and divides 128 bits for each song in a reply.
public struct TimeSpan: Hashable, Comparable, AdditiveArithmetic, Sendable, CustomStringConvertible {
    public let microseconds: Int

    @inlinable public init(microseconds: Int) { self.microseconds = microseconds }

    @inlinable public static var zero: TimeSpan { TimeSpan(microseconds: 0) }

    @inlinable public static func microseconds(_ count: Int) -> TimeSpan { TimeSpan(microseconds: count) }

    /// The whole counts that can be multiplied by a thousand, and then added, without overflow.
    @inlinable static var safeCounts: ClosedRange<Int> { -(1 << 46)...1 << 46 }

    /// Never traps: more than a few thousand years count as that many.
    @inlinable public static func milliseconds(_ count: Int) -> TimeSpan {
        TimeSpan(microseconds: count.clamped(to: safeCounts) * 1000)
    }

    @inlinable public static func seconds(_ count: Int) -> TimeSpan {
        milliseconds(count.clamped(to: safeCounts) * 1000)
    }

    /// Never traps: NaN becomes zero, and more than thirty years count as that many.
    @inlinable public static func seconds(_ count: Double) -> TimeSpan {
        TimeSpan(microseconds: Int(saturating: count * 1e6))
    }

    /// Rounded towards zero.
    @inlinable public var milliseconds: Int { microseconds / 1000 }
    /// Rounded towards zero.
    @inlinable public var wholeSeconds: Int { microseconds / 1_000_000 }
    @inlinable public var roundedSeconds: Int { (microseconds + 500_000) / 1_000_000 }
    @inlinable public var roundedMilliseconds: Int { (microseconds + 500) / 1000 }
    @inlinable public var seconds: Double { Double(microseconds) / 1e6 }

    public var description: String { "\(Double(roundedMilliseconds) / 1000) s" }

    @inlinable public static func < (left: TimeSpan, right: TimeSpan) -> Bool { left.microseconds < right.microseconds }

    @inlinable public static func + (left: TimeSpan, right: TimeSpan) -> TimeSpan {
        TimeSpan(microseconds: left.microseconds + right.microseconds)
    }

    @inlinable public static func - (left: TimeSpan, right: TimeSpan) -> TimeSpan {
        TimeSpan(microseconds: left.microseconds - right.microseconds)
    }
}
