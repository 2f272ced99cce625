import Model
import Platform
import SQLite

/// The tables `songs_fts` and `songs_vocabulary`: the words of the listed songs, for ranked search.
public struct WordRepository {
    /// A word of the index.
    public struct Term {
        public let word: Bytes
        /// How many songs have it.
        public let songCount: Int
    }

    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// False from an upgrade that has emptied the full-text tables until they are filled again.
    public func isFilled() throws -> Bool {
        try MetadataTable(database).value(.words) != nil || SongRepository(database).highestID() == .unknown
    }

    public func songs(matching query: WordQuery) throws -> [SongID] {
        try database.rows("SELECT rowid FROM songs_fts WHERE songs_fts MATCH ?", query.text) { $0.songID(0) }
    }

    public func hasSong(matching query: WordQuery) throws -> Bool {
        try database.integer("SELECT rowid FROM songs_fts WHERE songs_fts MATCH ? LIMIT 1", query.text) != nil
    }

    /// Orders some of the query's songs by bm25, which is the costly part and is computed for those alone.
    public func rank(_ songs: [SongID], by query: WordQuery) throws -> [SongID] {
        guard songs.count > 1 else { return songs }
        let wanted = songs.map { "\($0.number)" as Bytes }.joined(by: ",")
        // The weights are those of the artist, title, album, album artist, credits and genre.
        return try database.rows(
            """
            SELECT rowid FROM songs_fts WHERE songs_fts MATCH ? AND +rowid IN (SELECT value FROM json_each(?))
            ORDER BY bm25(songs_fts, 3, 3, 2, 1, 1, 0.5), rowid
            """, query.text, SQLText("[\(wanted)]")
        ) { $0.songID(0) }
    }

    public func terms(startingWith prefix: Bytes) throws -> [Term] {
        let lastCharacter: Bytes = "\u{10FFFF}"
        return try database.rows(
            "SELECT term, doc FROM songs_vocabulary WHERE term >= ? AND term < ?",
            SQLText(prefix), SQLText(prefix + lastCharacter)
        ) { Term(word: $0.bytes(0), songCount: $0.integer(1)) }
    }

    /// Nil if no song has the word.
    public func term(_ word: Bytes) throws -> Term? {
        let songCount = try database.integer("SELECT doc FROM songs_vocabulary WHERE term = ?", SQLText(word))
        return songCount.map { Term(word: word, songCount: $0) }
    }

    func insert(_ words: SongWords, song: SongID) throws {
        try database.run(
            "INSERT INTO songs_fts (rowid, artist, title, album, album_artist, credits, genre) VALUES (?,?,?,?,?,?,?)",
            song, words.artist, words.title, words.album, words.albumArtist, words.credits, words.genre)
    }

    /// The table keeps no text, so it must be told exactly what was inserted.
    func delete(_ words: SongWords, song: SongID) throws {
        try database.run(
            """
            INSERT INTO songs_fts (songs_fts, rowid, artist, title, album, album_artist, credits, genre)
            VALUES ('delete',?,?,?,?,?,?,?)
            """, song, words.artist, words.title, words.album, words.albumArtist, words.credits, words.genre)
    }

    func remake() throws {
        try database.run("INSERT INTO songs_fts (songs_fts) VALUES ('delete-all')")
        try SongRepository(database).forEachListedSong { try insert(SongWords($0.song.tags), song: $0.id) }
    }
}
