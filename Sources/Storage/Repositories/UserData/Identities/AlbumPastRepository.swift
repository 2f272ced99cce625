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
        var pasts: [SongID: AlbumPast] = [:]
        /// Without an `heir`, each song of the run gets its own past.
        func read(_ run: ClosedRange<SongID>, for heir: SongID?) throws {
            try database.forEachRow(
                "SELECT song, album, is_latest FROM song_albums WHERE song BETWEEN ? AND ?", run.lowerBound,
                run.upperBound
            ) { row in
                let song = heir ?? row.songID(0)
                pasts[song, default: AlbumPast()].all.append(row.albumID(1))
                guard row.flag(2) else { return }
                pasts[song]?.latest.append(row.albumID(1))
                if heir == nil { pasts[song]?.own = row.albumID(1) }
            }
        }
        for run in songs.runs { try read(run, for: nil) }
        for song in try heirs.hasAny() ? songs : [] {
            for former in try heirs.withPredecessors([song]) where former != song {
                try read(former...former, for: song)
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
