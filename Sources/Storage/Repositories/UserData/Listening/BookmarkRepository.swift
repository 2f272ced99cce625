import Model
import Platform
import SQLite

/// The table `bookmarks`: where songs were left. A song also has the bookmark of one that it stands in for.
public struct BookmarkRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func position(in song: SongID) throws -> TimeSpan? {
        let bookmarks = try HeirRepository(database).withPredecessors([song]).compactMap { id in
            try database.firstRow("SELECT changed, position_ms FROM bookmarks WHERE song = ?", id) {
                (changed: $0.integer(0), milliseconds: $0.integer(1))
            }
        }
        return bookmarks.max(by: <).map { .milliseconds($0.milliseconds) }
    }

    /// Nil removes it.
    public func setPosition(_ position: TimeSpan?, in song: SongID) throws {
        for id in try HeirRepository(database).withPredecessors([song]) {
            if let position {
                try database.run("REPLACE INTO bookmarks VALUES (?, ?, ?)", id, position.milliseconds, Time.now)
            } else {
                try database.run("DELETE FROM bookmarks WHERE song = ?", id)
            }
        }
    }
}
