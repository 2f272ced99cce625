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

    /// What its album's and its artists' names say, which mostly is the same for a whole folder.
    private final class Names {
        static let sources: TagSet = TagSet(tags: [.album, .albumArtist, .artist, .albumID])

        let tags: Tags
        let title: Bytes
        let disc: Int?
        let name: Bytes
        let artist: Bytes
        let hasAlbumArtist: Bool
        let release: Bytes?
        let isOnCompilation: Bool

        init(_ tags: Tags) {
            self.tags = tags
            let album = tags[.album] ?? ""
            let discName = DiscName(album)
            title = discName.flatMap { $0.title.isEmpty ? nil : $0.title } ?? album
            disc = discName?.number
            name = key(of: title)
            let albumArtist = tags[.albumArtist].map(key)
            artist = withoutGuests(albumArtist ?? key(of: tags[.artist] ?? ""))
            hasAlbumArtist = albumArtist != nil
            release = tags[.albumID].map(key)
            isOnCompilation = tags.marks.contains(.compilation) || albumArtist.map(variousArtists.contains) == true
        }
    }

    let id: SongID
    let tags: Tags
    /// Nil without a track number.
    let position: Position?
    private let names: Names

    /// `discOfFolder` is what the name of its folder says. It shares what it can with the song that it comes after.
    init(id: SongID, tags: Tags, discOfFolder: Int?, after previous: AlbumSong? = nil) {
        self.id = id
        self.tags = tags
        let naming = tags.keeping(Names.sources)
        let names = previous.flatMap { $0.names.tags == naming ? $0.names : nil } ?? Names(naming)
        self.names = names
        position = tags[.track]?.leadingInteger.map { track in
            // Rippers often call every disc the first, so a name that says otherwise counts for more.
            let tagged = tags[.disc]?.leadingInteger ?? 1
            return Position(disc: tagged > 1 ? tagged : names.disc ?? discOfFolder ?? tagged, track: track)
        }
    }

    /// The album's name without any disc: `Live (Disc 2)` is a part of `Live`. Empty if it has no such tag.
    var title: Bytes { names.title }
    /// The key of `title`.
    var name: Bytes { names.name }
    /// The album artist, or else the artist, without guests.
    var artist: Bytes { names.artist }
    var hasAlbumArtist: Bool { names.hasAlbumArtist }
    /// The MusicBrainz album id.
    var release: Bytes? { names.release }
    /// Whether a flag or its album artist says so.
    var isOnCompilation: Bool { names.isOnCompilation }
    var year: Int? { tags[.date].flatMap(TagBound.year) }

    /// The artists and album artists of these songs.
    static func artists(of songs: [AlbumSong]) -> [Bytes] {
        songs.indices.filter { $0 == 0 || songs[$0].names !== songs[$0 - 1].names }.flatMap { songs[$0].tags.artists }
    }

    private static func key(of name: Bytes) -> Bytes { Folding.caseless.apply(to: name.trimmed) }

    private static func withoutGuests(_ artist: Bytes) -> Bytes {
        guestMarks.lazy.compactMap { artist.offset(of: $0) }.min().map { artist.first($0) } ?? artist
    }
}
