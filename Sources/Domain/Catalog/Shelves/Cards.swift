import Model
import Platform

/// What people have made of a song, an album, an artist or a folder. Its times are in seconds since 1970.
public struct UserMarks: Sendable {
    public var starred: Int?
    /// From 1 to 5.
    public var stars: Int?
    /// Only songs and albums have these two.
    public var playCount: Int = 0
    public var lastPlayed: Int?
}

/// An artist, as a song or an album names it.
public struct Credit: Sendable {
    /// Nil for the moment in which a scan has yet to give it one.
    public let id: ArtistID?
    public let name: Bytes
}

/// All that an app shows of a song.
public struct SongCard: Sendable {
    /// It stays the same when a copy or a new rip takes the song's place.
    public let lastingID: SongID
    public let song: Song
    public let album: (id: AlbumID, name: Bytes)?
    /// There is at least one.
    public let artists: [Credit]
    public let marks: UserMarks
    public let bookmark: TimeSpan?
}

/// All that an app shows of an album.
public struct AlbumCard: Sendable {
    public let id: AlbumID
    public let name: Bytes
    public let sortName: Bytes?
    /// There is at least one.
    public let artists: [Credit]
    public let count: SongCount
    /// When the latest of its songs was added, in seconds since 1970.
    public let added: Int
    public let year: Int?
    public let genres: [Bytes]
    public let marks: UserMarks
}

/// All that an app shows of an artist.
public struct ArtistCard: Sendable {
    public let id: ArtistID
    public let name: Bytes
    public let sortName: Bytes?
    public let albumCount: Int
    public let marks: UserMarks
}

/// All that an app shows of a folder.
public struct FolderCard: Sendable {
    public let uri: URI
    public let marks: UserMarks
}

/// A genre, and how much of it there is.
public struct GenreCard: Sendable {
    public let name: Bytes
    public internal(set) var songCount: Int = 0
    public internal(set) var albumCount: Int = 0
}
