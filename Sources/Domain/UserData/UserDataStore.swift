import DataFiles
import Model
import Platform
import Repositories
import SQLite

/// The one writer of the user data, on a thread of its own. Once the file has shown damage, it is only read.
///
/// A write goes to the write-ahead log and does not wait for the disk: another thread syncs the log soon after.
/// Only a checkpoint makes writes wait, so those are rare, and are made in a lull if there is one.
public actor UserDataStore {
    /// How long a change waits to be synced to disk, which is the most that a power cut can lose.
    private static let timeUntilSync: TimeSpan = .seconds(2)
    /// A log of this many pages, which is 4 MiB, gets a checkpoint in the next lull.
    private static let pagesForCheckpointInLull: Int = 512
    /// A log of this many gets one at once.
    private static let pagesForCheckpoint: Int = 4096
    private static let lull: TimeSpan = .seconds(1)

    /// The number that the index must carry to be this data's.
    public nonisolated let owner: Int
    private let thread: WorkerPool = WorkerPool(name: "user-data")
    private let syncThread: WorkerPool = WorkerPool(name: "sync")
    private let database: Database
    private var isSyncScheduled: Bool = false
    private var lastWrite: Instant = .now
    /// Whether the file has passed the check for damage. Until then it is not written to; only its log is.
    private var isKnownSound: Bool = false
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
        lastWrite = .now
        if isKnownSound && database.pagesInLog >= Self.pagesForCheckpoint {
            do { try checkpoint() } catch { Self.logFailedSync(notingDamage(error)) }
        }
        scheduleSync()
        return result
    }

    /// Forces the data to disk. When this returns, all changes so far survive a power cut.
    public func synchronize() async throws {
        do {
            try await syncThread.run { [path = database.path] in try Files.synchronize(path + "-wal") }
            guard damage == nil else { return }
            try await checkForDamageOnce()
            guard database.pagesInLog >= Self.pagesForCheckpointInLull else { return }
            let isQuiet = .now - lastWrite >= Self.lull
            if isQuiet { try checkpoint() } else { scheduleSync() }
        } catch {
            throw notingDamage(error)
        }
    }

    /// Also folds the log into the file, which then holds everything by itself.
    public func close() async {
        do {
            try await synchronize()
            guard damage == nil else { return }
            // Only a commit after a checkpoint starts the log afresh. Each start would otherwise read all of it.
            if database.pagesInLog >= Self.pagesForCheckpointInLull { try checkpoint() }
            try database.checkpoint()
        } catch {
            Self.logFailedSync(error)
        }
    }

    /// The check waits until here so that it need not delay the start.
    private func checkForDamageOnce() async throws {
        guard !isKnownSound else { return }
        try await syncThread.run { [path = database.path] in
            let reader = try Database(path: path, isReadOnly: true)
            try reader.reading { try reader.checkStructure() }
        }
        isKnownSound = true
    }

    private func checkpoint() throws {
        guard try database.checkpoint() else { return }
        // The first commit after it waits for the disk too. This is that commit, so that no client's is.
        let metadata = MetadataTable(database)
        try metadata.set(.checkpoints, to: (metadata.value(.checkpoints) ?? 0) &+ 1)
    }

    private func scheduleSync() {
        guard !isSyncScheduled else { return }
        isSyncScheduled = true
        Loop.spawn {
            await Loop.sleep(for: Self.timeUntilSync)
            await self.synchronizeAsScheduled()
        }
    }

    private func synchronizeAsScheduled() async {
        isSyncScheduled = false
        do { try await synchronize() } catch { Self.logFailedSync(error) }
    }

    private static func logFailedSync(_ error: any Error) {
        Log.warnOnce("a power cut could lose your latest changes: \(error)")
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
