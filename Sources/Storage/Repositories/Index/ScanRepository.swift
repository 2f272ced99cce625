import Platform
import SQLite

/// When each source was last scanned to the end.
public struct ScanRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func lastScan(of source: Bytes, at path: Bytes) throws -> Int? {
        try database.integer("SELECT finished FROM scans WHERE source = ? AND path = ?", source, path)
    }

    /// From here on the index may hold songs of the source.
    public func recordStart(of source: Bytes, at path: Bytes) throws {
        try database.run("INSERT OR IGNORE INTO scans (source, path) VALUES (?, ?)", source, path)
    }

    public func recordScan(of source: Bytes, at path: Bytes) throws {
        try database.run("REPLACE INTO scans (source, path, finished) VALUES (?, ?, ?)", source, path, Time.now)
    }

    public func forget(_ source: Bytes) throws { try database.run("DELETE FROM scans WHERE source = ?", source) }

    public func scannedSources() throws -> [Bytes] { try database.rows("SELECT source FROM scans") { $0.bytes(0) } }
}
