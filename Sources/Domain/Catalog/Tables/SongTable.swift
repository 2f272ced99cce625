import Model
import Platform
import Repositories
import SQLite

/// A song's place in a `SongTable`.
typealias SongRow = Int32

/// Songs as rows of integer columns, which is all that sorting, grouping and counting need.
protocol SongTable {
    /// With the tag's fallbacks applied.
    func column(_ tag: Tag) throws -> TagColumn
    func numbers(_ field: NumberField) throws -> [UInt32]
    func songID(of row: Int32) -> SongID
}

/// A few songs that have been read whole. A row is a place in the array.
struct RowTable: SongTable {
    let songs: [Song]

    func column(_ tag: Tag) -> TagColumn { TagColumn(valuesByRow: songs.map { $0.tags.valuesWithFallback(tag) }) }
    func numbers(_ field: NumberField) -> [UInt32] { songs.map(field.value) }
    func songID(of row: Int32) -> SongID { songs[Int(row)].id ?? .unknown }
}

/// What has been loaded of one generation of the index. Nothing in it ever changes.
final class ColumnCache: Sendable {
    let generation: Int
    fileprivate let order: Locked<[SongRow]?> = Locked(nil)
    fileprivate let plain: [Locked<TagColumn?>] = Tag.allCases.map { _ in Locked(nil) }
    fileprivate let withFallbacks: [Locked<TagColumn?>] = Tag.allCases.map { _ in Locked(nil) }
    fileprivate let numbers: Locked<[NumberField: [UInt32]]> = Locked([:])

    init(generation: Int) { self.generation = generation }
}

/// Keeps the columns of the newest generation that a query has seen.
final class ColumnCaches: Sendable {
    private let newest: Locked<ColumnCache?> = Locked(nil)

    func cache(for generation: Int) -> ColumnCache {
        newest.withLock { newest in
            if let newest, newest.generation == generation { return newest }
            let fresh = ColumnCache(generation: generation)
            // A query that began before the last commit gets columns of its own.
            if generation > newest?.generation ?? -1 { newest = fresh }
            return fresh
        }
    }
}

/// The whole library. A row is a song id, and each column is loaded when it is first needed.
struct ColumnTable: SongTable {
    let rowCount: Int
    private let database: Database
    private let cache: ColumnCache

    init(database: Database, cache: ColumnCache) throws {
        (self.database, self.cache) = (database, cache)
        rowCount = Int(try SongRepository(database).highestID().number) + 1
    }

    func songID(of row: Int32) -> SongID { SongID(row) }

    /// Leaves out ids that a damaged index may hold beyond its songs.
    func rows(of ids: [SongID]) -> [SongRow] { ids.map(\.number).filter { (1..<rowCount).contains(Int($0)) } }

    /// The listed songs in the library's order.
    func order() throws -> [SongRow] {
        try cache.order.loading {
            rows(of: try FolderRepository(database).songs(below: .root) ?? [])
        }
    }

    func numbers(_ field: NumberField) throws -> [UInt32] {
        try cache.numbers.withLock { loaded in
            let numbers = try loaded[field] ?? ColumnRepository(database).numbers(field, count: rowCount)
            loaded[field] = numbers
            return numbers
        }
    }

    func column(_ tag: Tag) throws -> TagColumn {
        try cache.withFallbacks[Int(tag.rawValue)].loading {
            var merged: TagColumn?
            for source in [tag] + tag.fallbacks {
                guard let column = try plainColumn(source) else { continue }
                merged = merged.map { TagColumn($0, fallback: column) } ?? column
            }
            return merged ?? TagColumn(values: ValueList(), .init(cells: [Int32](repeating: 0, count: rowCount)))
        }
    }

    /// Without fallbacks; nil if no song has the tag.
    func plainColumn(_ tag: Tag) throws -> TagColumn? {
        let column = try cache.plain[Int(tag.rawValue)].loading { try load(tag) }
        return column.isEmpty ? nil : column
    }

    private func load(_ tag: Tag) throws -> TagColumn {
        var (values, builder) = (ValueList(), TagColumn.Builder())
        var rankByNumber: [Int32] = [0]
        try TagRepository(database).forEachValue(of: tag) { number, value in
            guard number > 0 else { return }
            if number >= rankByNumber.count {
                rankByNumber += repeatElement(0, count: Int(number) + 1024 - rankByNumber.count)
            }
            rankByNumber[Int(number)] = Int32(clamping: values.count)
            values.append(value)
        }
        guard values.count > 1 else { return TagColumn(values: values, builder) }

        builder.cells.reserveCapacity(rowCount)
        var several: [Int32] = []
        for cell in try ColumnRepository(database).valueNumbers(of: tag, count: rowCount) {
            guard builder.cells.count < rowCount else { break }
            let rank = cell.magnitude < rankByNumber.count ? rankByNumber[Int(cell.magnitude)] : 0
            if cell >= 0 && several.isEmpty {
                builder.cells.append(rank)
                continue
            }
            if !several.contains(rank) { several.append(rank) }
            if cell >= 0 {
                builder.append(several)
                several.removeAll(keepingCapacity: true)
            }
        }
        builder.cells += repeatElement(0, count: rowCount - builder.cells.count)
        return TagColumn(values: values, builder)
    }
}

extension Locked {
    /// Others who want the same value wait for the first to load it.
    func loading<Value>(_ load: () throws -> Value) rethrows -> Value where State == Value? {
        try withLock { slot in
            let value = try slot ?? load()
            slot = value
            return value
        }
    }
}
