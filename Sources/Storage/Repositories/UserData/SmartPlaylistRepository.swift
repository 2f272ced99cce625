import Model
import Platform
import SQLite

/// The table `smart_playlists`.
public struct SmartPlaylistRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// One whose query cannot be read is left out, and stays in the table.
    public func all() throws -> [SmartPlaylist] {
        var playlists: [SmartPlaylist] = []
        try database.forEachRow("SELECT * FROM smart_playlists") { row in
            let start = max(0, row.integer(3))
            do {
                var playlist = try SmartPlaylist(
                    name: row.bytes(0), filter: FilterText(parsing: [row.bytes(1)]), sort: row.optionalBytes(2),
                    window: row.isNull(3) ? nil : start..<max(start, row.integer(4)))
                playlist.seed = row.integer(5)
                playlist.modified = row.integer(6)
                playlist.songsHash = row.integer(7)
                playlists.append(playlist)
            } catch {
                let name = row.bytes(0)
                Log.warning("cannot use the smart playlist \(name): \(error)")
            }
        }
        return playlists
    }

    public func save(_ playlist: SmartPlaylist) throws {
        try database.run(
            "REPLACE INTO smart_playlists VALUES (?,?,?,?,?,?,?,?)", playlist.name, playlist.filter.text, playlist.sort,
            playlist.window?.lowerBound, playlist.window?.upperBound, playlist.seed, playlist.modified,
            playlist.songsHash)
    }

    public func delete(_ name: Bytes) throws { try database.run("DELETE FROM smart_playlists WHERE name = ?", name) }
}
