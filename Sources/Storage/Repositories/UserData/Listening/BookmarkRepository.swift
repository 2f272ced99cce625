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

    /// The positions in the songs whose ids lie in a range.
    public func positions(in songs: ClosedRange<SongID>) throws -> [SongID: TimeSpan] {
        var positions: [SongID: TimeSpan] = [:]
        try database.forEachRow(
            "SELECT song, position_ms FROM bookmarks WHERE song BETWEEN ? AND ?", songs.lowerBound, songs.upperBound
        ) { positions[$0.songID(0)] = .milliseconds($0.integer(1)) }
        return positions
    }

    /// The latest comes first. They name the songs that were heard, for which others may now stand in.
    public func all() throws -> [Bookmark] {
        try database.rows("SELECT song, position_ms, comment, created, changed FROM bookmarks ORDER BY changed DESC") {
            Bookmark(
                song: $0.songID(0), position: .milliseconds($0.integer(1)), comment: $0.bytes(2),
                created: $0.integer(3), changed: $0.integer(4))
        }
    }

    /// Nil removes it. Without a comment, it keeps the one that it has.
    public func setPosition(_ position: TimeSpan?, in song: SongID, comment: Bytes? = nil) throws {
        for id in try HeirRepository(database).withPredecessors([song]) {
            guard let position else {
                try database.run("DELETE FROM bookmarks WHERE song = ?", id)
                continue
            }
            try database.run(
                """
                INSERT INTO bookmarks VALUES (?1, ?2, ?3, ?3, coalesce(?4, x''))
                ON CONFLICT DO UPDATE SET position_ms = ?2, changed = ?3, comment = coalesce(?4, comment)
                """, id, position.milliseconds, Time.now, comment)
        }
    }
}
