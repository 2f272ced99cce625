import Model
import Platform
import SQLite
import Text

/// The one place where users' text becomes FTS5 syntax.
enum FullText {
    static func quoted(_ text: Bytes) -> Bytes { "\"\(text.pieces(between: "\"").joined(by: "\"\""))\"" }

    /// A punctuated word matches both without its punctuation and as its parts in a row.
    static func query(for word: Word, asPrefix: Bool, or alternatives: [Bytes] = []) -> Bytes {
        let phrase = word.parts.joined(by: " ")
        let forms = word.isUnspaced || word.parts.count == 1 ? [phrase] : [word.joined, phrase]
        return "(\((forms.map { quoted($0) + (asPrefix ? "*" : "") } + alternatives.map(quoted)).joined(by: " OR ")))"
    }
}

public struct WordQuery: Sendable {
    fileprivate let text: SQLText

    /// Songs with an artist, title, album or album artist that is just these words.
    public init(wholeField words: [Word]) { text = SQLText(FullText.quoted(SearchText.wholeFieldToken(of: words))) }

    /// Songs with each word, or one of its alternatives, in any of those tags.
    public init(_ words: [Word], asPrefixes: Bool, alternatives: [[Bytes]]) {
        text = SQLText(
            zip(words, alternatives).map { FullText.query(for: $0, asPrefix: asPrefixes, or: $1) }.joined(by: " AND "))
    }
}

/// A song's row in `songs_fts`. Making one takes time, so scans do it before they take the write lock.
public struct SongWords: Sendable {
    let fields: [Bytes]

    public init(_ tags: Tags) {
        fields = SearchText.tags.map { tag in
            tags.values(tag).reduce(into: Bytes()) { text, value in
                let words = Word.split(value)
                text += SearchText.tokens(of: words)
                text += SearchText.wholeFieldToken(of: words)
                text.append(0x20)
            }
        }
    }
}

/// The word index of ranked search.
public struct WordRepository {
    let database: Database

    public init(_ database: Database) { self.database = database }

    public func songs(matching query: WordQuery) throws -> [SongID] {
        try database.rows("SELECT rowid FROM songs_fts WHERE songs_fts MATCH ?", query.text) { $0.songID(0) }
    }

    public func hasSong(matching query: WordQuery) throws -> Bool {
        try database.integer("SELECT rowid FROM songs_fts WHERE songs_fts MATCH ? LIMIT 1", query.text) != nil
    }

    /// Orders some of the query's songs by bm25, which is the costly part and is computed for those alone.
    public func rank(_ songs: [SongID], by query: WordQuery) throws -> [SongID] {
        var isWanted = [UInt8](repeating: 0, count: Int(songs.max()?.number ?? 0) + 1)
        for song in songs { isWanted[Int(song.number)] = 1 }
        return try database.rows(
            """
            SELECT rowid FROM songs_fts WHERE songs_fts MATCH ? AND substr(?, rowid + 1, 1) = x'01'
            ORDER BY bm25(songs_fts, 3, 3, 2, 1), rowid
            """, query.text, Bytes(isWanted)
        ) { $0.songID(0) }
    }

    public func words(startingWith prefix: Bytes) throws -> [(word: Bytes, songCount: Int)] {
        try database.rows(
            "SELECT term, doc FROM songs_vocabulary WHERE term >= ? AND term < ?", SQLText(prefix),
            SQLText(prefix + "\u{10FFFF}")
        ) { ($0.bytes(0), $0.integer(1)) }
    }

    public func songCount(ofWord word: Bytes) throws -> Int? {
        try database.integer("SELECT doc FROM songs_vocabulary WHERE term = ?", SQLText(word))
    }

    func insert(_ words: SongWords, song: SongID) throws {
        try database.run(
            "INSERT INTO songs_fts (rowid, artist, title, album, album_artist) VALUES (?, ?, ?, ?, ?)", song,
            SQLText(words.fields[0]), SQLText(words.fields[1]), SQLText(words.fields[2]), SQLText(words.fields[3]))
    }

    /// The table keeps no text, so it must be told exactly what was inserted.
    func delete(_ words: SongWords, song: SongID) throws {
        try database.run(
            "INSERT INTO songs_fts (songs_fts, rowid, artist, title, album, album_artist) VALUES ('delete',?,?,?,?,?)",
            song, SQLText(words.fields[0]), SQLText(words.fields[1]), SQLText(words.fields[2]), SQLText(words.fields[3])
        )
    }

    func remake() throws {
        try database.run("INSERT INTO songs_fts (songs_fts) VALUES ('delete-all')")
        try SongRepository(database).forEachListedSong { try insert(SongWords($0.tags), song: $0.id ?? .unknown) }
    }
}
