import Model
import Platform
import SQLite

public struct SongRepository {
    @usableFromInline let database: Database

    public init(_ database: Database) { self.database = database }

    public func song(_ id: SongID) throws -> IndexedSong? {
        try database.firstRow("SELECT * FROM songs WHERE id = ?", id) { IndexedSong($0) }
    }

    public func song(at uri: Bytes) throws -> IndexedSong? {
        try database.firstRow("SELECT * FROM songs WHERE uri = ?", uri) { IndexedSong($0) }
    }

    public func id(at uri: Bytes) throws -> SongID? {
        try database.firstRow("SELECT id FROM songs WHERE uri = ?", uri) { $0.int32(0) }
    }

    public func uri(of id: SongID) throws -> Bytes? {
        try database.firstRow("SELECT uri FROM songs WHERE id = ?", id) { $0.bytes(0) }
    }

    /// Lends a song's URI and packed tags straight from the page cache. Returns false if there is no such song.
    @inlinable public func withSong(
        _ id: SongID, _ visit: (_ uri: Span<UInt8>, _ tags: Span<UInt8>, SongFacts) -> Void
    ) throws -> Bool {
        var isFound = false
        try database.forEachRow("SELECT * FROM songs WHERE id = ?", id) { row in
            let facts = SongFacts(row)
            row.withSpan(1) { uri in row.withSpan(2) { tags in visit(uri, tags, facts) } }
            isFound = true
        }
        return isFound
    }

    /// The songs directly in a folder, hidden ones too.
    public func songs(in folder: Bytes) throws -> [IndexedSong] {
        let bounds = folder.descendantBounds
        return try database.rows(
            "SELECT * FROM songs WHERE uri > ?1 AND uri < ?2 AND instr(substr(uri, ?3), x'2F') = 0",
            bounds.lower, bounds.upper, folder.isEmpty ? 1 : folder.count + 2
        ) { IndexedSong($0) }
    }

    public func forEachURI(_ visit: (SongID, Bytes) throws -> Void) throws {
        try database.forEachRow("SELECT id, uri FROM songs") { try visit($0.int32(0), $0.bytes(1)) }
    }

    public func forEachListedSong(_ visit: (Song) throws -> Void) throws {
        try database.forEachRow("SELECT * FROM songs WHERE NOT is_hidden") { try visit(IndexedSong($0).song) }
    }

    public func highestID() throws -> Int { try database.integer("SELECT max(id) FROM songs") ?? 0 }

    func insert(_ indexed: IndexedSong) throws {
        let song = indexed.song
        try database.run(
            "INSERT INTO songs VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", song.id, song.uri, song.tags.packed, song.modified,
            song.added, song.duration, song.format?.packed, song.range.start, song.range.end, song.container,
            indexed.stamp, indexed.isHidden)
    }

    func delete(_ id: SongID) throws { try database.run("DELETE FROM songs WHERE id = ?", id) }
}
