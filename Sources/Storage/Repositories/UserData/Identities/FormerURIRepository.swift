import Model
import SQLite

/// The tables `former_uris` and `displacements`, by which a playlist finds a song that has left its path.
public struct FormerURIRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// The last song that has moved away from this URI, or vanished from it.
    public func song(formerlyAt uri: URI) throws -> SongID? {
        try database.firstRow("SELECT song FROM former_uris WHERE uri = ?", uri) { $0.songID(0) }
    }

    func record(_ song: SongID, hasLeft uri: URI) throws {
        try database.run("REPLACE INTO former_uris (uri, song) VALUES (?, ?)", uri, song)
    }

    /// Call before a song comes to a URI; a new song has no id yet. Notes the song that was there, if it is another.
    public func recordArrival(of song: SongID?, at uri: URI) throws {
        let earlier = try IdentityRepository(database).present(at: uri)?.id ?? self.song(formerlyAt: uri)
        guard let earlier, earlier != song else { return }
        try database.run("INSERT OR IGNORE INTO displacements VALUES (?, ?)", uri, earlier)
    }

    /// For each URI that another song has taken over, the song that was there before.
    public func displacements() throws -> [URI: SongID] {
        Dictionary(try database.rows("SELECT uri, song FROM displacements") { ($0.uri(0), $0.songID(1)) }) { $1 }
    }

    public func forgetDisplacement(at uri: URI) throws {
        try database.run("DELETE FROM displacements WHERE uri = ?", uri)
    }
}
