import Model
import SQLite

/// The table `disks`: the folders inside sources at which another disk begins.
public struct DiskRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func all() throws -> Set<URI> { Set(try database.rows("SELECT uri FROM disks") { $0.uri(0) }) }

    public func change(adding added: Set<URI>, removing removed: Set<URI>) throws {
        guard !added.isEmpty || !removed.isEmpty else { return }
        try database.writing {
            for uri in added { try database.run("INSERT OR IGNORE INTO disks VALUES (?)", uri) }
            for uri in removed { try database.run("DELETE FROM disks WHERE uri = ?", uri) }
        }
    }
}
