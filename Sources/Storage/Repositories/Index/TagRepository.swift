import Model
import Platform
import SQLite
import Text

/// Names one distinct value of one tag.
public struct TagValueKey: Comparable, Sendable {
    let rawValue: Int

    init(rawValue: Int) { self.rawValue = rawValue }
    init(tag: Tag, number: Int32) { rawValue = Int(tag.rawValue) << 32 | Int(number) }

    /// Counts from one within the tag.
    var number: Int32 { Int32(truncatingIfNeeded: rawValue) }

    public static func < (left: TagValueKey, right: TagValueKey) -> Bool { left.rawValue < right.rawValue }
}

/// The distinct tag values, their trigrams, and which songs have them.
public struct TagRepository {
    @usableFromInline let database: Database

    public init(_ database: Database) { self.database = database }

    public func key(of value: Bytes, tag: Tag) throws -> TagValueKey? {
        try database.integer("SELECT key FROM tag_values WHERE tag = ? AND value = ?", Int(tag.rawValue), value)
            .map(TagValueKey.init)
    }

    public func valueCount(of tag: Tag) throws -> Int {
        try database.integer("SELECT count(*) FROM tag_values WHERE tag = ?", Int(tag.rawValue)) ?? 0
    }

    /// In byte order, each with its number.
    @inlinable public func forEachValue(of tag: Tag, _ visit: (Int32, Span<UInt8>) -> Void) throws {
        try database.forEachRow("SELECT key, value FROM tag_values WHERE tag = ? ORDER BY value", Int(tag.rawValue)) {
            row in
            let number = Int32(truncatingIfNeeded: row.integer(0))
            row.withSpan(1) { visit(number, $0) }
        }
    }

    /// The values of one tag, or of all, that have the trigrams of `text`: a superset of those that contain it under
    /// any folding. Nil if the text is too short to have a trigram, or if more than `limit` values have them.
    public func candidates(containing text: Bytes, tag: Tag?, limit: Int) throws -> [(key: TagValueKey, value: Bytes)]?
    {
        let scalars = Array(Folding.forgiving.apply(to: text).text.unicodeScalars.prefix(48))
        guard scalars.count >= 3, !scalars.contains(where: { $0.value == 0 || $0.value >= 0xFFFD }) else { return nil }
        let query = (0...scalars.count - 3).map {
            FullText.quoted(Bytes(String(String.UnicodeScalarView(scalars[$0..<$0 + 3]))))
        }
        let keys = try database.rows(
            "SELECT rowid FROM tag_values_fts WHERE tag_values_fts MATCH ? AND rowid BETWEEN ? AND ? LIMIT ?",
            SQLText(query.joined(by: " ")), tag.map { TagValueKey(tag: $0, number: 0).rawValue } ?? 0,
            tag.map { TagValueKey(tag: $0, number: .max).rawValue } ?? Int.max, limit + 1
        ) { $0.integer(0) }
        guard keys.count <= limit else { return nil }
        return try keys.compactMap { key in
            try database.firstRow("SELECT value FROM tag_values WHERE key = ?", key) {
                (TagValueKey(rawValue: key), $0.bytes(0))
            }
        }
    }

    public func songs(with key: TagValueKey, limit: Int) throws -> [SongID] {
        try database.rows("SELECT song FROM song_tags WHERE key = ? LIMIT ?", key.rawValue, limit) { $0.songID(0) }
    }

    func highestNumber(of tag: Tag) throws -> Int32 {
        try database.integer(
            "SELECT key FROM tag_values WHERE key BETWEEN ? AND ? ORDER BY key DESC LIMIT 1",
            TagValueKey(tag: tag, number: 0).rawValue, TagValueKey(tag: tag, number: .max).rawValue
        ).map { TagValueKey(rawValue: $0).number } ?? 0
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
        try database.forEachRow("SELECT key, value FROM tag_values") {
            try addTrigrams(of: $0.bytes(1), key: $0.integer(0))
        }
    }

    private func addTrigrams(of value: Bytes, key: Int) throws {
        try database.run(
            "INSERT INTO tag_values_fts (rowid, folded) VALUES (?, ?)", key, SQLText(Folding.forgiving.apply(to: value))
        )
    }
}
