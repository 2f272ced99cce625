import CLinux
import Glibc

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

/// A moment in UTC on the Gregorian calendar. `gmtime_r` takes a lock, which shows in a reply of many songs.
public struct CivilTime: Equatable, Sendable {
    public var year: Int
    public var month: Int
    public var day: Int
    public var hour: Int
    public var minute: Int
    public var second: Int

    public init(year: Int, month: Int, day: Int, hour: Int, minute: Int, second: Int) {
        (self.year, self.month, self.day) = (year, month, day)
        (self.hour, self.minute, self.second) = (hour, minute, second)
    }

    /// Moments before 1970 or after 9999 are clamped.
    @inlinable public init(unixTime: Int) {
        let seconds = unixTime.clamped(to: 0...253_402_300_799)
        (hour, minute, second) = (seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
        // Years that start in March put the leap day last, so that months follow one linear rule.
        let days = seconds / 86400 + 719_468
        let century = (4 * days + 3) / 146_097
        let dayOfCentury = days - century * 146_097 / 4
        let yearOfCentury = (4 * dayOfCentury + 3) / 1461
        let dayOfYear = dayOfCentury - yearOfCentury * 1461 / 4
        let monthsSinceMarch = (5 * dayOfYear + 2) / 153
        day = dayOfYear - (153 * monthsSinceMarch + 2) / 5 + 1
        month = (monthsSinceMarch + 2) % 12 + 1
        year = century * 100 + yearOfCentury + (month <= 2 ? 1 : 0)
    }

    public var unixTime: Int {
        var parts = tm()
        (parts.tm_year, parts.tm_mon) = (Int32(clamping: year - 1900), Int32(clamping: month - 1))
        (parts.tm_mday, parts.tm_hour) = (Int32(clamping: day), Int32(clamping: hour))
        (parts.tm_min, parts.tm_sec) = (Int32(clamping: minute), Int32(clamping: second))
        return timegm(&parts)
    }
}

extension ByteBuffer {
    /// As `2008-09-28T20:04:57Z`.
    public mutating func append(timestamp: Int) {
        let time = CivilTime(unixTime: timestamp)
        append(twoDigits: time.year / 100, then: nil)
        append(twoDigits: time.year, then: "-")
        append(twoDigits: time.month, then: "-")
        append(twoDigits: time.day, then: "T")
        append(twoDigits: time.hour, then: ":")
        append(twoDigits: time.minute, then: ":")
        append(twoDigits: time.second, then: "Z")
    }
}

extension Bytes {
    public init(timestamp: Int) {
        var buffer = ByteBuffer()
        buffer.append(timestamp: timestamp)
        self = buffer.bytes
    }
}
