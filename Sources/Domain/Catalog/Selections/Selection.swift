import Model
import Platform
import Repositories

/// Some rows of a table, in order.
public struct Selection {
    let table: any SongTable
    var rows: [SongRow]

    init(table: any SongTable, rows: [SongRow]) {
        self.table = table
        self.rows = rows
    }

    /// All of these songs. They need not be in the library; those of a queue may not be.
    init(songs: [Song], lookup: CatalogLookup) {
        self.init(table: RowTable(songs: songs, lookup: lookup), rows: Array(0..<SongRow(clamping: songs.count)))
    }

    var songIDs: [SongID] { table is ColumnTable ? rows.map { SongID($0) } : rows.map(table.songID) }

    // MARK: Sorting. Rows with equal keys keep their order.

    func sorted(by order: SortOrder?) throws -> [SongRow] {
        guard let order else { return rows }
        return sorted(keys: try keys(for: order))
    }

    /// For each row, a number that is lower for one that comes earlier.
    func keys(for order: SortOrder) throws -> [UInt32] {
        let mask = order.keyMask
        switch order.key {
        case .priority:
            return rows.map { _ in 0 }
        case .modified, .added:
            let times = try table.numbers(order.key == .added ? .added : .modified)
            return rows.map { times[Int($0)] ^ mask }
        case .sticker(let name):
            return try table.stickers(named: name).sortKeys(of: rows).map { $0 ^ mask }
        case .random(let seed):
            return songIDs.map { Self.randomKey(for: $0.number, seed: seed) }
        case .tag(let tag) where tag.isNumber:
            let column = try table.column(tag)
            let numberByRank = (0..<column.values.count).map { UInt32(clamping: column.values[$0].leadingInteger ?? 0) }
            return rows.map { numberByRank[Int(column.firstRank(of: $0))] ^ mask }
        case .tag(let tag):
            let column = try table.column(tag)
            return rows.map { UInt32(column.firstRank(of: $0)) ^ mask }
        }
    }

    /// It depends on nothing else, so under one seed a song keeps its place when others come and go.
    static func randomKey(for number: Int32, seed: Int) -> UInt32 {
        UInt32(truncatingIfNeeded: SeededGenerator.number(at: Int(number), seed: seed))
    }

    /// `keys` has one for each row.
    func sorted(keys: [UInt32]) -> [SongRow] {
        var keyedRows = rows.indices.map { KeyedRow(key: keys[$0], row: rows[$0]) }
        keyedRows.sortByKey()
        return keyedRows.map { $0.row }
    }

    func sorted(byKey key: (SongRow) -> UInt32) -> [SongRow] { sorted(keys: rows.map(key)) }

    // MARK: Counting

    public func total() throws -> SongCount {
        let durations = try table.numbers(.duration)
        var total = SongCount()
        for row in rows { total.addSong(milliseconds: durations[Int(row)]) }
        return total
    }

    /// The count for each of the tag's values, by rank. Values that no selected song has count zero.
    public func totals(by tag: Tag) throws -> (values: ValueList, counts: [SongCount]) {
        let column = try table.column(tag)
        let durations = try table.numbers(.duration)
        var counts = [SongCount](repeating: SongCount(), count: column.values.count)
        for row in rows {
            column.forEachRank(of: row) { counts[Int($0)].addSong(milliseconds: durations[Int(row)]) }
        }
        return (column.values, counts)
    }
}

extension SortOrder {
    /// An exclusive or with this makes an ascending sort of keys follow this order's direction.
    var keyMask: UInt32 { isDescending ? .max : 0 }
}
