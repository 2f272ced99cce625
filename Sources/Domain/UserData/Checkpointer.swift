import Platform
import Repositories
import SQLite

/// Forces the user data to disk, with a thread and a connection of its own so that no write waits for the disk.
actor Checkpointer {
    private let thread: WorkerPool = WorkerPool(name: "sync")
    private let database: Database
    /// Whether the file has passed the check for damage.
    private var isKnownSound: Bool = false

    nonisolated var unownedExecutor: UnownedSerialExecutor { thread.asUnownedSerialExecutor() }

    init(path: FilePath) throws { database = try UserDataSchema.open(path) }

    /// Syncs the write-ahead log and, unless `logOnly`, folds it into the file itself.
    func synchronize(logOnly: Bool) throws {
        // The log is synced here because a reader can hold a checkpoint back, and then that syncs nothing.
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
