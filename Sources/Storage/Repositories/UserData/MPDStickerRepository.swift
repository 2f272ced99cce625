import Platform
import SQLite

/// The table `mpd_stickers`: MPD's stickers as they were when its file was last read.
public struct MPDStickerRepository {
    /// What tells one of MPD's stickers from the others.
    public struct Key: Hashable, Sendable {
        public let type: Bytes
        public let uri: Bytes
        public let name: Bytes

        public init(type: Bytes, uri: Bytes, name: Bytes) {
            self.type = type
            self.uri = uri
            self.name = name
        }
    }

    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func all() throws -> [Key: Bytes] {
        var values: [Key: Bytes] = [:]
        try database.forEachRow("SELECT type, uri, name, value FROM mpd_stickers") { row in
            values[Key(type: row.bytes(0), uri: row.bytes(1), name: row.bytes(2))] = row.bytes(3)
        }
        return values
    }

    /// Nil removes it.
    public func set(_ key: Key, to value: Bytes?) throws {
        guard let value else {
            return try database.run(
                "DELETE FROM mpd_stickers WHERE (type, uri, name) = (?, ?, ?)", key.type, key.uri, key.name)
        }
        try database.run("REPLACE INTO mpd_stickers VALUES (?, ?, ?, ?)", key.type, key.uri, key.name, value)
    }
}
