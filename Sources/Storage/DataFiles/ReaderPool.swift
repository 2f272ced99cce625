import Platform
import SQLite

/// Read-only connections to one database.
/// Sendable because a connection is either idle behind the lock or lent to exactly one thread.
final class ReaderPool: @unchecked Sendable {
    /// What the pool has of the file that is now at its path.
    private struct State {
        /// Grows each time that the file is replaced. Connections to an earlier file, and their errors, are dropped.
        var fileNumber: Int = 0
        var idle: [Database] = []
        var damage: DatabaseError?
    }

    /// Called at the first sign of damage to each file, on the thread that met it.
    let didFindDamage: Locked<@Sendable () -> Void> = Locked({})
    private let path: FilePath
    private let state: Locked<State> = Locked(State())

    init(path: FilePath) { self.path = path }

    /// The first sign that the present file is damaged.
    var damage: DatabaseError? { state.withLock { $0.damage } }

    /// Lends a connection for one read transaction.
    func read<Result>(_ body: (Database) throws -> Result) throws -> Result {
        var fileNumber: Int?
        do {
            let database = try state.withLock { state in
                fileNumber = state.fileNumber
                return try state.idle.popLast() ?? connect()
            }
            defer {
                state.withLock { state in
                    if state.fileNumber == fileNumber { state.idle.append(database) }
                }
            }
            return try database.reading { try body(database) }
        } catch {
            examine(error, fileNumber: fileNumber)
            throw error
        }
    }

    /// Takes an error as a sign of damage, if it is one. Without a `fileNumber`, it concerns the present file.
    func examine(_ error: any Error, fileNumber: Int? = nil) {
        guard let error = error as? DatabaseError, error.isDamage, error.path == path else { return }
        let isFirstSign = state.withLock { state in
            let concernsPresentFile = fileNumber == nil || fileNumber == state.fileNumber
            guard concernsPresentFile, state.damage == nil else { return false }
            state.damage = error
            return true
        }
        if isFirstSign { didFindDamage.value() }
    }

    /// Lends no connection while `replace` puts another file at the path, and then forgets the old file.
    func startOver(after replace: () throws -> Void) throws {
        try state.withLock { state in
            try replace()
            state = State(fileNumber: state.fileNumber + 1)
        }
    }

    private func connect() throws -> Database {
        let database = try Database(path: path, isReadOnly: true)
        // SQLite opens the log at the first read, which must not come after the file has been replaced.
        try database.run("PRAGMA user_version")
        return database
    }
}
