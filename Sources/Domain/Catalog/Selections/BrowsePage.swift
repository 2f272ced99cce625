import Model
import Platform

/// A window on the artists, albums or songs that match a filter, in an order meant for people.
public struct BrowsePage: Sendable {
    /// What the page lists.
    public enum Kind: Sendable { case artists, albums, songs }

    /// One artist, album or song.
    public struct Item: Sendable {
        /// The first of its songs.
        public let song: SongID
        /// The album artist. It is empty for a song.
        public var artist: Bytes = ""
        public var artistID: ArtistID?
        /// Nil for an artist or a song.
        public var album: (id: AlbumID, name: Bytes?)?
        /// The songs of an artist or an album that match.
        public var count: SongCount = SongCount()

        public var reference: SongReference { .library(song) }
    }

    /// How many items there are without the window.
    public let total: Int
    public internal(set) var items: [Item]
}
