import Model
import Platform

/// A window on the artists, albums or songs that match a filter, in an order meant for people.
public struct BrowsePage: Sendable {
    /// What the page lists.
    public enum Kind: Equatable, Sendable {
        case songs, albums
        /// The values of a tag, such as the album artists or the genres.
        case names(Tag)
    }

    /// One name, album or song.
    public struct Item: Sendable {
        /// The first of its songs.
        public let song: SongID
        /// The name that is listed, or an album's artist. It is empty for a song.
        public var name: Bytes = ""
        public var artistID: ArtistID?
        /// Nil for a name or a song.
        public var album: (id: AlbumID, name: Bytes?)?
        /// The songs of a name or an album that match.
        public var count: SongCount = SongCount()

        public var reference: SongReference { .library(song) }
    }

    /// How many items there are without the window.
    public let total: Int
    public internal(set) var items: [Item]
}

extension BrowsePage.Item {
    init(album id: AlbumID, tags: Tags, song: SongID, count: SongCount) {
        self.init(song: song, name: tags[.albumArtist] ?? "", album: (id, tags[.album] ?? tags[.name]), count: count)
    }
}
