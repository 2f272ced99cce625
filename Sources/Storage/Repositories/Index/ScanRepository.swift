import Model
import Platform
import SQLite

/// When each source was last scanned to the end.
public struct ScanRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func lastScan(of source: Source) throws -> Int? {
        try database.integer("SELECT finished FROM scans WHERE source = ? AND path = ?", source.name, source.path)
    }

    /// From here on the index may hold songs of the source.
    public func recordStart(of source: Source) throws {
        try database.run("INSERT OR IGNORE INTO scans (source, path) VALUES (?, ?)", source.name, source.path)
    }

    public func recordScan(of source: Source) throws {
        try database.run(
            "REPLACE INTO scans (source, path, finished) VALUES (?, ?, ?)", source.name, source.path, Time.now)
    }

    public func forget(_ source: URI) throws { try database.run("DELETE FROM scans WHERE source = ?", source) }

    public func scannedSources() throws -> [URI] { try database.rows("SELECT source FROM scans") { $0.uri(0) } }
}
