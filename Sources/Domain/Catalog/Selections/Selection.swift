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
    init(songs: [Song]) {
        self.init(table: RowTable(songs: songs), rows: Array(0..<SongRow(clamping: songs.count)))
    }

    // MARK: Sorting. Rows with equal keys keep their order.

    func sorted(by order: SortOrder?) throws -> [SongRow] {
        guard let order else { return rows }
        let mask = order.keyMask
        switch order.key {
        case .priority:
            return rows
        case .modified, .added:
            let times = try table.numbers(order.key == .added ? .added : .modified)
            return sorted { times[Int($0)] ^ mask }
        case .tag(let tag) where tag.isNumber:
            let column = try table.column(tag)
            let numberByRank = (0..<column.values.count).map { UInt32(clamping: column.values[$0].leadingInteger ?? 0) }
            return sorted { numberByRank[Int(column.firstRank(of: $0))] ^ mask }
        case .tag(let tag):
            let column = try table.column(tag)
            return sorted { UInt32(column.firstRank(of: $0)) ^ mask }
        }
    }

    func sorted(byKey key: (SongRow) -> UInt32) -> [SongRow] {
        var keyedRows = rows.map { KeyedRow(key: key($0), row: $0) }
        keyedRows.sortByKey()
        return keyedRows.map { $0.row }
    }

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
