import Model
import Platform
import SQLite

/// The table `playlist_ids`. An id is never given out twice.
public struct PlaylistIDRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// The id that a name has, and when it got it.
    public func record(of name: Bytes) throws -> (id: PlaylistID, created: Int)? {
        try database.firstRow("SELECT id, created FROM playlist_ids WHERE name = ?", name) {
            (PlaylistID($0.integer(0)), $0.integer(1))
        }
    }

    public func name(of id: PlaylistID) throws -> Bytes? {
        try database.firstRow("SELECT name FROM playlist_ids WHERE id = ?", id.number) { $0.bytes(0) }
    }

    /// Gives the name an id, unless it has one.
    public func add(_ name: Bytes, created: Int) throws {
        try database.run("INSERT OR IGNORE INTO playlist_ids (name, created) VALUES (?, ?)", name, created)
    }

    public func rename(_ name: Bytes, to newName: Bytes) throws {
        try database.run("UPDATE OR REPLACE playlist_ids SET name = ? WHERE name = ?", newName, name)
    }

    public func delete(_ name: Bytes) throws { try database.run("DELETE FROM playlist_ids WHERE name = ?", name) }
}
