import Model
import Platform
import SQLite

/// The table `artists`: the id of every name that has been an artist or an album artist.
public struct ArtistRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func id(of name: Bytes) throws -> ArtistID? {
        try database.integer("SELECT id FROM artists WHERE name = ?", name).map(ArtistID.init)
    }

    public func name(of id: ArtistID) throws -> Bytes? {
        try database.firstRow("SELECT name FROM artists WHERE id = ?", id.number) { $0.bytes(0) }
    }

    /// Gives the name an id, unless it has one. `origin` is the name that its songs had before.
    public func add(_ name: Bytes, origin: Bytes? = nil) throws {
        guard try id(of: name) == nil else { return }
        try database.run(
            "INSERT INTO artists (name, origin) VALUES (?, (SELECT id FROM artists WHERE name = ?))", name, origin)
    }

    /// The last songs of `old` have been retagged as `new`. If that name has come from `old`, it takes over the id.
    /// The two trade places, so that the correction can be taken back.
    public func handOver(from old: Bytes, to new: Bytes) throws {
        guard let kept = try id(of: old)?.number,
            let spare = try database.integer("SELECT id FROM artists WHERE name = ? AND origin = ?", new, kept)
        else { return }
        try database.run("DELETE FROM artists WHERE id = ?", spare)
        try database.run("UPDATE artists SET name = ? WHERE id = ?", new, kept)
        try database.run("INSERT INTO artists VALUES (?, ?, ?)", spare, old, kept)
    }
}
