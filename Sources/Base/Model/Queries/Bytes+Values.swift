import Platform

/// Readings of a number or a time that a user has typed. Each is bounded here, so later arithmetic cannot overflow.
extension Bytes {
    public func asInteger(in limits: ClosedRange<Int> = Int(Int32.min)...Int(Int32.max)) throws(Failure) -> Int {
        guard let value = integer else { throw Failure(.argument, "Integer expected: \(self)") }
        guard value <= limits.upperBound else { throw Failure(.argument, "Number too large: \(self)") }
        guard value >= limits.lowerBound else { throw Failure(.argument, "Number too small: \(self)") }
        return value
    }

    public func asUnsigned(upTo limit: Int = Int(UInt32.max)) throws(Failure) -> Int { try asInteger(in: 0...limit) }

    /// The time that a whole number with a unit spells, from `90s` over `45m`, `12h`, `30d` and `2w` to `1y`.
    var period: TimeSpan? {
        let day = 86400
        let secondsByUnit: [Bytes: Int] = ["s": 1, "m": 60, "h": 3600, "d": day, "w": 7 * day, "y": 365 * day]
        let digits = droppingLast(1)
        guard let unit = secondsByUnit[part(from: count - 1)], digits.allSatisfy(\.isDigit),
            let number = digits.leadingInteger
        else { return nil }
        return .seconds(Swift.min(number, Int(Int32.max) / unit) * unit)
    }

    /// Reads a length of time: seconds, `3:30`, `1:02:03`, or a number with a unit such as `45m`.
    public func asLength() throws(Failure) -> TimeSpan {
        if let period { return period }
        let fields = pieces(between: ":").map { $0.number ?? -1 }
        guard (1...3).contains(fields.count), fields.allSatisfy({ $0 >= 0 }) else {
            throw Failure(.argument, "Length of time expected: \(self)")
        }
        return .seconds(fields.reduce(0) { $0 * 60 + $1 })
    }

    /// Reads seconds since 1970, or ISO 8601 from `2020-01` to `2020-01-31T12:00:00+01:00`, with or without separators.
    public func asTimestamp() throws(Failure) -> Int {
        // A number of this length is a date if it can be one.
        let mayBeCompactDate = count == "20200131".utf8.count
        if !mayBeCompactDate, let seconds = integer { return seconds }
        if let seconds = ISO8601.unixTime(of: self) { return seconds }
        guard allSatisfy(\.isDigit), let seconds = integer else {
            throw Failure(.argument, "Failed to parse date: \(self)")
        }
        return seconds
    }
}
