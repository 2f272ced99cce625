import Platform

/// Readings of a number or a time that a user has typed. Each is bounded here, so later arithmetic cannot overflow.
extension Bytes {
    public func asInteger(in limits: ClosedRange<Int> = Int(Int32.min)...Int(Int32.max)) throws(Failure) -> Int {
        guard let value = integer else { throw Failure(.argument, "Integer expected: \(self)") }
        guard limits.contains(value) else {
            throw Failure(
                .argument, value > limits.upperBound ? "Number too large: \(self)" : "Number too small: \(self)")
        }
        return value
    }

    public func asUnsigned(upTo limit: Int = Int(UInt32.max)) throws(Failure) -> Int { try asInteger(in: 0...limit) }

    /// Seconds since 1970, or ISO 8601 from `2020-01` to `2020-01-31T12:00:00+01:00`, with or without separators.
    public func asTimestamp() throws(Failure) -> Int {
        let bad = Failure(.argument, "Failed to parse date: \(self)")
        let (date, clock) = cut(at: "T") ?? (self, "")
        if self == date, count != 8, let seconds = integer { return seconds }
        let zoneStart = clock.firstIndex { $0 == "Z" || $0 == "+" || $0 == "-" } ?? clock.count
        func fields(_ text: Bytes, separator: Unicode.Scalar, widths: [Int]) throws(Failure) -> [Int] {
            var (rest, numbers): (Bytes, [Int]) = (text, [])
            for width in widths where !rest.isEmpty {
                let digits = Bytes(rest.array.prefix(width).prefix { $0.isDigit })
                guard let number = digits.integer else { throw bad }
                numbers.append(number)
                rest = rest.part(from: digits.count + (rest.byte(at: digits.count) == separator ? 1 : 0))
            }
            guard rest.isEmpty else { throw bad }
            return numbers
        }
        let day = try fields(date, separator: "-", widths: [4, 2, 2]) + [1]
        let time = try fields(clock.first(zoneStart), separator: ":", widths: [2, 2, 2]) + [0, 0, 0]
        let zone = try fields(clock.part(from: zoneStart + 1), separator: ":", widths: [2, 2]) + [0, 0]
        guard day.count >= 3, (1...12).contains(day[1]), (1...31).contains(day[2]), time[0] < 24, time[1] < 60,
            time[2] <= 61
        else {
            if let seconds = integer { return seconds }
            throw bad
        }
        let local = CivilTime(year: day[0], month: day[1], day: day[2], hour: time[0], minute: time[1], second: time[2])
        return local.unixTime - (clock.byte(at: zoneStart) == "-" ? -1 : 1) * (zone[0] * 3600 + zone[1] * 60)
    }
}
