import Model
import Platform
import Text

/// One tag of many songs. Values are replaced by their rank in byte order, so that sorting and grouping compare
/// integers.
final class TagColumn: Sendable {
    /// With this many values for each row that is asked about, testing just those rows beats searching all values.
    private static let valuesPerRowForDirectTest: Int = 16

    let values: ValueList
    let cells: TagCells
    private let cachedFoldedValues: Locked<[Folding: ValueList]> = Locked([:])
    private let cachedAlphabeticalPlaces: Locked<[UInt32]?> = Locked(nil)

    init(values: ValueList, cells: TagCells) {
        self.values = values
        self.cells = cells
    }

    /// Whether no row has the tag.
    var isEmpty: Bool { values.hasOnlyEmptyValue }

    /// The rank of the row's first value, or zero if it has none.
    func firstRank(of row: SongRow) -> ValueRank { cells.firstRank(of: row) }

    /// Empty if the row has none.
    func firstValue(of row: SongRow) -> Bytes { values[Int(firstRank(of: row))] }

    /// Visits the rank of each of the row's values, or zero if it has none.
    func forEachRank(of row: SongRow, _ visit: (ValueRank) -> Void) { cells.forEachRank(of: row, visit) }

    /// The ranks of the values that these rows have, in order of appearance.
    func distinctRanks(of rows: [SongRow]) -> [ValueRank] {
        var seen: Set<ValueRank> = [0]
        var ranks: [ValueRank] = []
        for row in rows {
            forEachRank(of: row) { if $0 != ranks.last, seen.insert($0).inserted { ranks.append($0) } }
        }
        return ranks
    }

    /// For each row, its first value's alphabetical place, with `mask` as in `SortOrder.keyMask`.
    /// Rows without a value come last in either direction.
    func alphabeticalKeys(of rows: [SongRow], mask: UInt32) -> [UInt32] {
        let places = alphabeticalPlaces
        return rows.map { row in
            let rank = Int(firstRank(of: row))
            return rank == 0 ? .max : places[rank] ^ mask
        }
    }

    /// By rank, each value's place when case and accents are ignored and numbers count by their size.
    var alphabeticalPlaces: [UInt32] {
        cachedAlphabeticalPlaces.loading {
            let folded = values(folded: .forgiving)
            let sortKeys = (0..<folded.count).map { rank in
                let value = folded[rank]
                return value.contains(where: \.isDigit) ? value.withPaddedNumbers : value
            }
            // The first bytes settle most comparisons without a look at the texts.
            let heads = sortKeys.map { key in (0..<8).reduce(UInt64(0)) { $0 << 8 | UInt64(key.byte(at: $1)) } }
            let ranksInOrder = sortKeys.indices.sorted {
                heads[$0] == heads[$1] ? sortKeys[$0] < sortKeys[$1] : heads[$0] < heads[$1]
            }
            var places = [UInt32](repeating: 0, count: sortKeys.count)
            for (place, rank) in ranksInOrder.enumerated() { places[rank] = UInt32(clamping: place) }
            return places
        }
    }

    // MARK: Filtering

    /// Those of the rows that have a matching value, and those with none if `includingEmpty`.
    func rows(
        among rows: [SongRow], matching pattern: TextPattern, includingEmpty: Bool, cancellation: CancellationToken
    ) throws -> [SongRow] {
        let areRowsFew = rows.count * Self.valuesPerRowForDirectTest < values.count
        var isMatch =
            areRowsFew
            ? try testValues(of: rows, with: pattern, cancellation: cancellation)
            : try searchAllValues(for: pattern, cancellation: cancellation)
        isMatch[0] = includingEmpty
        guard isMatch.contains(true) else { return [] }
        return cells.rows(among: rows, withAnyOf: isMatch)
    }

    /// Those of the rows that have a value which passes. Each value is tested, so they should be few.
    func rows(among rows: [SongRow], withValueWhere passes: (Bytes) -> Bool) -> [SongRow] {
        cells.rows(among: rows, withAnyOf: (0..<values.count).map { $0 > 0 && passes(values[$0]) })
    }

    /// Which of these rows' values match, by rank.
    private func testValues(
        of rows: [SongRow], with pattern: TextPattern, cancellation: CancellationToken
    ) throws -> [Bool] {
        var ranks: [ValueRank] = []
        for row in rows { forEachRank(of: row) { ranks.append($0) } }
        var isMatch = [Bool](repeating: false, count: values.count)
        for rank in ranks {
            try cancellation.check()
            isMatch[Int(rank)] = try pattern.matches(values[Int(rank)])
        }
        return isMatch
    }

    /// Which values match, by rank.
    private func searchAllValues(for pattern: TextPattern, cancellation: CancellationToken) throws -> [Bool] {
        // Such a pattern is not worth folding the values for.
        let matchesAnyValue = pattern.needle.isEmpty && pattern.comparison != .equals
        let searched = matchesAnyValue ? values : values(folded: pattern.folding)
        return try searched.matches(pattern, cancellation: cancellation)
    }

    private func values(folded folding: Folding) -> ValueList {
        guard folding != .exact else { return values }
        return cachedFoldedValues.withLock { cache in
            let folded = cache[folding] ?? values.folded(folding)
            cache[folding] = folded
            return folded
        }
    }
}
