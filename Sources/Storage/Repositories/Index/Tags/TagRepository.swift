import Model
import Platform
import SQLite
import Text

/// The tables `tag_values`, `tag_values_fts` and `song_tags`: the distinct tag values, their trigrams, and which songs
/// have them.
public struct TagRepository {
    /// How many characters of a text its candidates are sought by.
    private static let longestSearchedText: Int = 48
    private static let trigramLength: Int = 3

    @usableFromInline let database: Database

    public init(_ database: Database) { self.database = database }

    public func key(of value: Bytes, tag: Tag) throws -> TagValueKey? {
        try database.integer("SELECT key FROM tag_values WHERE tag = ? AND value = ?", Int(tag.rawValue), value)
            .map(TagValueKey.init)
    }

    public func valueCount(of tag: Tag) throws -> Int {
        try database.integer("SELECT count(*) FROM tag_values WHERE tag = ?", Int(tag.rawValue)) ?? 0
    }

    /// Visits a tag's values in byte order, each with its number.
    @inlinable public func forEachValue(of tag: Tag, _ visit: (Int32, Span<UInt8>) -> Void) throws {
        try database.forEachRow(
            "SELECT key, value FROM tag_values WHERE tag = ? ORDER BY value", Int(tag.rawValue)
        ) { row in
            let number = Int32(truncatingIfNeeded: row.integer(0))
            row.withSpan(1) { visit(number, $0) }
        }
    }

    /// The values of one tag, or of all, that have the trigrams of `text`: a superset of those that contain it under
    /// any folding. Nil if the text is too short to have a trigram, or if more than `limit` values have them.
    public func candidates(
        containing text: Bytes, tag: Tag?, limit: Int
    ) throws -> [(key: TagValueKey, value: Bytes)]? {
        guard let query = Self.trigramQuery(for: text) else { return nil }
        let bounds = tag.map(TagValueKey.rawValues) ?? 0...Int.max
        let keys = try database.rows(
            "SELECT rowid FROM tag_values_fts WHERE tag_values_fts MATCH ? AND rowid BETWEEN ? AND ? LIMIT ?",
            query, bounds.lowerBound, bounds.upperBound, limit + 1
        ) { TagValueKey(rawValue: $0.integer(0)) }
        guard keys.count <= limit else { return nil }
        return try keys.compactMap { key in
            try database.firstRow("SELECT value FROM tag_values WHERE key = ?", key.rawValue) { (key, $0.bytes(0)) }
        }
    }

    /// A query for the values that have every trigram of the folded text; nil if the table cannot answer it.
    private static func trigramQuery(for text: Bytes) -> SQLText? {
        let scalars = Array(Folding.forgiving.apply(to: text).text.unicodeScalars.prefix(longestSearchedText))
        // U+FFFD stands in for bytes that are not UTF-8.
        let isSearchable = scalars.allSatisfy { $0 != "\0" && $0 < "\u{FFFD}" }
        guard scalars.count >= trigramLength, isSearchable else { return nil }
        let trigrams = (0...scalars.count - trigramLength).map { start in
            Bytes(String(String.UnicodeScalarView(scalars[start..<start + trigramLength])))
        }
        return SQLText(trigrams.map(FullText.quoted).joined(by: " "))
    }

    public func songs(with key: TagValueKey, limit: Int) throws -> [SongID] {
        try database.rows("SELECT song FROM song_tags WHERE key = ? LIMIT ?", key.rawValue, limit) { $0.songID(0) }
    }

    /// The highest number of the tag's values, or zero if it has none.
    func highestNumber(of tag: Tag) throws -> Int32 {
        let bounds = TagValueKey.rawValues(of: tag)
        let highestKey = try database.integer(
            "SELECT key FROM tag_values WHERE key BETWEEN ? AND ? ORDER BY key DESC LIMIT 1",
            bounds.lowerBound, bounds.upperBound)
        return highestKey.map { TagValueKey(rawValue: $0).number } ?? 0
    }

    /// Returns false, and changes nothing, if the tag has this value already.
    func insert(_ value: Bytes, tag: Tag, as key: TagValueKey) throws -> Bool {
        try database.run(
            "INSERT OR IGNORE INTO tag_values (key, tag, value) VALUES (?, ?, ?)", key.rawValue, Int(tag.rawValue),
            value)
        guard database.changedRowCount > 0 else { return false }
        try addTrigrams(of: value, key: key.rawValue)
        return true
    }

    func link(_ key: TagValueKey, to song: SongID) throws {
        try database.run("INSERT OR IGNORE INTO song_tags (key, song) VALUES (?, ?)", key.rawValue, song)
    }

    func unlink(_ key: TagValueKey, from song: SongID) throws {
        try database.run("DELETE FROM song_tags WHERE key = ? AND song = ?", key.rawValue, song)
    }

    /// Deletes the value and its trigrams, unless a song still has it.
    func deleteIfUnused(_ key: TagValueKey, value: Bytes) throws {
        try database.run(
            "DELETE FROM tag_values WHERE key = ?1 AND NOT EXISTS (SELECT 1 FROM song_tags WHERE key = ?1)",
            key.rawValue)
        guard database.changedRowCount > 0 else { return }
        try database.run(
            "INSERT INTO tag_values_fts (tag_values_fts, rowid, folded) VALUES ('delete', ?, ?)", key.rawValue,
            SQLText(Folding.forgiving.apply(to: value)))
    }

    func remakeTrigrams() throws {
        try database.run("INSERT INTO tag_values_fts (tag_values_fts) VALUES ('delete-all')")
        try database.forEachRow("SELECT key, value FROM tag_values") { row in
            try addTrigrams(of: row.bytes(1), key: row.integer(0))
        }
    }

    private func addTrigrams(of value: Bytes, key: Int) throws {
        let folded = Folding.forgiving.apply(to: value)
        try database.run("INSERT INTO tag_values_fts (rowid, folded) VALUES (?, ?)", key, SQLText(folded))
    }
}
