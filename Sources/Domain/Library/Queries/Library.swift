import Model
import Platform
import Repositories
import SQLite

/// Lends out read-only views of the index. Queries run side by side, and beside a scan.
public final class Library: Sendable {
    private let index: ReaderPool
    /// Apart, so that large queries do not push the upper levels of the indexes out of its page cache.
    private let indexForLoop: ReaderPool
    private let userData: ReaderPool
    private let workers: WorkerPool = WorkerPool(name: "query", limit: Process.coreCount + 2)
    private let cache: Locked<ColumnCache?> = Locked(nil)

    public init(folder: DataFolder) {
        indexForLoop = ReaderPool(path: folder.indexPath)
        (index, userData) = (ReaderPool(path: folder.indexPath), ReaderPool(path: folder.userDataPath))
    }

    /// Tries the query on the event loop, since a hop costs more than a small query does, and runs it again
    /// on a worker as soon as it turns out not to be small. So `body` must have no effect until it returns.
    @Loop public func read<Result: Sendable>(_ body: @escaping @Sendable (Catalog) throws -> Result) async throws
        -> Result
    {
        do {
            return try lend(isOnLoop: true, body)
        } catch is Catalog.TooMuchForTheLoop {
            return try await workers.run { try self.readBlocking(body) }
        }
    }

    /// For threads that may wait, and for looking up single songs.
    public func readBlocking<Result>(_ body: (Catalog) throws -> Result) throws -> Result {
        try lend(isOnLoop: false, body)
    }

    private func lend<Result>(isOnLoop: Bool, _ body: (Catalog) throws -> Result) throws -> Result {
        try (isOnLoop ? indexForLoop : index).lend { database in
            try database.reading { try body(Catalog(database: database, library: self, isOnLoop: isOnLoop)) }
        }
    }

    func columns(generation: Int) -> ColumnCache {
        cache.withLock { current in
            if let current, current.generation == generation { return current }
            let fresh = ColumnCache(generation: generation)
            // A query that began before the last commit gets columns of its own.
            if generation > current?.generation ?? -1 { current = fresh }
            return fresh
        }
    }

    /// The first sign that the present index is damaged.
    var indexDamage: DatabaseError? { index.damage ?? indexForLoop.damage }

    func whenIndexProvesDamaged(_ notify: @escaping @Sendable () -> Void) {
        for pool in [index, indexForLoop] { pool.didFindDamage.value = notify }
    }

    /// For errors of the index's writer.
    func examine(_ error: any Error) { index.examine(error) }

    /// Queries wait while `replace` puts another index in place. Those that are under way finish on the old one.
    func replacingIndex(_ replace: () throws -> Void) throws {
        try indexForLoop.startOver { try index.startOver(after: replace) }
    }

    func readIdentities<Result>(_ body: (IdentityRepository) throws -> Result) throws -> Result {
        try userData.lend { database in try database.reading { try body(IdentityRepository(database)) } }
    }

    func lastKnownURI(of id: SongID) throws -> Bytes {
        try readIdentities { try $0.identity(id)?.uri } ?? "missing-song-\(id)"
    }
}
