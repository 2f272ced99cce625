import Model
import Platform
import SQLite

/// MPD's `sticker_file`. SQLite sees only a copy in memory, so it can neither lock the file nor put others beside it.
public struct MPDStickers: Sendable {
    /// One row of MPD's table.
    public struct Sticker: Sendable {
        public let domain: StickerDomain
        public let uri: Bytes
        public let name: Bytes
        public let value: Bytes

        /// Whether it names something possible, and a reply can carry it.
        fileprivate var isFit: Bool {
            let hasFitURI = if case .song = domain { URI(uri).isSongURI } else { uri.fitsALine }
            return hasFitURI && !name.isEmpty && (name + "=" + value).fitsALine
        }
    }

    public private(set) var all: [Sticker] = []
    /// How many were left out: those of an unknown type, and those that no reply line can carry.
    public private(set) var unfitCount: Int = 0
    /// Why the reading stopped early. What came before is kept.
    public private(set) var damage: String?

    /// Whether there was a file, and all of it could be read.
    private(set) var isWhole: Bool = false

    public init(parsing data: Bytes) {
        guard !data.isEmpty else { return }
        do { try read(Database(image: data), size: data.count) } catch { damage = "\(error)" }
        isWhole = damage == nil
    }

    private mutating func read(_ database: Database, size: Int) throws {
        guard try Self.hasPlainTable(database) else { throw CorruptFile("it has no table of stickers") }
        // Damaged pages can lead to the same rows again and again, so the file's size bounds what is read.
        var bytesAllowed = 2 * size
        var domains: [Bytes: StickerDomain] = [:]
        try database.forEachRow("SELECT type, uri, name, value FROM sticker NOT INDEXED") { row in
            let type = row.bytes(0)
            let uri = row.bytes(1)
            let name = row.bytes(2)
            let value = row.bytes(3)
            bytesAllowed -= 1 + type.count + uri.count + name.count + value.count
            guard bytesAllowed >= 0 else { throw CorruptFile("its rows repeat") }

            if domains[type] == nil { domains[type] = try? StickerDomain(named: type) }
            let sticker = domains[type].map { Sticker(domain: $0, uri: uri, name: name, value: value) }
            if let sticker, sticker.isFit { all.append(sticker) } else { unfitCount += 1 }
        }
    }

    /// Whether `sticker` is a real table that stores its four columns. A view or a computed column could run for ever.
    private static func hasPlainTable(_ database: Database) throws -> Bool {
        let tables = try database.integer("SELECT count(*) FROM pragma_table_list('sticker') WHERE type = 'table'")
        let storedColumns = try database.integer(
            """
            SELECT count(*) FROM pragma_table_xinfo('sticker')
            WHERE hidden = 0 AND name IN ('type', 'uri', 'name', 'value')
            """)
        return tables == 1 && storedColumns == 4
    }
}
