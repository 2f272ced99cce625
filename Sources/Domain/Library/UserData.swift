import Model
import Platform
import Repositories
import SQLite

/// The one writer of the user data, on a thread of its own.
public actor UserData {
    /// The most that a power cut can lose.
    private static let secondsUntilSync: Double = 2

    /// The number that the index must carry to be this data's.
    nonisolated let owner: Int
    private let thread: WorkerPool = WorkerPool(name: "user-data")
    private let database: Database
    private let syncer: Syncer
    private var isSyncDue: Bool = false

    public nonisolated var unownedExecutor: UnownedSerialExecutor { thread.asUnownedSerialExecutor() }

    public init(folder: DataFolder) throws {
        do {
            database = try UserDataSchema.open(folder.userDataPath)
            owner = try Facts(database).value(.owner) ?? 0
        } catch let error as DatabaseError where error.isDamage {
            throw Failure(
                .system,
                "your data in \(folder.userDataPath) is damaged (\(error)). It has been left as it is; "
                    + "restore a backup, or move the file away to start afresh")
        }
        // A checkpoint waits for the disk, so the syncer makes them instead of the writer.
        try database.execute(script: "PRAGMA wal_autocheckpoint = 4000")
        syncer = try Syncer(path: folder.userDataPath)
    }

    public func read<Result: Sendable>(_ body: @Sendable (Database) throws -> Result) throws -> Result {
        try database.reading { try body(database) }
    }

    /// When this returns, the change survives the death of the process.
    public func write<Result: Sendable>(_ body: @Sendable (Database) throws -> Result) throws -> Result {
        let result = try database.writing { try body(database) }
        if !isSyncDue {
            isSyncDue = true
            Loop.spawn {
                await Loop.sleep(Self.secondsUntilSync)
                do { try await self.synchronize() } catch { Log.warning("cannot sync your data to disk: \(error)") }
            }
        }
        return result
    }

    /// When this returns, all changes so far survive a power cut.
    public func synchronize() async throws {
        isSyncDue = false
        try await syncer.synchronize()
    }
}

private actor Syncer {
    private let thread: WorkerPool = WorkerPool(name: "sync")
    private let database: Database

    nonisolated var unownedExecutor: UnownedSerialExecutor { thread.asUnownedSerialExecutor() }

    init(path: Bytes) throws { database = try UserDataSchema.open(path) }

    func synchronize() throws {
        // A reader can hold a checkpoint back, and then it syncs nothing.
        try Descriptor(path: database.path + "-wal", mode: .read).synchronize()
        try database.checkpoint()
    }
}
