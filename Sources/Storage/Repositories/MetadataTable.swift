import SQLite

/// The table `facts`: the named numbers that each of the two databases keeps about itself.
public struct MetadataTable {
    /// The raw values are stored.
    public enum Name: String {
        /// In the index: a number that grows with every commit.
        case generation
        /// In the index: when a scan last changed it, in seconds since 1970.
        case updated
        /// In the index: the `Folding.version` of its sort keys and full-text rows.
        case folding
        /// In both: a random number that ties an index to the user data whose song identities it uses.
        case owner
        /// In the user data: when the first start looked for MPD's files.
        case takeover
        /// In the user data: how many batches of identities have been written that the index may not agree with.
        case openBatches = "open_batches"
        /// In the user data: how often its log has been folded into it.
        case checkpoints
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
