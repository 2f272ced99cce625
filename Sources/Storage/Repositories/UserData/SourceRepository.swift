import Model
import Platform
import SQLite

/// The tables `sources` and `picks`: what clients have mounted, set and chosen to import.
public struct SourceRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func settings() throws -> SourceSettings {
        var settings = SourceSettings()
        try database.forEachRow(
            "SELECT name, mounted_path, imports_all, keeps_offline, awaits_scan FROM sources"
        ) { row in
            var entry = SourceSettings.Entry()
            entry.mountedPath = row.optionalBytes(1).map { FilePath($0) }
            entry.importsAll = row.optionalFlag(2)
            entry.keepsOffline = row.optionalFlag(3)
            entry.awaitsScan = row.flag(4)
            settings[row.uri(0)] = entry
        }
        try database.forEachRow("SELECT uri, is_imported FROM picks") { settings.picks[$0.uri(0)] = $0.flag(1) }
        return settings
    }

    /// Of the picks, only those are written that differ from `stored`.
    public func replace(_ stored: SourceSettings, with settings: SourceSettings) throws {
        try database.run("DELETE FROM sources")
        for (name, entry) in settings.entries {
            try database.run(
                "INSERT INTO sources VALUES (?, ?, ?, ?, ?)", name, entry.mountedPath, entry.importsAll,
                entry.keepsOffline, entry.awaitsScan)
        }
        for uri in stored.picks.keys where settings.picks[uri] == nil {
            try database.run("DELETE FROM picks WHERE uri = ?", uri)
        }
        for (uri, isImported) in settings.picks where stored.picks[uri] != isImported {
            try database.run("REPLACE INTO picks VALUES (?, ?)", uri, isImported)
        }
    }
}
