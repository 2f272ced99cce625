import Model
import Platform
import SQLite

/// A target binds as the column `target`.
extension StickerTarget: Bindable {
    /// Its value in the column `type`.
    fileprivate var type: SQLText {
        if case .named(let type, _) = self { SQLText(type) } else { SQLText("song") }
    }

    public func bind(to row: borrowing Row, at index: Int32) {
        switch self {
        case .song(let id): id.bind(to: row, at: index)
        case .named(_, let name): name.bind(to: row, at: index)
        }
    }
}

/// The table `stickers`. Searches join `identities` for the URIs of songs.
public struct StickerRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func stickers(on target: StickerTarget) throws -> [Sticker] {
        try database.rows(
            "SELECT name, value FROM stickers WHERE type = ? AND target = ? ORDER BY name", target.type, target
        ) { Sticker(name: $0.bytes(0), value: $0.bytes(1)) }
    }

    public func value(of name: Bytes, on target: StickerTarget) throws -> Bytes? {
        try database.firstRow(
            "SELECT value FROM stickers WHERE type = ? AND target = ? AND name = ?", target.type, target, name
        ) { $0.bytes(0) }
    }

    /// When a sticker was last set, in seconds since 1970. Nil if it is missing, or if that is not known.
    public func timeOfChange(of name: Bytes, on target: StickerTarget) throws -> Int? {
        try database.integer(
            "SELECT nullif(changed, 0) FROM stickers WHERE type = ? AND target = ? AND name = ?", target.type, target,
            name)
    }

    /// The stickers of one name on filters, by the filters' expressions.
    public func onFilters(_ name: Bytes) throws -> [Bytes: (value: Bytes, changed: Int)] {
        var found: [Bytes: (value: Bytes, changed: Int)] = [:]
        try database.forEachRow("SELECT target, value, changed FROM stickers WHERE name = ? AND type = 'filter'", name)
        {
            found[$0.bytes(0)] = ($0.bytes(1), $0.integer(2))
        }
        return found
    }

    public func set(_ name: Bytes, to value: Bytes, on target: StickerTarget) throws {
        try change(name, on: target) {
            try database.run(
                "REPLACE INTO stickers (type, target, name, value, changed) VALUES (?,?,?,?,?)", target.type, target,
                name, value, Time.now)
        }
    }

    /// Adds `amount` times `sign` to a sticker's value.
    /// Arithmetic is SQLite's, as in MPD: text that is no number counts as zero, and a new sticker starts at `amount`.
    public func add(_ amount: Bytes, sign: Int, to name: Bytes, on target: StickerTarget) throws {
        try change(name, on: target) {
            try database.run(
                """
                INSERT INTO stickers (type, target, name, value, changed) VALUES (?1, ?2, ?3, ?4, ?6)
                ON CONFLICT DO UPDATE
                SET is_inherited = 0, changed = ?6, value = CAST(CAST(value AS TEXT) + ?5 * CAST(?4 AS TEXT) AS BLOB)
                """, target.type, target, name, amount, sign, Time.now)
        }
    }

    /// Deletes one sticker, or all. Returns whether there was any.
    public func delete(_ name: Bytes?, on target: StickerTarget) throws -> Bool {
        let names = try stickers(on: target).map(\.name).filter { name == nil || $0 == name }
        for name in names { try change(name, on: target) { try deleteRow(name, on: target) } }
        return !names.isEmpty
    }

    public func move(from old: StickerTarget, to new: StickerTarget) throws {
        try database.run("UPDATE OR REPLACE stickers SET target = ? WHERE type = ? AND target = ?", new, old.type, old)
    }

    /// All stickers of one name and type, by URI. Those of missing songs are kept but not shown.
    public func find(_ name: Bytes, type: Bytes) throws -> [StickerMatch] {
        try database.rows(
            """
            SELECT coalesce(uri, target) AS shown, value, CAST(CAST(value AS TEXT) AS INTEGER)
            FROM stickers LEFT JOIN identities ON type = 'song' AND id = target
            WHERE name = ? AND type = ? AND missing_since IS NULL ORDER BY shown
            """, name, SQLText(type)
        ) { StickerMatch(uri: $0.bytes(0), value: $0.bytes(1), integer: $0.integer(2)) }
    }

    /// As `find`, for the songs below one folder.
    public func find(_ name: Bytes, onSongsBelow folder: URI) throws -> [StickerMatch] {
        let bounds = ByteRange(urisBelow: folder)
        return try database.rows(
            """
            SELECT uri, value, CAST(CAST(value AS TEXT) AS INTEGER)
            FROM identities CROSS JOIN stickers ON type = 'song' AND target = +id AND name = ?
            WHERE uri > ? AND uri < ? AND missing_since IS NULL ORDER BY uri
            """, name, bounds.lower, bounds.upper
        ) { StickerMatch(uri: $0.bytes(0), value: $0.bytes(1), integer: $0.integer(2)) }
    }

    /// Visits the value of every song's sticker of one name.
    public func forEachSong(with name: Bytes, _ visit: (SongID, Bytes) -> Void) throws {
        try database.forEachRow("SELECT target, value FROM stickers WHERE name = ? AND type = 'song'", name) {
            visit($0.songID(0), $0.bytes(1))
        }
    }

    public func namesAndTypes() throws -> [(name: Bytes, type: Bytes)] {
        try database.rows("SELECT DISTINCT name, type FROM stickers ORDER BY name, type") { ($0.bytes(0), $0.bytes(1)) }
    }

    /// An edit of what a song holds for missing ones is made to theirs too, so none returns with an outdated value.
    private func change(_ name: Bytes, on target: StickerTarget, _ edit: () throws -> Void) throws {
        guard case .song(let heir) = target, let old = try value(of: name, on: target) else { return try edit() }
        try edit()
        for song in try HeirRepository(database).withPredecessors([heir]).subtracting([heir]) {
            guard try value(of: name, on: .song(song)) == old else { continue }
            if let new = try value(of: name, on: target) {
                try database.run(
                    "UPDATE stickers SET value = ? WHERE type = 'song' AND target = ? AND name = ?", new, song, name)
            } else {
                try deleteRow(name, on: .song(song))
            }
        }
    }

    private func deleteRow(_ name: Bytes, on target: StickerTarget) throws {
        try database.run("DELETE FROM stickers WHERE type = ? AND target = ? AND name = ?", target.type, target, name)
    }
}
