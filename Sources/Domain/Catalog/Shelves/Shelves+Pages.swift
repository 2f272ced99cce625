import Model
import Platform

/// Albums and artists that were found by their ids, in the form in which MPD clients page through them.
extension Shelves {
    public func page(ofAlbums ids: [AlbumID], window: Range<Int>) throws -> BrowsePage {
        let items = try ids.within(window).map(album).map { album in
            BrowsePage.Item(album: album.id, tags: album.tags, song: SongID(album.songs[0]), count: album.count)
        }
        return BrowsePage(total: ids.count, items: items)
    }

    /// An artist counts with the whole of its albums.
    public func page(ofArtists ids: [ArtistID], window: Range<Int>) throws -> BrowsePage {
        let named = ids.filter { $0 != .unknown }
        let items = try named.within(window).map { id in
            let songs = try songs(of: .artist(id))
            return BrowsePage.Item(song: songs[0], name: try artist(id).name, artistID: id, count: try count(songs))
        }
        return BrowsePage(total: named.count, items: items)
    }
}
