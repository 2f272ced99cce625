import Model
import SQLite

/// The albums that a song has been on.
public struct AlbumPast: Sendable {
    public var all: [AlbumID] = []
    /// Those that it, and each song that it stands in for, was last on.
    public var latest: [AlbumID] = []
    /// The one that it was last on itself.
    public var own: AlbumID?

    public init() {}
}

/// The table `song_albums`, and the count of albums in `facts`.
public struct AlbumPastRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// The past of each of these songs that has one.
    public func pasts(of songs: [SongID]) throws -> [SongID: AlbumPast] {
        let heirs = HeirRepository(database)
        let hasHeirs = try heirs.hasAny()
        var pasts: [SongID: AlbumPast] = [:]
        for song in songs {
            for former in hasHeirs ? Array(try heirs.withPredecessors([song])) : [song] {
                try database.forEachRow("SELECT album, is_latest FROM song_albums WHERE song = ?", former) { row in
                    pasts[song, default: AlbumPast()].all.append(row.albumID(0))
                    guard row.flag(1) else { return }
                    pasts[song]?.latest.append(row.albumID(0))
                    if former == song { pasts[song]?.own = row.albumID(0) }
                }
            }
        }
        return pasts
    }

    public func highestID() throws -> AlbumID {
        AlbumID(Int32(clamping: try MetadataTable(database).value(.lastAlbum) ?? 0))
    }

    public func setHighestID(_ id: AlbumID) throws { try MetadataTable(database).set(.lastAlbum, to: Int(id.number)) }

    public func record(_ song: SongID, isOn album: AlbumID, hasPast: Bool) throws {
        if hasPast { try database.run("UPDATE song_albums SET is_latest = 0 WHERE song = ?", song) }
        try database.run("REPLACE INTO song_albums VALUES (?, ?, 1)", song, album)
    }
}
