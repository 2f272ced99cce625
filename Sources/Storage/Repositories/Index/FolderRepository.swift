import Model
import Platform
import SQLite
import Text

/// The table `folders`. The order of its rows, and of each one's songs, is the library's order.
public struct FolderRepository {
    /// What a scan compares to tell whether a folder has changed.
    public struct Summary {
        public let modified: Int
        public let digest: Int

        public init(modified: Int, digest: Int) {
            self.modified = modified
            self.digest = digest
        }
    }

    /// Thrown to stop a statement before its last row.
    private struct LimitReached: Error {}

    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func folder(at uri: URI) throws -> Folder? {
        try database.firstRow("SELECT path, modified, digest, songs, playlists FROM folders WHERE path = ?", uri) {
            Folder($0)
        }
    }

    /// A folder's place in the library's order, and its songs.
    public func ordering(of uri: URI) throws -> (sortKey: Bytes, songs: [SongID])? {
        try database.firstRow("SELECT sort_key, songs FROM folders WHERE path = ?", uri) { row in
            (row.bytes(0), row.unpacked(1))
        }
    }

    /// The folders directly in this one, in order. Only their URIs and times are filled in.
    public func children(of uri: URI, limit: Int = .max) throws -> [Folder] {
        try database.rows(
            "SELECT path, modified FROM folders WHERE parent = ? ORDER BY sort_key LIMIT ?", uri, limit
        ) { Folder(uri: $0.uri(0), modified: $0.integer(1)) }
    }

    /// The folders that hold the tracks of the cue sheets in this one.
    public func cueSheets(in uri: URI) throws -> [Folder] {
        try database.rows(
            "SELECT path, modified, digest, songs, playlists FROM folders WHERE parent = ? AND digest = ?", uri,
            Folder.cueSheetDigest
        ) { Folder($0) }
    }

    /// The folders beside this one whose names start with its name. It need not exist itself.
    public func siblings(startingLike uri: URI) throws -> [URI] {
        try database.rows(
            "SELECT path FROM folders WHERE path > ? AND path < ? AND +parent = ?", uri, uri.bytes + Bytes([.max]),
            uri.parent
        ) { $0.uri(0) }
    }

    /// Visits the folder and all below it, in order, from the sort key `start` on, until `visit` returns false.
    public func forEachFolder(
        below uri: URI, from start: Bytes?, visit: (Folder, _ sortKey: () -> Bytes) throws -> Bool
    ) throws {
        let bounds = ByteRange(sortKeysWithin: uri)
        do {
            try database.forEachRow(
                """
                SELECT path, modified, digest, songs, playlists, sort_key FROM folders
                WHERE sort_key >= ? AND sort_key < ? ORDER BY sort_key
                """, start ?? bounds.lower, bounds.upper
            ) { row in
                let wantsMore = try visit(Folder(row)) { row.bytes(5) }
                guard wantsMore else { throw LimitReached() }
            }
        } catch is LimitReached {}
    }

    /// All songs in and below the folder, in order; nil if they are more than `limit`.
    public func songs(below uri: URI, limit: Int = .max) throws -> [SongID]? {
        let bounds = ByteRange(sortKeysWithin: uri)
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

    /// The summaries of the folder and of all below it.
    public func summaries(below uri: URI) throws -> [URI: Summary] {
        var summaries: [URI: Summary] = [:]
        let bounds = ByteRange(sortKeysWithin: uri)
        try database.forEachRow(
            "SELECT path, modified, digest FROM folders WHERE sort_key >= ? AND sort_key < ?",
            bounds.lower, bounds.upper
        ) { summaries[$0.uri(0)] = Summary(modified: $0.integer(1), digest: $0.integer(2)) }
        return summaries
    }

    func save(_ folder: Folder) throws {
        let sortKey = Collation.key(forPath: folder.uri.bytes)
        let parent = folder.uri.isRoot ? nil : folder.uri.parent
        try database.run(
            "REPLACE INTO folders (sort_key, songs, path, parent, modified, digest, playlists) VALUES (?,?,?,?,?,?,?)",
            sortKey, Bytes(packing: folder.songs), folder.uri, parent, folder.modified, folder.digest,
            folder.packedPlaylists)
    }

    /// Removes the folder if nothing is in or below it, and then its parent likewise.
    func prune(_ uri: URI) throws {
        try database.run(
            """
            DELETE FROM folders WHERE path = ?1 AND length(songs) = 0 AND length(playlists) = 0
                AND NOT EXISTS (SELECT 1 FROM folders WHERE parent = ?1)
            """, uri)
        let wasRemoved = database.changedRowCount > 0
        if wasRemoved && !uri.isRoot { try prune(uri.parent) }
    }

    /// A folder without files has a digest of zero.
    func markAllStale() throws {
        try database.run(
            "UPDATE folders SET digest = ? WHERE digest NOT IN (0, ?)", Folder.staleDigest, Folder.cueSheetDigest)
    }

    func remakeSortKeys() throws {
        let folders = try database.rows("SELECT path, modified, digest, songs, playlists FROM folders") { Folder($0) }
        try database.run("DELETE FROM folders")
        for folder in folders { try save(folder) }
    }
}

extension Folder {
    /// The stored form of its playlists: a line for each, with its time, a slash and its name.
    fileprivate var packedPlaylists: Bytes { playlists.map { "\($0.modified)/\($0.name)" }.joined(by: "\n") }

    /// Reads the columns `path, modified, digest, songs, playlists`.
    fileprivate init(_ row: borrowing Row) {
        self.init(uri: row.uri(0), modified: row.integer(1))
        digest = row.integer(2)
        songs = row.unpacked(3)
        let packedPlaylists = row.bytes(4)
        guard !packedPlaylists.isEmpty else { return }
        playlists = packedPlaylists.pieces(between: "\n").compactMap { line in
            line.cut(at: "/").map { Playlist(name: $0.after, modified: $0.before.integer ?? 0) }
        }
    }
}
