import Catalog
import Model
import Platform
import Services
import Streaming

/// The fields of each kind of thing, written into the object that is open.
/// What OpenSubsonic has added is always there, if need be empty, but for dates and ratings.
extension Document {
    func describe(_ card: SongCard) {
        let song = card.song
        let tags = song.tags
        let form = OriginalForm(of: song)
        let item = LibraryItem.song(card.lastingID)
        let albumID = card.album.map { LibraryItem.album($0.id) }
        let genres = tags.values(.genre)
        id("id", item)
        id("parent", LibraryItem.folder(at: song.uri.parent))
        flag("isDir", false)
        text("title", tags[.title] ?? song.uri.fileName.withoutSuffix)
        text("album", card.album?.name ?? tags[.album])
        id("albumId", albumID)
        describe(credits: card.artists)
        integer("track", tags[.track]?.leadingInteger)
        integer("discNumber", tags[.disc]?.leadingInteger)
        integer("year", tags[.date].flatMap(TagBound.year))
        text("genre", genres.first)
        // An album's songs share an id, so that apps fetch their cover once. Loose songs may each have their own.
        id("coverArt", tags.present.contains(tag: .album) ? albumID ?? item : item)
        long("size", form.size)
        text("contentType", form.mediaType)
        text("suffix", form.suffix)
        integer("duration", song.duration?.roundedSeconds ?? 0)
        integer("bitRate", form.bitrate)
        integer("samplingRate", song.format?.rate ?? 0)
        integer("channelCount", song.format?.channels ?? 0)
        text("path", song.uri.bytes)
        word("type", "music")
        word("mediaType", "song")
        text("musicBrainzId", tags[.trackID] ?? Bytes())
        date("created", song.added)
        long("bookmarkPosition", card.bookmark?.milliseconds)
        describe(card.marks, withPlays: true)
        describe(artists: card.artists, genres: genres)
    }

    func describe(_ album: AlbumCard) {
        text("sortName", album.sortName ?? "")
        describeShared(of: album)
    }

    /// For apps that take an album for a folder.
    func describeAsFolder(_ album: AlbumCard) {
        id("parent", album.artists.first?.id.map(LibraryItem.artist))
        flag("isDir", true)
        text("title", album.name)
        text("album", album.name)
        describeShared(of: album)
    }

    func describe(_ artist: ArtistCard) {
        let item = LibraryItem.artist(artist.id)
        id("id", item)
        text("name", artist.name)
        text("sortName", artist.sortName ?? "")
        id("coverArt", item)
        integer("albumCount", artist.albumCount)
        describe(artist.marks)
    }

    func describe(_ folder: FolderCard) {
        let item = LibraryItem.folder(at: folder.uri)
        id("id", item)
        id("parent", LibraryItem.folder(at: folder.uri.parent))
        flag("isDir", true)
        text("title", folder.uri.isRoot ? FolderMethods.rootName : folder.uri.fileName)
        id("coverArt", item)
        describe(folder.marks)
    }

    /// Apps let a user edit only their own playlists, so a stored one is the asker's.
    func describe(_ playlist: PlaylistCard, for userName: Bytes) {
        let item = ItemID.playlist(playlist.id)
        id("id", item)
        text("name", playlist.name)
        text("comment", playlist.comment)
        text("owner", playlist.isSmart ? Bytes(Product.name) : userName)
        flag("public", true)
        flag("readonly", playlist.isSmart)
        integer("songCount", playlist.songs.count)
        integer("duration", min(playlist.duration.roundedSeconds, Int(Int32.max)))
        date("created", playlist.created)
        date("changed", playlist.modified)
        if !playlist.songs.isEmpty { id("coverArt", item) }
    }

    func describe(_ marks: UserMarks, withPlays: Bool = false) {
        date("starred", marks.starred)
        integer("userRating", marks.stars)
        guard withPlays else { return }
        long("playCount", marks.playCount)
        date("played", marks.lastPlayed)
    }

    private func describeShared(of album: AlbumCard) {
        let item = LibraryItem.album(album.id)
        id("id", item)
        text("name", album.name)
        describe(credits: album.artists)
        id("coverArt", item)
        integer("songCount", album.count.songs)
        integer("duration", min(album.count.duration.roundedSeconds, Int(Int32.max)))
        date("created", album.added)
        integer("year", album.year)
        text("genre", album.genres.first)
        describe(album.marks, withPlays: true)
        describe(artists: album.artists, genres: album.genres)
    }

    private func describe(credits: [Credit]) {
        text("artist", credits.count == 1 ? credits[0].name : credits.map(\.name).joined(by: ", "))
        id("artistId", credits.first?.id.map(LibraryItem.artist))
    }

    private func describe(artists: [Credit], genres: [Bytes]) {
        list("artists", artists.lazy.filter { $0.id != nil }) { artist in
            id("id", artist.id.map(LibraryItem.artist))
            text("name", artist.name)
        }
        list("genres", genres) { text("name", $0) }
    }
}
