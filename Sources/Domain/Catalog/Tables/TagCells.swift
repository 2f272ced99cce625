/// The ranks of the values that each row of a `TagColumn` has. Most rows have one, which takes one integer.
struct TagCells: Sendable {
    /// A row's rank, or for a row with several values the negated place of its list in `lists`.
    typealias Cell = Int32

    /// By row. Two rows with equal cells have the same values.
    private(set) var byRow: [Cell] = []
    /// Each list is a count and then that many ranks. Place zero is unused, since it cannot be negated.
    private var lists: [Int32] = [0]

    init(capacity: Int = 0) { byRow.reserveCapacity(capacity) }

    var count: Int { byRow.count }

    // MARK: Adding rows

    mutating func append(_ rank: ValueRank) { byRow.append(rank) }

    mutating func append(_ ranks: [ValueRank]) {
        guard ranks.count > 1 else { return append(ranks.first ?? 0) }
        byRow.append(-Cell(clamping: lists.count))
        lists.append(Int32(clamping: ranks.count))
        lists += ranks
    }

    /// Adds a row of another column, whose values have other ranks here.
    mutating func append(_ cell: Cell, of other: borrowing TagCells, newRanks: [ValueRank]) {
        if cell >= 0 { return append(newRanks[Int(cell)]) }
        append(other.list(of: cell).map { newRanks[Int($0)] })
    }

    mutating func appendCopies(ofRow row: Int, count: Int) { byRow += repeatElement(byRow[row], count: count) }

    mutating func appendEmptyRows(count: Int) { byRow += repeatElement(0, count: count) }

    // MARK: Reading a row. One without values has rank zero.

    func firstRank(of row: SongRow) -> ValueRank {
        let cell = byRow[Int(row)]
        return cell >= 0 ? cell : lists[Int(-cell) + 1]
    }

    func forEachRank(of row: SongRow, _ visit: (ValueRank) -> Void) {
        let cell = byRow[Int(row)]
        if cell >= 0 { return visit(cell) }
        for rank in list(of: cell) { visit(rank) }
    }

    /// Those of the rows that have a wanted value. `isWanted` is by rank.
    func rows(among rows: [SongRow], withAnyOf isWanted: [Bool]) -> [SongRow] {
        var kept: [SongRow] = []
        for row in rows {
            let cell = byRow[Int(row)]
            let isKept = cell >= 0 ? isWanted[Int(cell)] : list(of: cell).contains { isWanted[Int($0)] }
            if isKept { kept.append(row) }
        }
        return kept
    }

    /// The ranks of a negative cell.
    private func list(of cell: Cell) -> ArraySlice<ValueRank> {
        let place = Int(-cell)
        return lists[place + 1...place + Int(lists[place])]
    }
}
