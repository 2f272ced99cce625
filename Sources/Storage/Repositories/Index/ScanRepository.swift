import Model
import Platform
import SQLite

/// The table `scans`: the sources that the index may hold songs of, and when each was last scanned to the end.
public struct ScanRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// When a scan of the whole source last came to its end, in seconds since 1970.
    public func lastScan(of source: Source) throws -> Int? {
        try database.integer("SELECT finished FROM scans WHERE source = ? AND path = ?", source.name, source.path)
    }

    /// Notes that from now on the index may hold songs of the source.
    public func recordStart(of source: Source) throws {
        try database.run("INSERT OR IGNORE INTO scans (source, path) VALUES (?, ?)", source.name, source.path)
    }

    /// Notes that a scan of the whole source has come to its end.
    public func recordEnd(of source: Source) throws {
        try database.run(
            "REPLACE INTO scans (source, path, finished) VALUES (?, ?, ?)", source.name, source.path, Time.now)
    }

    func markAllStale() throws { try database.run("UPDATE scans SET is_stale = 1") }

    /// The names of the sources that no scan has gone through since their folders became stale.
    public func staleSources() throws -> [URI] {
        try database.rows("SELECT source FROM scans WHERE is_stale") { $0.uri(0) }
    }

    public func forget(_ source: URI) throws { try database.run("DELETE FROM scans WHERE source = ?", source) }

    /// The names of the sources that a scan has started on.
    public func scannedSources() throws -> [URI] { try database.rows("SELECT source FROM scans") { $0.uri(0) } }
}
