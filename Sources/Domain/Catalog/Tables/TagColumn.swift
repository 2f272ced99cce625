import Model
import Platform
import Text

/// Texts in one block, each followed by a line feed, so that one `memmem` searches them all.
public struct ValueList: Sendable {
    @usableFromInline var bytes: Bytes = "\n"
    /// Where each value starts, and where the next one would. The first value is the empty one.
    @usableFromInline var starts: [Int32] = [0, 1]

    var count: Int { starts.count - 1 }

    mutating func append(_ value: Span<UInt8>) {
        bytes.append(value)
        bytes.append(0x0A)
        starts.append(Int32(clamping: bytes.count))
    }

    mutating func append(_ value: Bytes) {
        let array = value.array
        append(array.span)
    }

    subscript(rank: Int) -> Bytes { Bytes(bytes.array[Int(starts[rank])..<Int(starts[rank + 1]) - 1]) }

    @inlinable public func withValue(_ rank: Int, _ body: (Span<UInt8>) -> Void) {
        let array = bytes.array
        body(array.span.extracting(Int(starts[rank])..<Int(starts[rank + 1]) - 1))
    }

    func folded(_ folding: Folding) -> ValueList {
        var folded = ValueList()
        let lowercased = bytes.lowercasedASCII.array
        let span = lowercased.span
        for rank in 1..<max(1, count) {
            let value = span.extracting(Int(starts[rank])..<Int(starts[rank + 1]) - 1)
            var highBits: UInt8 = 0
            for index in value.indices { highBits |= value[index] }
            if highBits < 0x80 { folded.append(value) } else { folded.append(folding.apply(to: self[rank])) }
        }
        return folded
    }

    /// Which values match, by rank. The list must be folded as the pattern is. The empty value never matches.
    func matches(_ pattern: TextPattern, cancellation: CancellationToken) throws -> [Bool] {
        var matches = [Bool](repeating: false, count: count)
        let (before, after): (Bytes, Bytes)
        switch pattern.comparison {
        case .equals: (before, after) = ("\n", "\n")
        case .startsWith: (before, after) = ("\n", "")
        case .contains: (before, after) = ("", "")
        case .regularExpression:
            for rank in 1..<max(1, count) {
                try cancellation.check()
                matches[rank] = try pattern.matches(self[rank])
            }
            return matches
        }
        guard !pattern.needle.contains(0x0A) else { return matches }
        let needle = before + pattern.needle + after
        var rank = 1
        while rank < count, let hit = bytes.offset(of: needle, from: Int(starts[rank]) - before.count) {
            while rank < count, starts[rank + 1] <= hit + before.count { rank += 1 }
            if rank < count { matches[rank] = true }
            rank += 1
        }
        return matches
    }
}

/// One tag of many songs. Values are replaced by their rank in byte order, so that sorting and grouping
/// compare integers; rank zero is the empty value of a song that lacks the tag.
public final class TagColumn: Sendable {
    public let values: ValueList
    /// By row: the rank, or for several values the negated place in `lists` of their count, which they follow.
    let cells: [Int32]
    private let lists: [Int32]
    private let foldedValues: Locked<[Folding: ValueList]> = Locked([:])
    private let places: Locked<[UInt32]?> = Locked(nil)

    struct Builder {
        var cells: [Int32] = []
        var lists: [Int32] = [0]

        mutating func append(_ ranks: some Collection<Int32>) {
            guard ranks.count > 1 else { return cells.append(ranks.first ?? 0) }
            cells.append(-Int32(clamping: lists.count))
            lists.append(Int32(clamping: ranks.count))
            lists += ranks
        }
    }

    init(values: ValueList, _ builder: Builder) { (self.values, cells, lists) = (values, builder.cells, builder.lists) }

    convenience init(valuesByRow: [[Bytes]]) {
        // An album's songs mostly agree, so each run of equal rows is looked up once.
        let runStarts = valuesByRow.indices.filter { $0 == 0 || valuesByRow[$0] != valuesByRow[$0 - 1] }
        let distinct = Set(runStarts.flatMap { valuesByRow[$0] }).sorted()
        var (values, builder) = (ValueList(), Builder())
        var ranks: [Bytes: Int32] = [:]
        for value in distinct {
            ranks[value] = Int32(clamping: values.count)
            values.append(value)
        }
        for (start, end) in zip(runStarts, runStarts.dropFirst() + [valuesByRow.count]) {
            var seen: Set<Int32> = []
            builder.append(valuesByRow[start].compactMap { ranks[$0] }.filter { seen.insert($0).inserted })
            builder.cells += repeatElement(builder.cells[start], count: end - start - 1)
        }
        self.init(values: values, builder)
    }

    /// `primary`, with the values of `fallback` in the rows where it has none.
    convenience init(_ primary: TagColumn, fallback: TagColumn) {
        var values = ValueList()
        var (primaryRanks, fallbackRanks): ([Int32], [Int32]) = ([0], [0])
        while primaryRanks.count < primary.values.count || fallbackRanks.count < fallback.values.count {
            let left = primaryRanks.count < primary.values.count ? primary.values[primaryRanks.count] : nil
            let right = fallbackRanks.count < fallback.values.count ? fallback.values[fallbackRanks.count] : nil
            let least = left.map { min($0, right ?? $0) } ?? right ?? ""
            if left == least { primaryRanks.append(Int32(clamping: values.count)) }
            if right == least { fallbackRanks.append(Int32(clamping: values.count)) }
            values.append(least)
        }
        var builder = Builder()
        builder.cells.reserveCapacity(primary.cells.count)
        for (own, other) in zip(primary.cells, fallback.cells) {
            if own > 0 {
                builder.cells.append(primaryRanks[Int(own)])
            } else if own < 0 {
                builder.append(primary.list(own).map { primaryRanks[Int($0)] })
            } else if other >= 0 {
                builder.cells.append(fallbackRanks[Int(other)])
            } else {
                builder.append(fallback.list(other).map { fallbackRanks[Int($0)] })
            }
        }
        self.init(values: values, builder)
    }

    var isEmpty: Bool { values.count == 1 }

    /// By rank, each value's place when case and accents are ignored and numbers count by their size.
    var alphabeticalPlaces: [UInt32] {
        places.loading {
            let folded = values(folded: .forgiving)
            let texts = (0..<folded.count).map {
                folded[$0].contains(where: \.isDigit) ? folded[$0].withPaddedNumbers : folded[$0]
            }
            var places = [UInt32](repeating: 0, count: texts.count)
            for (place, rank) in texts.indices.sorted(by: { texts[$0] < texts[$1] }).enumerated() {
                places[rank] = UInt32(clamping: place)
            }
            return places
        }
    }

    private func list(_ cell: Int32) -> ArraySlice<Int32> { lists[Int(1 - cell)...Int(lists[Int(-cell)] - cell)] }

    func firstRank(of row: Int32) -> Int32 {
        let cell = cells[Int(row)]
        return cell >= 0 ? cell : lists[Int(1 - cell)]
    }

    /// Visits rank zero for a row without values.
    func forEachRank(of row: Int32, _ visit: (Int32) -> Void) {
        let cell = cells[Int(row)]
        if cell >= 0 { return visit(cell) }
        for rank in list(cell) { visit(rank) }
    }

    /// The rows with a matching value, and those with none if `includingEmpty`.
    func rows(among rows: [Int32], matching pattern: TextPattern, includingEmpty: Bool, cancellation: CancellationToken)
        throws -> [Int32]
    {
        var matches = [Bool](repeating: false, count: values.count)
        if rows.count * 16 < values.count {
            var ranks: [Int32] = []
            for row in rows { forEachRank(of: row) { ranks.append($0) } }
            for rank in ranks {
                try cancellation.check()
                matches[Int(rank)] = try pattern.matches(values[Int(rank)])
            }
        } else {
            let matchesAnyValue = pattern.needle.isEmpty && pattern.comparison != .equals
            matches = try values(folded: matchesAnyValue ? .exact : pattern.folding).matches(
                pattern, cancellation: cancellation)
        }
        matches[0] = includingEmpty
        guard matches.contains(true) else { return [] }
        var kept: [Int32] = []

        for row in rows {
            let cell = cells[Int(row)]
            if cell >= 0 ? matches[Int(cell)] : list(cell).contains(where: { matches[Int($0)] }) { kept.append(row) }
        }
        return kept
    }

    private func values(folded folding: Folding) -> ValueList {
        guard folding != .exact else { return values }
        return foldedValues.withLock { cache in
            let folded = cache[folding] ?? values.folded(folding)
            cache[folding] = folded
            return folded
        }
    }
}
