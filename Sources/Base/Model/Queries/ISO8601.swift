import Platform

/// Reads a date with an optional time and zone, such as `2020-01-31T12:00:00+01:00`.
/// Separators and all fields after the month may be left out.
enum ISO8601 {
    /// The moment in seconds since 1970. Nil if the text is malformed or a field is out of range.
    static func unixTime(of text: Bytes) -> Int? {
        let (date, clockAndZone) = text.cut(at: "T") ?? (text, "")
        let zoneStart = clockAndZone.firstIndex { $0 == "Z" || $0 == "+" || $0 == "-" } ?? clockAndZone.count
        guard let local = civilTime(date: date, clock: clockAndZone.first(zoneStart)),
            let secondsAheadOfUTC = offset(ofZone: clockAndZone.part(from: zoneStart))
        else { return nil }
        return local.unixTime - secondsAheadOfUTC
    }

    private static func civilTime(date: Bytes, clock: Bytes) -> CivilTime? {
        guard var dateFields = fields(of: date, separator: "-", widths: [4, 2, 2]),
            var clockFields = fields(of: clock, separator: ":", widths: [2, 2, 2])
        else { return nil }
        let time = CivilTime(
            year: dateFields.popFirst() ?? 0,
            month: dateFields.popFirst() ?? 0,
            day: dateFields.popFirst() ?? 1,
            hour: clockFields.popFirst() ?? 0,
            minute: clockFields.popFirst() ?? 0,
            second: clockFields.popFirst() ?? 0)
        let isValidDate = (1...12).contains(time.month) && (1...31).contains(time.day)
        // As in C, a minute may have leap seconds.
        let isValidClock = time.hour < 24 && time.minute < 60 && time.second <= 61
        return isValidDate && isValidClock ? time : nil
    }

    /// The seconds that a zone such as `Z`, `+01` or `-03:30` is ahead of UTC. No zone at all means UTC.
    private static func offset(ofZone zone: Bytes) -> Int? {
        guard var numbers = fields(of: zone.part(from: 1), separator: ":", widths: [2, 2]) else { return nil }
        let hours = numbers.popFirst() ?? 0
        let minutes = numbers.popFirst() ?? 0
        let seconds = hours * 3600 + minutes * 60
        return zone.hasPrefix("-") ? -seconds : seconds
    }

    /// The numbers in a text, each of at most its width in digits. The text may end before the widths do.
    private static func fields(of text: Bytes, separator: Bytes, widths: [Int]) -> ArraySlice<Int>? {
        var rest = text
        var numbers: ArraySlice<Int> = []
        for width in widths where !rest.isEmpty {
            let digits = Bytes(rest.array.prefix(width).prefix { $0.isDigit })
            guard let number = digits.integer else { return nil }
            numbers.append(number)
            rest = rest.part(from: digits.count)
            rest = rest.removing(prefix: separator) ?? rest
        }
        return rest.isEmpty ? numbers : nil
    }
}
