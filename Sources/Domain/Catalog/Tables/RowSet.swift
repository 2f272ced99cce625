/// Some rows of a table, as one bit for each.
struct RowSet: Sendable {
    private var words: [UInt64]

    init(_ rows: [SongRow] = [], rowCount: Int) {
        words = [UInt64](repeating: 0, count: rowCount / UInt64.bitWidth + 1)
        for row in rows { insert(row) }
    }

    /// The row may be beyond the table.
    func contains(_ row: SongRow) -> Bool {
        words.indices.contains(Self.word(of: row)) && words[Self.word(of: row)] & Self.bit(of: row) != 0
    }

    /// Returns whether the row is new.
    @discardableResult
    mutating func insert(_ row: SongRow) -> Bool {
        defer { words[Self.word(of: row)] |= Self.bit(of: row) }
        return !contains(row)
    }

    private static func word(of row: SongRow) -> Int { Int(row) / UInt64.bitWidth }
    /// A masking shift counts modulo the width.
    private static func bit(of row: SongRow) -> UInt64 { 1 &<< row }
}
