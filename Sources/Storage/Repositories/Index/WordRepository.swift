import Model
import Platform
import SQLite
import Text

/// The one place where users' text becomes FTS5 syntax.
enum FullText {
    static func quoted(_ text: Bytes) -> Bytes { "\"\(text.pieces(between: "\"").joined(by: "\"\""))\"" }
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
        try SongRepository(database).forEachListedSong { try insert(SongWords($0.tags), song: $0.id ?? 0) }
    }
}
