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
