import DataFiles
import Model
import Platform
import Repositories
import SQLite
import Text

/// Answers questions about the library. It never makes the event loop wait for work that grows with the library.
///
/// A `CatalogLookup` reads a bounded number of rows, and runs on the loop, since a hop would cost more than it does.
/// A `CatalogSnapshot` can answer anything, and exists only on a worker.
public final class Catalog: Sendable {
    /// The most songs that a query reads one by one. Beyond it, columns are faster.
    public static let fewRows: Int = TagLookups.listLimit

    private let readers: DatabaseReaders
    private let workers: WorkerPool = WorkerPool(name: "query", limit: Process.coreCount + 2)
    private let columnCaches: ColumnCaches = ColumnCaches()
    private let records: RecordColumns

    public init(readers: DatabaseReaders) {
        self.readers = readers
        records = RecordColumns(readers: readers)
    }

    // MARK: Lending a transaction

    /// Runs `body` at once, on the loop.
    @Loop public func lookUp<Result>(_ body: (CatalogLookup) throws -> Result) throws -> Result {
        try readers.lookUpInIndex { try body(CatalogLookup(database: $0, readers: readers)) }
    }

    /// For `count` look-ups: runs `body` on the loop if they are few, and otherwise on a worker.
    @Loop public func lookUp<Result: Sendable>(count: Int, _ body: @escaping @Sendable (CatalogLookup) throws -> Result)
        async throws -> Result
    {
        if count <= Self.fewRows { return try lookUp(body) }
        return try await read { try body($0.lookup) }
    }

    /// Runs `body` on a worker. If the calling task is cancelled, so is the query.
    public func read<Result: Sendable>(_ body: @escaping @Sendable (CatalogSnapshot) throws -> Result) async throws
        -> Result
    {
        try await workers.run { try self.withSnapshot(cancellation: $0, body) }
    }

    func withSnapshot<Result>(
        cancellation: CancellationToken = CancellationToken(), _ body: (CatalogSnapshot) throws -> Result
    ) throws -> Result {
        try readers.readIndex { database in
            let lookup = CatalogLookup(database: database, readers: readers)
            let snapshot = CatalogSnapshot(
                lookup: lookup, columnCaches: columnCaches, records: records, cancellation: cancellation)
            return try database.stopping(on: cancellation) { try body(snapshot) }
        }
    }

    // MARK: Queries that are mostly small. Each tries a bounded look-up, and goes to a worker if that gives up.

    /// If the query finds few songs, `readFew` gets them at once, which saves a second transaction. It returns how many
    /// it has taken. The result is the ids of the others, for `lookUp(count:)` to read a batch at a time.
    @Loop public func find(_ query: SongQuery, readFew: @escaping @Sendable ([SongID], CatalogLookup) throws -> Int)
        async throws -> [SongID]
    {
        let rest = try lookUp { lookup in
            try lookup.fewSongIDs(for: query).map { Array($0.dropFirst(try readFew($0, lookup))) }
        }
        if let rest { return rest }
        return try await read { snapshot in
            let ids = try snapshot.find(query)
            guard ids.count <= Self.fewRows else { return ids }
            return Array(ids.dropFirst(try readFew(ids, snapshot.lookup)))
        }
    }

    @Loop public func findIDs(_ query: SongQuery) async throws -> [SongID] {
        if let few = try lookUp({ try $0.fewSongIDs(for: query) }) { return few }
        return try await read { try $0.find(query) }
    }

    /// Counts or groups the songs that match. They are in no order.
    @Loop public func summarize<Result: Sendable>(
        _ filter: Filter, _ summary: @escaping @Sendable (Selection) throws -> Result
    ) async throws -> Result {
        let ofFew = try lookUp { lookup in
            try lookup.fewSongs(matching: filter, isOrdered: false).map {
                try summary(Selection(songs: $0, lookup: lookup))
            }
        }
        if let ofFew { return ofFew }
        return try await read { try summary($0.select(filter, isOrdered: false)) }
    }

    /// The song at this URI, or all songs below this folder.
    @Loop public func songIDs(at uri: URI) async throws -> [SongID] {
        // A folder keeps its songs' ids in one row, so ten times as many are still few.
        if let few = try lookUp({ try $0.songIDs(at: uri, limit: 10 * Self.fewRows) }) { return few }
        return try await read { try $0.lookup.songIDs(at: uri, limit: .max) ?? [] }
    }

    /// Throws if the library has no song there.
    @Loop public func requireSongID(at uri: URI) throws -> SongID {
        guard let id = try lookUp({ try $0.songID(at: uri) }) else { throw Failure.noSuchSong }
        return id
    }

    /// A folder, and the URIs and times of those in it. Nil if there is no such folder.
    @Loop public func contents(of uri: URI) async throws -> (folder: Folder, subfolders: [Folder])? {
        let (folder, few) = try lookUp { (try $0.folder(at: uri), try $0.fewSubfolders(of: uri)) }
        guard let folder else { return nil }
        if let few { return (folder, few) }
        return (folder, try await read { try $0.subfolders(of: uri) })
    }

    /// Searches a queue or a playlist.
    @Loop public func positions(matching query: SongQuery, in entries: QueueEntries) async throws -> [Int] {
        if entries.count <= Self.fewRows, query.filter.isQuickToTest {
            return try lookUp { try $0.positions(matching: query, in: entries, cancellation: nil) }
        }
        return try await read { try $0.lookup.positions(matching: query, in: entries, cancellation: $0.cancellation) }
    }
}
