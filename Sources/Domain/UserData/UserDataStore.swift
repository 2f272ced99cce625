import DataFiles
import Model
import Platform
import Repositories
import SQLite

/// The one writer of the user data, on a thread of its own. Once the file has shown damage, it is only read.
public actor UserDataStore {
    /// How long a change waits to be synced to disk, which is the most that a power cut can lose.
    private static let timeUntilSync: TimeSpan = .seconds(2)

    /// The number that the index must carry to be this data's.
    public nonisolated let owner: Int
    private let thread: WorkerPool = WorkerPool(name: "user-data")
    private let database: Database
    private let checkpointer: Checkpointer
    private var isSyncScheduled: Bool = false
    /// The sign of damage, which every later write throws.
    private var damage: DatabaseError?

    public nonisolated var unownedExecutor: UnownedSerialExecutor { thread.asUnownedSerialExecutor() }

    public init(folder: DataFolder) throws {
        let hasRunBefore = Files.kind(folder.indexPath) != nil
        try DataFolder.checkLength(ofUserData: folder.userDataPath, mustHaveContent: hasRunBefore)
        do {
            database = try UserDataSchema.open(folder.userDataPath)
            owner = try MetadataTable(database).value(.owner) ?? 0
        } catch let error as DatabaseError where error.isDamage {
            throw error.withAdvice
        }
        // A checkpoint waits for the disk, so the checkpointer makes them instead of the writer.
        try database.execute(script: "PRAGMA wal_autocheckpoint = 4000")
        checkpointer = try Checkpointer(path: folder.userDataPath)
    }

    /// Runs `body` in one read transaction.
    public func read<Result: Sendable>(_ body: @Sendable (Database) throws -> Result) throws -> Result {
        do { return try database.reading { try body(database) } } catch { throw notingDamage(error) }
    }

    /// Runs `body` in one write transaction. When this returns, the change survives the death of the process.
    public func write<Result: Sendable>(_ body: @Sendable (Database) throws -> Result) throws -> Result {
        if let damage { throw damage }
        let result: Result
        do { result = try database.writing { try body(database) } } catch { throw notingDamage(error) }
        scheduleSync()
        return result
    }

    /// Forces the data to disk. When this returns, all changes so far survive a power cut.
    public func synchronize() async throws {
        isSyncScheduled = false
        do { try await checkpointer.synchronize(logOnly: damage != nil) } catch { throw notingDamage(error) }
    }

    private func scheduleSync() {
        guard !isSyncScheduled else { return }
        isSyncScheduled = true
        Loop.spawn {
            await Loop.sleep(for: Self.timeUntilSync)
            do { try await self.synchronize() } catch { Log.warnOnce("cannot sync your data to disk: \(error)") }
        }
    }

    /// Returns the error. If it shows that this file is damaged, it is remembered and gets advice for the user.
    private func notingDamage(_ error: any Error) -> any Error {
        guard let error = error as? DatabaseError, error.isDamage, error.path == database.path else { return error }
        damage = error.withAdvice
        return error.withAdvice
    }
}

extension DatabaseError {
    fileprivate var withAdvice: DatabaseError { described(as: DataFolder.advice(onDamaged: path, because: reason)) }
}
