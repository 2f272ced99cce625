import Platform
import SQLite

/// What clients have said of a source. Where they have said nothing, the configuration decides.
public struct SavedSource: Sendable {
    public let name: Bytes
    /// Nil for a source that the configuration defines.
    public var mountedPath: Bytes?
    public var importsAll: Bool?
    public var keepsOffline: Bool?
    /// Its settings or picks have changed, and no scan has caught up with them yet.
    public var awaitsScan: Bool = false

    public init(name: Bytes) { self.name = name }
}

public struct SourceRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func sources() throws -> [SavedSource] {
        try database.rows(
            "SELECT name, mounted_path, imports_all, keeps_offline, awaits_scan FROM sources ORDER BY name"
        ) { row in
            var source = SavedSource(name: row.bytes(0))
            (source.mountedPath, source.awaitsScan) = (row.optionalBytes(1), row.integer(4) != 0)
            (source.importsAll, source.keepsOffline) = (
                row.optionalInteger(2).map { $0 != 0 }, row.optionalInteger(3).map { $0 != 0 }
            )
            return source
        }
    }

    public func picks() throws -> [Bytes: Bool] {
        var picks: [Bytes: Bool] = [:]
        try database.forEachRow("SELECT uri, is_imported FROM picks") { picks[$0.bytes(0)] = $0.integer(1) != 0 }
        return picks
    }

    public func replaceAll(sources: [SavedSource], picks: [Bytes: Bool]) throws {
        try database.run("DELETE FROM sources")
        try database.run("DELETE FROM picks")
        for source in sources {
            try database.run(
                "INSERT INTO sources VALUES (?, ?, ?, ?, ?)", source.name, source.mountedPath, source.importsAll,
                source.keepsOffline, source.awaitsScan)
        }
        for (uri, isImported) in picks { try database.run("INSERT INTO picks VALUES (?, ?)", uri, isImported) }
    }
}
