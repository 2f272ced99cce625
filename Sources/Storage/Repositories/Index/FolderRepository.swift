import Model
import Platform
import SQLite
import Text

public struct FolderRepository {
    private struct LimitReached: Error {}

    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func folder(at path: URI) throws -> Folder? {
        try database.firstRow("SELECT path, modified, digest, songs, playlists FROM folders WHERE path = ?", path) {
            Folder($0)
        }
    }

    /// A folder's place in the library's order, and its songs.
    public func ordering(of path: URI) throws -> (key: Bytes, songs: [SongID])? {
        try database.firstRow("SELECT sort_key, songs FROM folders WHERE path = ?", path) {
            ($0.bytes(0), $0.unpacked(1))
        }
    }

    /// Only their paths and times are filled in.
    public func children(of path: URI, limit: Int = -1) throws -> [Folder] {
        try database.rows("SELECT path, modified FROM folders WHERE parent = ? ORDER BY sort_key LIMIT ?", path, limit)
        {
            Folder(uri: $0.uri(0), modified: $0.integer(1))
        }
    }

    /// The folder and all below it, in order, from the sort key `start` on, until `visit` returns false.
    public func forEachFolder(below path: URI, from start: Bytes?, visit: (Folder, _ key: () -> Bytes) throws -> Bool)
        throws
    {
        let bounds = keyBounds(of: path)
        do {
            try database.forEachRow(
                """
                SELECT path, modified, digest, songs, playlists, sort_key FROM folders
                WHERE sort_key >= ? AND sort_key < ? ORDER BY sort_key
                """, start ?? bounds.lower, bounds.upper
            ) { row in
                if try !visit(Folder(row), { row.bytes(5) }) { throw LimitReached() }
            }
        } catch is LimitReached {}
    }

    /// All songs in and below the folder, in order; nil if they are more than `limit`.
    public func songs(below path: URI, limit: Int = .max) throws -> [SongID]? {
        let bounds = keyBounds(of: path)
        var songs: [SongID] = []
        do {
            try database.forEachRow(
                "SELECT songs FROM folders WHERE sort_key >= ? AND sort_key < ? ORDER BY sort_key",
                bounds.lower, bounds.upper
            ) { row in
                row.withSpan(0) { songs.append(unpacking: $0) }
                if songs.count > limit { throw LimitReached() }
            }
        } catch is LimitReached {
            return nil
        }
        return songs
    }

    /// The time and digest of the folder and of all below it.
    public func digests(below path: URI) throws -> [URI: (modified: Int, digest: Int)] {
        let bounds = keyBounds(of: path)
        var digests: [URI: (modified: Int, digest: Int)] = [:]
        try database.forEachRow(
            "SELECT path, modified, digest FROM folders WHERE sort_key >= ? AND sort_key < ?", bounds.lower,
            bounds.upper
        ) { digests[$0.uri(0)] = ($0.integer(1), $0.integer(2)) }
        return digests
    }

    func save(_ folder: Folder) throws {
        try database.run(
            "REPLACE INTO folders (sort_key, songs, path, parent, modified, digest, playlists) VALUES (?,?,?,?,?,?,?)",
            Collation.key(forPath: folder.uri.bytes), Bytes(packing: folder.songs), folder.uri,
            folder.uri.isRoot ? nil : folder.uri.parent, folder.modified, folder.digest, folder.packedPlaylists)
    }

    /// Removes the folder if nothing is in or below it, and then its parent likewise.
    func prune(_ path: URI) throws {
        try database.run(
            """
            DELETE FROM folders WHERE path = ?1 AND length(songs) = 0 AND length(playlists) = 0
                AND NOT EXISTS (SELECT 1 FROM folders WHERE parent = ?1)
            """, path)
        if database.changedRowCount > 0, !path.isRoot { try prune(path.parent) }
    }

    func remakeSortKeys() throws {
        let folders = try database.rows("SELECT path, modified, digest, songs, playlists FROM folders") { Folder($0) }
        try database.run("DELETE FROM folders")
        for folder in folders { try save(folder) }
    }

    private func keyBounds(of path: URI) -> (lower: Bytes, upper: Bytes) {
        let key = Collation.key(forPath: path.bytes)
        return (key, key + Bytes([UInt8](repeating: 0xFF, count: 8)))
    }
}
