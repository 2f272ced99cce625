import Glibc

/// A moment in UTC on the Gregorian calendar.
/// It does its own arithmetic, because `gmtime_r` takes a lock, which shows in a reply of many songs.
public struct CivilTime: Equatable, Sendable {
    public var year: Int
    public var month: Int
    public var day: Int
    public var hour: Int
    public var minute: Int
    public var second: Int

    public init(year: Int, month: Int, day: Int, hour: Int, minute: Int, second: Int) {
        self.year = year
        self.month = month
        self.day = day
        self.hour = hour
        self.minute = minute
        self.second = second
    }

    /// The last second of the year 9999, in seconds since 1970.
    @inlinable public static var latestUnixTime: Int { 253_402_300_799 }

    /// Converts seconds since 1970. Moments before 1970 or after 9999 are clamped.
    @inlinable public init(unixTime: Int) {
        let secondsPerDay = 86400
        let daysPerFourYears = 1461
        let daysPerFourCenturies = 146_097
        // Years that start in March put the leap day last, so that months follow one linear rule.
        let daysPerFiveMonths = 153
        let daysFromMarchOfYearZeroTo1970 = 719_468

        let seconds = unixTime.clamped(to: 0...Self.latestUnixTime)
        hour = seconds / 3600 % 24
        minute = seconds / 60 % 60
        second = seconds % 60

        let days = seconds / secondsPerDay + daysFromMarchOfYearZeroTo1970
        let century = (4 * days + 3) / daysPerFourCenturies
        let dayOfCentury = days - century * daysPerFourCenturies / 4
        let yearOfCentury = (4 * dayOfCentury + 3) / daysPerFourYears
        let dayOfYear = dayOfCentury - yearOfCentury * daysPerFourYears / 4
        let monthsSinceMarch = (5 * dayOfYear + 2) / daysPerFiveMonths
        day = dayOfYear - (daysPerFiveMonths * monthsSinceMarch + 2) / 5 + 1
        month = (monthsSinceMarch + 2) % 12 + 1
        let isJanuaryOrFebruary = month <= 2
        year = century * 100 + yearOfCentury + (isJanuaryOrFebruary ? 1 : 0)
    }

    /// This moment in seconds since 1970.
    public var unixTime: Int {
        // C counts years from 1900, and months from zero.
        var parts = tm()
        parts.tm_year = Int32(clamping: year - 1900)
        parts.tm_mon = Int32(clamping: month - 1)
        parts.tm_mday = Int32(clamping: day)
        parts.tm_hour = Int32(clamping: hour)
        parts.tm_min = Int32(clamping: minute)
        parts.tm_sec = Int32(clamping: second)
        return timegm(&parts)
    }
}
