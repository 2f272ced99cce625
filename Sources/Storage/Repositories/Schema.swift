import Model
import Platform
import SQLite

/// A database file's layout, as the steps that lead to it. A released step never changes; a change is a new step.
struct Schema {
    let applicationID: Int
    let steps: [String]

    /// Opens the file for writing and brings it up to date.
    func open(_ path: FilePath) throws -> Database {
        do { return try prepared(Database(path: path)) } catch let error as DatabaseError where error.lacksRoomToShare {
            return try prepared(Database(path: path, isUnshared: true))
        }
    }

    /// Zero for a new file. Throws for one that is not of this schema.
    func version(of database: Database) throws -> Int {
        if try database.integer("PRAGMA application_id") == applicationID {
            return try checkVersion(of: database, at: database.path)
        }
        guard try database.integer("SELECT count(*) FROM sqlite_master") == 0 else {
            throw SchemaError.foreign(database.path)
        }
        return 0
    }

    @discardableResult
    func checkVersion(of database: Database, at path: FilePath) throws -> Int {
        let version = try database.integer("PRAGMA user_version") ?? 0
        guard version > 0 else { throw SchemaError.foreign(path) }
        guard version <= steps.count else { throw SchemaError.newer(path, found: version, known: steps.count) }
        return version
    }

    private func prepared(_ database: Database) throws -> Database {
        let version = try version(of: database)
        // A commit survives the death of the process at once, and a power cut after the next checkpoint.
        try database.execute(
            script: """
                PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                PRAGMA journal_size_limit = 4194304; PRAGMA temp_store = MEMORY;
                """)
        for (done, step) in steps.enumerated().dropFirst(version) {
            try database.writing {
                try database.execute(
                    script: "\(step); PRAGMA application_id = \(applicationID); PRAGMA user_version = \(done + 1)")
            }
        }
        return database
    }
}

public enum SchemaError: Error, CustomStringConvertible {
    case newer(FilePath, found: Int, known: Int)
    case foreign(FilePath)

    public var description: String {
        switch self {
        case .newer(let path, let found, let known):
            "\(path) was written by a newer Nightjar (format \(found); this one knows up to \(known)). "
                + "It is untouched; upgrade Nightjar to use it"
        case .foreign(let path): "\(path) is not one of Nightjar's files"
        }
    }
}

/// The named numbers that each of the two databases keeps about itself.
public struct MetadataTable {
    public enum Name: String {
        /// Index: grows with every commit.
        case generation
        /// Index: when a scan last changed it.
        case updated
        /// Index: the `Folding.version` of its sort keys and full-text rows.
        case folding
        /// Both: a random number that ties an index to the user data whose song identities it uses.
        case owner
        /// User data: when the first start looked for MPD's files.
        case takeover
        /// User data: above zero while the identities may disagree with the index.
        case openBatches = "open_batches"
    }

    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func value(_ name: Name) throws -> Int? {
        try database.integer("SELECT value FROM facts WHERE name = ?", name.rawValue)
    }

    public func set(_ name: Name, to value: Int) throws {
        try database.run("REPLACE INTO facts (name, value) VALUES (?, ?)", name.rawValue, value)
    }
}

extension URI {
    /// The bounds between which all paths strictly below this folder sort.
    var descendantBounds: (lower: Bytes, upper: Bytes) {
        isRoot ? (Bytes([0]), Bytes([UInt8](repeating: 0xFF, count: 256))) : (bytes + "/", bytes + "0")
    }
}
