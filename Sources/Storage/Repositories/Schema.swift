import Platform
import SQLite

/// A database file's layout, as the steps that lead to it. A released step never changes; a change is a new step.
struct Schema {
    /// The number in the file's header that tells which kind of database it is.
    let applicationID: Int
    /// SQL scripts. A file's `user_version` counts those that it has been through.
    let steps: [String]

    /// Opens the file for writing and brings it up to date.
    func open(_ path: FilePath) throws -> Database {
        do {
            return try prepared(Database(path: path))
        } catch let error as DatabaseError where error.lacksRoomToShare {
            return try prepared(Database(path: path, isUnshared: true))
        }
    }

    /// How many steps the file has been through, which is zero for a new one.
    /// Throws for one that is not of this schema.
    func version(of database: Database) throws -> Int {
        if try database.integer("PRAGMA application_id") == applicationID {
            return try checkVersion(of: database, at: database.path)
        }
        let isBlank = try database.integer("SELECT count(*) FROM sqlite_master") == 0
        guard isBlank else { throw SchemaError.foreign(database.path) }
        return 0
    }

    /// Returns the file's version. Throws if it has none, or one that is newer than this schema.
    @discardableResult
    func checkVersion(of database: Database, at path: FilePath) throws -> Int {
        let version = try database.integer("PRAGMA user_version") ?? 0
        guard version > 0 else { throw SchemaError.foreign(path) }
        guard version <= steps.count else { throw SchemaError.newer(path, found: version, known: steps.count) }
        return version
    }

    /// Configures the connection, and takes each missing step in a transaction of its own.
    private func prepared(_ database: Database) throws -> Database {
        let version = try version(of: database)
        // A commit survives the death of the process at once, and a power cut after the next checkpoint.
        try database.execute(
            script: """
                PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                PRAGMA journal_size_limit = 4194304; PRAGMA temp_store = MEMORY;
                """)
        for (index, step) in steps.enumerated().dropFirst(version) {
            try database.writing {
                try database.execute(
                    script: "\(step); PRAGMA application_id = \(applicationID); PRAGMA user_version = \(index + 1)")
            }
        }
        return database
    }
}

/// Why a database file is refused.
enum SchemaError: Error, CustomStringConvertible {
    case newer(FilePath, found: Int, known: Int)
    case foreign(FilePath)

    var description: String {
        switch self {
        case .newer(let path, let found, let known):
            "\(path) was written by a newer Nightjar (format \(found); this one knows up to \(known)). "
                + "It is untouched; upgrade Nightjar to use it"
        case .foreign(let path): "\(path) is not one of Nightjar's files"
        }
    }
}
