import Model
import Platform
import SQLite

/// The tables `albums`, `album_songs` and `ungrouped`.
public struct AlbumRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func album(_ id: AlbumID) throws -> IndexedAlbum? {
        let songs = try songs(of: id)
        return try database.firstRow("SELECT kin, tags FROM albums WHERE id = ?", id) {
            IndexedAlbum(id: id, kin: $0.optionalInteger(0), tags: Tags(packed: $0.bytes(1)), songs: songs)
        }
    }

    /// In the order of discs and tracks. Of more than `limit`, it gives any.
    public func songs(of album: AlbumID, limit: Int = .max) throws -> [SongID] {
        let slots = try database.rows("SELECT song, place FROM album_songs WHERE album = ? LIMIT ?", album, limit) {
            (song: $0.songID(0), place: $0.integer(1))
        }
        return slots.sorted { $0.place < $1.place }.map(\.song)
    }

    public func album(of song: SongID) throws -> AlbumID? {
        try database.firstRow("SELECT album FROM album_songs WHERE song = ?", song) { $0.albumID(0) }
    }

    /// The albums that any of these songs is on, some of them several times.
    public func albums(of songs: [SongID]) throws -> [AlbumID] {
        try songs.runs.flatMap { run in
            try database.rows(
                "SELECT album FROM album_songs WHERE song BETWEEN ? AND ?", run.lowerBound, run.upperBound
            ) {
                $0.albumID(0)
            }
        }
    }

    public func albums(ofKin kin: Int) throws -> [AlbumID] {
        try database.rows("SELECT id FROM albums WHERE kin = ?", kin) { $0.albumID(0) }
    }

    public func highestID() throws -> AlbumID {
        try database.firstRow("SELECT max(id) FROM albums") { $0.albumID(0) } ?? .unknown
    }

    public func map() throws -> AlbumMap {
        var map = AlbumMap()
        try database.forEachRow("SELECT song, album, place FROM album_songs") {
            map.put($0.songID(0), in: AlbumMap.Slot(album: $0.albumID(1), place: $0.int32(2)))
        }
        return map
    }

    /// Visits each album's tags, in the order of the ids.
    public func forEachAlbum(_ visit: (AlbumID, Tags) -> Void) throws {
        try database.forEachRow("SELECT id, tags FROM albums") { visit($0.albumID(0), Tags(packed: $0.bytes(1))) }
    }

    /// Up to `limit` of the folders whose albums are out of date, and the albums that their changed songs had.
    public func ungrouped(limit: Int) throws -> (folders: [URI], albums: [AlbumID]) {
        let folders = try database.rows("SELECT DISTINCT folder FROM ungrouped LIMIT ?", limit) { $0.uri(0) }
        let albums = try database.rows("SELECT album FROM ungrouped WHERE folder <= ? AND album > 0", folders.last) {
            $0.albumID(0)
        }
        return (folders, albums)
    }

    /// A song that has changed is in both lists. It keeps its album until its folder is grouped again.
    public func noteUngrouped(removed: [IndexedSong], added: [IndexedSong]) throws {
        let remaining = removed.isEmpty ? [] : Set(added.map(\.id))
        for old in removed {
            try noteUngrouped(old.song.fileURI.parent, album: album(of: old.id) ?? .unknown)
            if !remaining.contains(old.id) { try database.run("DELETE FROM album_songs WHERE song = ?", old.id) }
        }
        for folder in Set(added.lazy.map { $0.song.fileURI.parent }) { try noteUngrouped(folder, album: .unknown) }
    }

    func apply(_ changes: AlbumChanges) throws {
        for folder in changes.grouped { try database.run("DELETE FROM ungrouped WHERE folder = ?", folder) }
        for id in changes.removed {
            try database.run("DELETE FROM albums WHERE id = ?", id)
            try database.run("DELETE FROM album_songs WHERE album = ?", id)
        }
        for album in changes.added {
            try database.run("REPLACE INTO albums VALUES (?, ?, ?)", album.id, album.kin, album.tags.packed)
            for (place, song) in album.songs.enumerated() {
                try database.run("REPLACE INTO album_songs VALUES (?, ?, ?)", song, album.id, place)
            }
        }
    }

    private func noteUngrouped(_ folder: URI, album: AlbumID) throws {
        try database.run("INSERT OR IGNORE INTO ungrouped VALUES (?, ?)", folder, album)
    }
}
