import Platform
import SQLite

/// Read-only connections to one database.
/// Sendable because a connection is either idle behind the lock or lent to exactly one thread.
final class ReaderPool: @unchecked Sendable {
    private struct State {
        /// Counts the files that have been at the path.
        var era: Int = 0
        var idle: [Database] = []
        var damage: DatabaseError?
    }

    let didFindDamage: Locked<@Sendable () -> Void> = Locked({})
    private let path: FilePath
    private let state: Locked<State> = Locked(State())

    init(path: FilePath) { self.path = path }

    var damage: DatabaseError? { state.withLock { $0.damage } }

    /// Lends a connection for one read transaction.
    func read<Result>(_ body: (Database) throws -> Result) throws -> Result {
        var era: Int?
        do {
            let database = try state.withLock { state in
                era = state.era
                return try state.idle.popLast() ?? connect()
            }
            defer { state.withLock { if $0.era == era { $0.idle.append(database) } } }
            return try database.reading { try body(database) }
        } catch {
            examine(error, era: era)
            throw error
        }
    }

    func examine(_ error: any Error, era: Int? = nil) {
        guard let error = error as? DatabaseError, error.isDamage, error.path == path else { return }
        let isNews = state.withLock { state in
            guard state.damage == nil, era ?? state.era == state.era else { return false }
            state.damage = error
            return true
        }
        if isNews { didFindDamage.value() }
    }

    func startOver(after replace: () throws -> Void) throws {
        try state.withLock { state in
            try replace()
            state = State(era: state.era + 1)
        }
    }

    /// SQLite opens the log at the first read, which must not come after the file has been replaced.
    private func connect() throws -> Database {
        let database = try Database(path: path, isReadOnly: true)
        try database.run("PRAGMA user_version")
        return database
    }
}
