import Model
import Platform
import SQLite
import Text

/// The tables `tag_values` and `tag_values_fts`: the distinct tag values, and their trigrams.
public struct TagRepository {
    /// How many characters of a text its candidates are sought by.
    private static let longestSearchedText: Int = 48
    private static let trigramLength: Int = 3
    /// The length of a MusicBrainz id. Those would be most of all trigrams, and get none.
    private static let idLength: Int = 36

    @usableFromInline let database: Database

    public init(_ database: Database) { self.database = database }

    /// Slow unless the `TagLookups` are complete.
    public func key(of value: Bytes, tag: Tag) throws -> TagValueKey? {
        try database.integer("SELECT key FROM tag_values WHERE tag = ? AND value = ?", Int(tag.rawValue), value)
            .map(TagValueKey.init)
    }

    public func valueCount(of tag: Tag) throws -> Int {
        let keys = TagValueKey.rawValues(of: tag)
        return try database.integer(
            "SELECT count(*) FROM tag_values WHERE key BETWEEN ? AND ?", keys.lowerBound, keys.upperBound) ?? 0
    }

    /// Visits a tag's values in byte order, each with its number.
    @inlinable public func forEachValue(of tag: Tag, _ visit: (Int32, Span<UInt8>) -> Void) throws {
        func lend(_ row: borrowing Row) {
            let number = Int32(truncatingIfNeeded: row.integer(0))
            row.withSpan(1) { visit(number, $0) }
        }
        guard try TagLookups(database).areComplete() else {
            let keys = TagValueKey.rawValues(of: tag)
            return try database.forEachRow(
                "SELECT key, value FROM tag_values WHERE key BETWEEN ? AND ? ORDER BY value", keys.lowerBound,
                keys.upperBound, visit: lend)
        }
        try database.forEachRow(
            "SELECT key, value FROM tag_values WHERE tag = ? ORDER BY value", Int(tag.rawValue), visit: lend)
    }

    /// The values of one tag, or of all, that have the trigrams of `text`: a superset of those that contain it under
    /// any folding. Nil if the trigrams cannot tell, or if more than `limit` values have them.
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
        let folded = Folding.forgiving.apply(to: text)
        guard !couldBeInID(folded) else { return nil }
        let scalars = Array(folded.text.unicodeScalars.prefix(longestSearchedText))
        // U+FFFD stands in for bytes that are not UTF-8.
        let isSearchable = scalars.allSatisfy { $0 != "\0" && $0 < "\u{FFFD}" }
        guard scalars.count >= trigramLength, isSearchable else { return nil }
        let trigrams = (0...scalars.count - trigramLength).map { start in
            Bytes(String(String.UnicodeScalarView(scalars[start..<start + trigramLength])))
        }
        return SQLText(trigrams.map(FullText.quoted).joined(by: " "))
    }

    private static func couldBeInID(_ folded: Bytes) -> Bool {
        folded.array.allSatisfy { $0.isDigit || $0 == "-" || (UInt8(ascii: "a")...UInt8(ascii: "f")).contains($0) }
    }

    /// Nil for a value that has no trigrams.
    private static func indexedText(of value: Bytes) -> SQLText? {
        let folded = Folding.forgiving.apply(to: value)
        return folded.count == idLength && couldBeInID(folded) ? nil : SQLText(folded)
    }

    /// The highest number of the tag's values, or zero if it has none.
    func highestNumber(of tag: Tag) throws -> Int32 {
        let bounds = TagValueKey.rawValues(of: tag)
        let highestKey = try database.integer(
            "SELECT key FROM tag_values WHERE key BETWEEN ? AND ? ORDER BY key DESC LIMIT 1",
            bounds.lowerBound, bounds.upperBound)
        return highestKey.map { TagValueKey(rawValue: $0).number } ?? 0
    }

    func insert(_ value: Bytes, as key: TagValueKey) throws {
        try database.run("INSERT INTO tag_values VALUES (?1, ?1 >> 32, ?2)", key.rawValue, value)
        try addTrigrams(of: value, key: key.rawValue)
    }

    func delete(_ key: TagValueKey) throws {
        let value = try database.firstRow("SELECT value FROM tag_values WHERE key = ?", key.rawValue) { $0.bytes(0) }
        try database.run("DELETE FROM tag_values WHERE key = ?", key.rawValue)
        guard let text = value.flatMap(Self.indexedText) else { return }
        try database.run(
            "INSERT INTO tag_values_fts (tag_values_fts, rowid, folded) VALUES ('delete', ?, ?)", key.rawValue, text)
    }

    func remakeTrigrams() throws {
        try database.run("INSERT INTO tag_values_fts (tag_values_fts) VALUES ('delete-all')")
        try database.forEachRow("SELECT key, value FROM tag_values") { row in
            try addTrigrams(of: row.bytes(1), key: row.integer(0))
        }
    }

    private func addTrigrams(of value: Bytes, key: Int) throws {
        guard let text = Self.indexedText(of: value) else { return }
        try database.run("INSERT INTO tag_values_fts (rowid, folded) VALUES (?, ?)", key, text)
    }
}
