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
        let id = LibraryItem.song(card.lastingID).id
        let albumID = card.album.map { LibraryItem.album($0.id).id }
        let genres = tags.values(.genre)
        text("id", id)
        text("parent", LibraryItem.folder(at: song.uri.parent).id)
        flag("isDir", false)
        text("title", tags[.title] ?? song.uri.fileName.withoutSuffix)
        text("album", card.album?.name ?? tags[.album])
        text("albumId", albumID)
        describe(credits: card.artists)
        integer("track", tags[.track]?.leadingInteger)
        integer("discNumber", tags[.disc]?.leadingInteger)
        integer("year", tags[.date].flatMap(TagBound.year))
        text("genre", genres.first)
        // An album's songs share an id, so that apps fetch their cover once. Loose songs may each have their own.
        text("coverArt", tags.present.contains(tag: .album) ? albumID ?? id : id)
        long("size", form.size)
        text("contentType", form.mediaType)
        text("suffix", form.suffix)
        integer("duration", song.duration?.roundedSeconds ?? 0)
        integer("bitRate", form.bitrate)
        integer("samplingRate", song.format?.rate ?? 0)
        integer("channelCount", song.format?.channels ?? 0)
        text("path", song.uri.bytes)
        text("type", "music")
        text("mediaType", "song")
        text("musicBrainzId", tags[.trackID] ?? "")
        date("created", song.added)
        long("bookmarkPosition", card.bookmark?.milliseconds)
        describe(card.marks, withPlays: true)
        describe(artists: card.artists, genres: genres)
    }

    func describe(_ album: AlbumCard) {
        text("name", album.name)
        text("sortName", album.sortName ?? "")
        describeShared(of: album)
    }

    /// For apps that take an album for a folder.
    func describeAsFolder(_ album: AlbumCard) {
        text("parent", album.artists.first?.id.map { LibraryItem.artist($0).id })
        flag("isDir", true)
        text("title", album.name)
        text("album", album.name)
        describeShared(of: album)
    }

    func describe(_ artist: ArtistCard) {
        let id = LibraryItem.artist(artist.id).id
        text("id", id)
        text("name", artist.name)
        text("sortName", artist.sortName ?? "")
        text("coverArt", id)
        integer("albumCount", artist.albumCount)
        describe(artist.marks)
    }

    func describe(_ folder: FolderCard) {
        let id = LibraryItem.folder(at: folder.uri).id
        text("id", id)
        text("parent", LibraryItem.folder(at: folder.uri.parent).id)
        flag("isDir", true)
        text("title", folder.uri.fileName)
        text("coverArt", id)
        describe(folder.marks)
    }

    /// Apps let a user edit only their own playlists, so a stored one is the asker's.
    func describe(_ playlist: PlaylistCard, for userName: Bytes) {
        let id = ItemID.playlist(playlist.id).text
        text("id", id)
        text("name", playlist.name)
        text("comment", playlist.comment)
        text("owner", playlist.isSmart ? Bytes(Product.name) : userName)
        flag("public", true)
        flag("readonly", playlist.isSmart)
        integer("songCount", playlist.songs.count)
        integer("duration", min(playlist.duration.roundedSeconds, Int(Int32.max)))
        date("created", playlist.created)
        date("changed", playlist.modified)
        text("coverArt", playlist.songs.isEmpty ? nil : id)
    }

    func describe(_ marks: UserMarks, withPlays: Bool = false) {
        date("starred", marks.starred)
        integer("userRating", marks.stars)
        guard withPlays else { return }
        long("playCount", marks.playCount)
        date("played", marks.lastPlayed)
    }

    private func describeShared(of album: AlbumCard) {
        let id = LibraryItem.album(album.id).id
        text("id", id)
        describe(credits: album.artists)
        text("coverArt", id)
        integer("songCount", album.count.songs)
        integer("duration", min(album.count.duration.roundedSeconds, Int(Int32.max)))
        date("created", album.added)
        integer("year", album.year)
        text("genre", album.genres.first)
        describe(album.marks, withPlays: true)
        describe(artists: album.artists, genres: album.genres)
    }

    private func describe(credits: [Credit]) {
        let names = credits.count == 1 ? credits[0].name : credits.map(\.name).joined(by: ", ")
        text("artist", names)
        text("displayArtist", names)
        text("artistId", credits.first?.id.map { LibraryItem.artist($0).id })
    }

    private func describe(artists: [Credit], genres: [Bytes]) {
        list("artists", artists.lazy.filter { $0.id != nil }) { artist in
            text("id", artist.id.map { LibraryItem.artist($0).id })
            text("name", artist.name)
        }
        list("genres", genres) { text("name", $0) }
    }
}
