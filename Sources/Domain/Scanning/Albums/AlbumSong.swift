import Model
import Platform
import Text

/// What tells which album a song is on. Names are kept as keys, in which case and spacing do not count.
final class AlbumSong {
    /// A place on an album.
    struct Position: Hashable, Comparable {
        let disc: Int
        let track: Int

        static func < (left: Position, right: Position) -> Bool { (left.disc, left.track) < (right.disc, right.track) }
    }

    /// The album artists that stand for many.
    private static let variousArtists: Set<Bytes> = ["various artists", "various", "va", "v.a."]
    /// What comes before the guests in a song's artist.
    private static let guestMarks: [Bytes] = [" feat.", " feat ", " featuring ", " ft.", " (feat"]

    let id: SongID
    let tags: Tags
    /// The album's name without any disc: `Live (Disc 2)` is a part of `Live`. Empty if it has no such tag.
    let title: Bytes
    /// The key of `title`.
    let name: Bytes
    /// The album artist, or else the artist, without guests.
    let artist: Bytes
    let hasAlbumArtist: Bool
    /// The MusicBrainz album id.
    let release: Bytes?
    /// Whether a flag or its album artist says so.
    let isOnCompilation: Bool
    /// Nil without a track number.
    let position: Position?

    /// `discOfFolder` is what the name of its folder says.
    init(id: SongID, tags: Tags, discOfFolder: Int?) {
        self.id = id
        self.tags = tags
        let album = tags[.album] ?? ""
        let discName = DiscName(album)
        title = discName.flatMap { $0.title.isEmpty ? nil : $0.title } ?? album
        name = Self.key(of: title)
        let albumArtist = tags[.albumArtist].map(Self.key)
        artist = Self.withoutGuests(albumArtist ?? Self.key(of: tags[.artist] ?? ""))
        hasAlbumArtist = albumArtist != nil
        release = tags[.albumID].map(Self.key)
        isOnCompilation = tags.marks.contains(.compilation) || albumArtist.map(Self.variousArtists.contains) == true
        position = tags[.track]?.leadingInteger.map { track in
            // Rippers often call every disc the first, so a name that says otherwise counts for more.
            let tagged = tags[.disc]?.leadingInteger ?? 1
            let disc = tagged > 1 ? tagged : discName?.number ?? discOfFolder ?? tagged
            return Position(disc: disc, track: track)
        }
    }

    var year: Int? { tags[.date].flatMap(TagBound.year) }

    private static func key(of name: Bytes) -> Bytes { Folding.caseless.apply(to: name.trimmed) }

    private static func withoutGuests(_ artist: Bytes) -> Bytes {
        guestMarks.lazy.compactMap { artist.offset(of: $0) }.min().map { artist.first($0) } ?? artist
    }
}
