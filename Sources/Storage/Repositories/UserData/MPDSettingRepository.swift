import Platform
import SQLite

/// The table `mpd_settings`: MPD's options, volume and outputs as they were last seen.
public struct MPDSettingRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func all() throws -> [Bytes: Bytes] {
        Dictionary(try database.rows("SELECT name, value FROM mpd_settings") { ($0.bytes(0), $0.bytes(1)) }) { $1 }
    }

    public func set(_ name: Bytes, to value: Bytes) throws {
        try database.run("REPLACE INTO mpd_settings VALUES (?, ?)", name, value)
    }
}
