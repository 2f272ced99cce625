import Model
import SQLite

/// The table `revisions`, which triggers keep: whose stickers or plays have changed, in the order of the changes.
public struct RevisionRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func latest() throws -> Int { try database.integer("SELECT max(number) FROM revisions") ?? 0 }

    /// Up to `limit` of the songs that have changed since. `SongID.unknown` tells that heirs may have changed.
    public func songs(changedAfter revision: Int, limit: Int) throws -> [SongID] {
        try database.rows("SELECT song FROM revisions WHERE number > ? LIMIT ?", revision, limit) { $0.songID(0) }
    }
}
