import Model
import Platform

/// Readings of one argument. Every number is bounded here, so later arithmetic cannot overflow.
extension Bytes {
    /// Stands for "no end" in a range.
    public static let openEnd: Int = Int(UInt32.max)

    public func asInteger(in limits: ClosedRange<Int> = Int(Int32.min)...Int(Int32.max)) throws(Failure) -> Int {
        guard let value = integer else { throw Failure(.argument, "Integer expected: \(self)") }
        guard limits.contains(value) else {
            throw Failure(
                .argument, value > limits.upperBound ? "Number too large: \(self)" : "Number too small: \(self)")
        }
        return value
    }

    public func asUnsigned(upTo limit: Int = Bytes.openEnd) throws(Failure) -> Int { try asInteger(in: 0...limit) }

    public func asBoolean() throws(Failure) -> Bool {
        guard integer == 0 || integer == 1 else { throw Failure(.argument, "Boolean (0/1) expected: \(self)") }
        return integer == 1
    }

    public func asChoice<Choice: RawRepresentable<String>>(of what: String) throws(Failure) -> Choice {
        guard let choice = Choice(rawValue: text) else { throw Failure(.argument, "Unrecognized \(what): \(self)") }
        return choice
    }

    public func asNumber() throws(Failure) -> Double {
        guard let number, number.magnitude < 1e9 else { throw Failure(.argument, "Number expected: \(self)") }
        return number
    }

    public func asSeconds() throws(Failure) -> Double {
        let seconds = try asNumber()
        guard seconds >= 0 else { throw Failure(.argument, "Negative value not allowed: \(self)") }
        return seconds
    }

    /// `START:END`, `START:`, one position, or `-1` for everything.
    public func asRange() throws(Failure) -> Range<Int> {
        if self == "-1" { return 0..<Self.openEnd }
        guard let (first, second) = cut(at: ":") else {
            let position = try asUnsigned(upTo: Int(Int32.max))
            return position..<position + 1
        }
        let start = try first.asUnsigned(upTo: Int(Int32.max))
        let end = second.isEmpty ? Self.openEnd : try second.asUnsigned(upTo: Int(Int32.max))
        guard start <= end else { throw Failure(.argument, "Malformed range: \(self)") }
        return start..<end
    }

    public func asClosedRange() throws(Failure) -> Range<Int> {
        let range = try asRange()
        guard range.upperBound != Self.openEnd else { throw Failure(.argument, "Open-ended range not supported") }
        return range
    }

    /// `START:END` in seconds, where either may be left out.
    public func asTimeRange() throws(Failure) -> TimeRange {
        let bad = Failure(.argument, "Bad range")
        guard let (first, second) = cut(at: ":"), let start = first.isEmpty ? 0 : try? first.asSeconds(),
            let end = second.isEmpty ? 0 : try? second.asSeconds(), end == 0 || end > start
        else { throw bad }
        return TimeRange(start: Int(saturating: start * 1e6), end: end == 0 ? nil : Int(saturating: end * 1e6))
    }

    public func asTag() throws(Failure) -> Tag {
        guard let tag = Tag(named: self) else { throw Failure(.argument, "Unknown tag type: \(self)") }
        return tag
    }

    public func asSortOrder() throws(Failure) -> SortOrder {
        let name = removing(prefix: "-") ?? self
        let special: [Bytes: SortOrder.Key] = ["last-modified": .modified, "added": .added, "prio": .priority]
        guard let key = special[name.lowercasedASCII] ?? Tag(named: name).map(SortOrder.Key.tag) else {
            throw Failure(.argument, "Unknown sort tag")
        }
        return SortOrder(key: key, isDescending: name != self)
    }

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

extension [Bytes] {
    /// Takes `KEYWORD VALUE` off the end, if that is how the arguments end.
    public mutating func takeOption(_ keyword: Bytes) -> Bytes? {
        guard count >= 2, self[count - 2] == keyword else { return nil }
        defer { removeLast(2) }
        return last
    }

    public mutating func takeWindow() throws(Failure) -> Range<Int> {
        try takeOption("window")?.asRange() ?? 0..<Bytes.openEnd
    }

    public subscript(optional index: Int) -> Bytes? { index < count ? self[index] : nil }
}
