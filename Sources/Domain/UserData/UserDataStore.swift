import DataFiles
import Model
import Platform
import Repositories
import SQLite

/// The one writer of the user data, on a thread of its own. Once the file has shown damage, it is only read.
public actor UserDataStore {
    /// The most that a power cut can lose.
    private static let timeUntilSync: TimeSpan = .seconds(2)

    /// The number that the index must carry to be this data's.
    public nonisolated let owner: Int
    private let thread: WorkerPool = WorkerPool(name: "user-data")
    private let database: Database
    private let checkpointer: Checkpointer
    private var isSyncDue: Bool = false
    private var damage: DatabaseError?

    public nonisolated var unownedExecutor: UnownedSerialExecutor { thread.asUnownedSerialExecutor() }

    public init(folder: DataFolder) throws {
        try DataFolder.checkLength(
            ofUserData: folder.userDataPath, mustHaveContent: Files.kind(folder.indexPath) != nil)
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

    public func read<Result: Sendable>(_ body: @Sendable (Database) throws -> Result) throws -> Result {
        do { return try database.reading { try body(database) } } catch { throw noted(error) }
    }

    /// When this returns, the change survives the death of the process.
    public func write<Result: Sendable>(_ body: @Sendable (Database) throws -> Result) throws -> Result {
        if let damage { throw damage }
        let result: Result
        do { result = try database.writing { try body(database) } } catch { throw noted(error) }
        if !isSyncDue {
            isSyncDue = true
            Loop.spawn {
                await Loop.sleep(for: Self.timeUntilSync)
                do { try await self.synchronize() } catch { Log.warnOnce("cannot sync your data to disk: \(error)") }
            }
        }
        return result
    }

    /// When this returns, all changes so far survive a power cut.
    public func synchronize() async throws {
        isSyncDue = false
        do { try await checkpointer.synchronize(logOnly: damage != nil) } catch { throw noted(error) }
    }

    private func noted(_ error: any Error) -> any Error {
        guard let error = error as? DatabaseError, error.isDamage, error.path == database.path else { return error }
        damage = error.withAdvice
        return error.withAdvice
    }
}

extension DatabaseError {
    fileprivate var withAdvice: DatabaseError { described(as: DataFolder.advice(onDamaged: path, because: reason)) }
}

private actor Checkpointer {
    private let thread: WorkerPool = WorkerPool(name: "sync")
    private let database: Database
    private var isKnownSound: Bool = false

    nonisolated var unownedExecutor: UnownedSerialExecutor { thread.asUnownedSerialExecutor() }

    init(path: FilePath) throws { database = try UserDataSchema.open(path) }

    func synchronize(logOnly: Bool) throws {
        // A reader can hold a checkpoint back, and then it syncs nothing.
        try Descriptor(path: database.path + "-wal", mode: .read).synchronize()
        guard !logOnly else { return }
        // Only a checkpoint writes to the file itself, so the check can wait until here and need not delay the start.
        if !isKnownSound {
            defer { database.releaseCache() }
            try database.reading { try database.checkStructure() }
            isKnownSound = true
        }
        try database.checkpoint()
    }
}
