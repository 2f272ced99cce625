import Model
import Platform
import SQLite

public struct SongRepository {
    @usableFromInline let database: Database

    public init(_ database: Database) { self.database = database }

    public func song(_ id: SongID) throws -> IndexedSong? {
        try database.firstRow("SELECT * FROM songs WHERE id = ?", id) { IndexedSong($0) }
    }

    public func song(at uri: URI) throws -> IndexedSong? {
        try database.firstRow("SELECT * FROM songs WHERE uri = ?", uri) { IndexedSong($0) }
    }

    public func id(at uri: URI) throws -> SongID? {
        try database.firstRow("SELECT id FROM songs WHERE uri = ?", uri) { $0.songID(0) }
    }

    public func uri(of id: SongID) throws -> URI? {
        try database.firstRow("SELECT uri FROM songs WHERE id = ?", id) { $0.uri(0) }
    }

    /// Lends each song's URI and packed tags straight from the page cache, with its index in `ids`; those that do not
    /// exist are left out. An album's ids are mostly consecutive, and one scan of a run beats a look-up for each.
    @inlinable public func withSongs(
        _ ids: ArraySlice<SongID>,
        _ visit: (Int, _ uri: Span<UInt8>, _ tags: Span<UInt8>, SongAttributes) throws -> Void
    ) throws {
        var start = ids.startIndex
        while start < ids.endIndex {
            var end = start + 1
            while end < ids.endIndex, ids[end].number - 1 == ids[end - 1].number { end += 1 }
            try database.forEachRow(
                "SELECT id, uri, tags, facts FROM songs WHERE id BETWEEN ? AND ?", ids[start], ids[end - 1]
            ) { row in
                let (index, attributes) = (
                    start + row.integer(0) - Int(ids[start].number), row.withSpan(3) { SongAttributes(packed: $0) }
                )
                try row.withSpan(1) { uri in try row.withSpan(2) { tags in try visit(index, uri, tags, attributes) } }
            }
            start = end
        }
    }

    /// The songs directly in a folder, hidden ones too.
    public func songs(in folder: URI) throws -> [IndexedSong] {
        let bounds = folder.descendantBounds
        return try database.rows(
            "SELECT * FROM songs WHERE uri > ?1 AND uri < ?2 AND instr(substr(uri, ?3), x'2F') = 0",
            bounds.lower, bounds.upper, folder.isRoot ? 1 : folder.bytes.count + 2
        ) { IndexedSong($0) }
    }

    /// The audio files in and below a folder; the tracks of cue sheets are parts of them.
    public func files(below folder: URI) throws -> [(uri: URI, stamp: Int)] {
        let bounds = folder.descendantBounds
        return try database.rows(
            "SELECT uri, stamp FROM songs WHERE uri > ? AND uri < ? AND container IS NULL ORDER BY uri", bounds.lower,
            bounds.upper
        ) { ($0.uri(0), $0.integer(1)) }
    }

    public func forEachURI(_ visit: (SongID, URI) throws -> Void) throws {
        try database.forEachRow("SELECT id, uri FROM songs") { try visit($0.songID(0), $0.uri(1)) }
    }

    public func forEachListedSong(_ visit: (Song) throws -> Void) throws {
        try database.forEachRow("SELECT * FROM songs WHERE NOT is_hidden") { try visit(IndexedSong($0).song) }
    }

    public func highestID() throws -> SongID {
        try database.firstRow("SELECT max(id) FROM songs") { $0.songID(0) } ?? .unknown
    }

    func insert(_ indexed: IndexedSong) throws {
        let song = indexed.song
        try database.run(
            "INSERT INTO songs VALUES (?,?,?,?,?,?,?)", song.id, song.uri, song.tags.packed, song.attributes.packed,
            song.container,
            indexed.stamp, indexed.isHidden)
    }

    func delete(_ id: SongID) throws { try database.run("DELETE FROM songs WHERE id = ?", id) }
}
