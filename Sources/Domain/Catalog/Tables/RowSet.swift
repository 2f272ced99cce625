/// Some rows of a table, as one bit for each.
struct RowSet {
    private var words: [UInt64]

    init(rowCount: Int) { words = [UInt64](repeating: 0, count: rowCount / UInt64.bitWidth + 1) }

    /// Returns whether the row is new.
    mutating func insert(_ row: SongRow) -> Bool {
        let (index, place) = Int(row).quotientAndRemainder(dividingBy: UInt64.bitWidth)
        defer { words[index] |= 1 << place }
        return words[index] & 1 << place == 0
    }
}
