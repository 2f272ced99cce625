import Model
import Platform
import Repositories
import SQLite

/// The whole library. A row is the number of a song's id, and each column is loaded when it is first needed.
struct ColumnTable: SongTable {
    /// How many places at a time are added to the table from value numbers to ranks.
    private static let rankTableGrowth: Int = 1024

    let rowCount: Int
    private let database: Database
    private let cache: ColumnCache
    private let records: RecordColumns

    init(database: Database, cache: ColumnCache, records: RecordColumns) throws {
        self.records = records
        self.database = database
        self.cache = cache
        rowCount = Int(try SongRepository(database).highestID().number) + 1
    }

    func songID(of row: SongRow) -> SongID { SongID(row) }

    /// The rows of these songs, without the ids that a damaged index may hold beyond its songs.
    func rows(of ids: [SongID]) -> [SongRow] { ids.map(\.number).filter { (1..<rowCount).contains(Int($0)) } }

    /// Those of the rows that are among these songs, in their order.
    func rows(_ rows: [SongRow], among ids: [SongID]) -> [SongRow] {
        let wanted = RowSet(self.rows(of: ids), rowCount: rowCount)
        return rows.filter { wanted.contains($0) }
    }

    /// The listed songs in the library's order.
    func order() throws -> [SongRow] {
        try cache.order.loading { rows(of: try FolderRepository(database).songs(below: .root) ?? []) }
    }

    func listedRows() throws -> RowSet { try cache.listedRows.loading { try RowSet(order(), rowCount: rowCount) } }

    func numbers(_ field: NumberField) throws -> [UInt32] {
        try cache.numbers.withLock { loaded in
            let numbers = try loaded[field] ?? ColumnRepository(database).numbers(field, count: rowCount)
            loaded[field] = numbers
            return numbers
        }
    }

    func stickers(named name: Bytes) throws -> StickerColumn { try records.stickers(named: name) }

    func albumMap() throws -> AlbumMap { try cache.albumMap.loading { try AlbumRepository(database).map() } }

    func albums() throws -> AlbumTable { try cache.albums.loading { try AlbumTable(AlbumRepository(database)) } }

    func albumShelf() throws -> AlbumShelf { try cache.albumShelf.loading { try AlbumShelf(of: self) } }

    func artistShelf() throws -> ArtistShelf { try cache.artistShelf.loading { try ArtistShelf(of: self) } }

    func folderURIs() throws -> [FolderID: URI] {
        try cache.folderURIs.loading {
            let uris = try FolderRepository(database).summaries(below: .root).keys + [.root]
            return Dictionary(uris.map { (FolderID(of: $0), $0) }) { first, _ in first }
        }
    }

    func column(_ tag: Tag) throws -> TagColumn {
        try cache.columnsWithFallbacks[Int(tag.rawValue)].loading {
            var merged: TagColumn?
            for source in [tag] + tag.fallbacks {
                guard let column = try plainColumn(source) else { continue }
                merged = merged.map { TagColumn($0, fallback: column) } ?? column
            }
            return merged ?? TagColumn(emptyRowCount: rowCount)
        }
    }

    /// A tag of every row, without its fallbacks; nil if no song has the tag.
    func plainColumn(_ tag: Tag) throws -> TagColumn? {
        let column = try cache.plainColumns[Int(tag.rawValue)].loading { try loadColumn(tag) }
        return column.isEmpty ? nil : column
    }

    private func loadColumn(_ tag: Tag) throws -> TagColumn {
        let (values, rankByNumber) = try loadValues(of: tag)
        let cells = values.hasOnlyEmptyValue ? TagCells() : try loadCells(of: tag, rankByNumber: rankByNumber)
        return TagColumn(values: values, cells: cells)
    }

    /// The tag's values, and the rank of each by the number that the index knows it by.
    private func loadValues(of tag: Tag) throws -> (values: ValueList, rankByNumber: [ValueRank]) {
        var values = ValueList()
        var rankByNumber: [ValueRank] = [0]
        try TagRepository(database).forEachValue(of: tag) { number, value in
            guard number > 0 else { return }
            if number >= rankByNumber.count {
                rankByNumber += repeatElement(0, count: Int(number) + Self.rankTableGrowth - rankByNumber.count)
            }
            rankByNumber[Int(number)] = values.nextRank
            values.append(value)
        }
        return (values, rankByNumber)
    }

    /// Turns the stored value numbers into ranks. A number is negated where the song has another value.
    private func loadCells(of tag: Tag, rankByNumber: [ValueRank]) throws -> TagCells {
        var cells = TagCells(capacity: rowCount)
        var ranksOfSong: [ValueRank] = []
        for number in try ColumnRepository(database).valueNumbers(of: tag, count: rowCount) {
            guard cells.count < rowCount else { break }
            let rank = number.magnitude < rankByNumber.count ? rankByNumber[Int(number.magnitude)] : 0
            let isLastOfSong = number >= 0
            if isLastOfSong && ranksOfSong.isEmpty {
                cells.append(rank)
                continue
            }
            if !ranksOfSong.contains(rank) { ranksOfSong.append(rank) }
            if isLastOfSong {
                cells.append(ranksOfSong)
                ranksOfSong.removeAll(keepingCapacity: true)
            }
        }
        cells.appendEmptyRows(count: rowCount - cells.count)
        return cells
    }
}
