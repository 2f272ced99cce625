import Catalog
import Model
import Platform
import SQLite

/// MPD's `sticker_file`. SQLite sees only a copy in memory, so it can neither lock the file nor put others beside it.
public struct MPDStickers: Sendable {
    public struct Sticker: Sendable {
        public let domain: StickerDomain
        public let uri: Bytes
        public let name: Bytes
        public let value: Bytes
    }

    public private(set) var all: [Sticker] = []
    /// Those of an unknown type, and those that no reply line can carry.
    public private(set) var unfitCount: Int = 0
    /// Why the reading stopped early. What came before is kept.
    public private(set) var damage: String?

    public init(parsing data: Bytes) {
        guard !data.isEmpty else { return }
        do { try read(Database(image: data), size: data.count) } catch { damage = "\(error)" }
    }

    private mutating func read(_ database: Database, size: Int) throws {
        // A view or a computed column could run for ever.
        let tables = try database.integer(
            "SELECT count(*) FROM pragma_table_list('sticker') WHERE type = 'table'")
        let storedColumns = try database.integer(
            """
            SELECT count(*) FROM pragma_table_xinfo('sticker')
            WHERE hidden = 0 AND name IN ('type', 'uri', 'name', 'value')
            """)
        guard tables == 1, storedColumns == 4 else { throw Damage("it has no table of stickers") }

        var budget = 2 * size
        var domains: [Bytes: StickerDomain] = [:]
        try database.forEachRow("SELECT type, uri, name, value FROM sticker NOT INDEXED") { row in
            let (type, uri, name, value) = (row.bytes(0), row.bytes(1), row.bytes(2), row.bytes(3))
            // Damaged pages can lead to the same rows again and again.
            budget -= 1 + type.count + uri.count + name.count + value.count
            guard budget >= 0 else { throw Damage("its rows repeat") }
            if domains[type] == nil { domains[type] = try? StickerDomain(named: type) }
            guard let domain = domains[type], type == "song" ? URI(uri).isSongURI : uri.fitsALine, !name.isEmpty,
                (name + "=" + value).fitsALine
            else { return unfitCount += 1 }
            all.append(Sticker(domain: domain, uri: uri, name: name, value: value))
        }
    }
}
