import Codecs
import Model
import Platform
import Text

/// The order of songs within a folder: by album, disc, track and file name.
enum AlbumOrder {
    /// A song's place as its tags give it. What they lack is zero.
    private struct Position: Comparable {
        let disc: Int
        let track: Int

        init(of song: Song) {
            disc = song.tags[.disc]?.leadingInteger ?? 0
            track = song.tags[.track]?.leadingInteger ?? 0
        }

        static func < (left: Position, right: Position) -> Bool { (left.disc, left.track) < (right.disc, right.track) }
    }

    /// What decides where positions do not. The first three are collation keys.
    private typealias TieBreaker = (disc: Bytes, track: Bytes, stem: Bytes, fileName: Bytes)

    /// `numbering` gives a song's disc and track as its file spells them, such as `B2` on a record.
    /// It opens the file, so it is asked only about albums whose numbers leave the order open.
    static func sorted<Item>(_ items: [Item], song: (Item) -> Song, numbering: (Song) -> Numbering?) -> [Item] {
        let songs = items.map(song)
        return albums(among: songs).flatMap { key, members in
            let order = order(of: members.map { songs[$0] }, isAlbum: !key.isEmpty, numbering: numbering)
            return order.map { items[members[$0]] }
        }
    }

    /// The indices of each album's songs, in the order of the titles' collation keys.
    /// The songs without an album come first, and they alone have the empty key.
    private static func albums(among songs: [Song]) -> [(key: Bytes, value: [Int])] {
        let byTitle = Dictionary(grouping: songs.indices) { songs[$0].tags[.album] ?? "" }
        guard byTitle.count > 1 else { return Array(byTitle) }
        var byKey: [Bytes: [Int]] = [:]
        for (title, members) in byTitle {
            let key = title.isEmpty ? "" : Collation.key(for: title)
            byKey[key, default: []] += members
        }
        return byKey.sorted { $0.key < $1.key }
    }

    /// The indices of one album's songs, in order.
    private static func order(of songs: [Song], isAlbum: Bool, numbering: (Song) -> Numbering?) -> [Int] {
        let positions = songs.map(Position.init)
        let byPosition = songs.indices.sorted { positions[$0] < positions[$1] }
        let hasTies = zip(byPosition, byPosition.dropFirst()).contains { positions[$0] == positions[$1] }
        guard hasTies else { return byPosition }

        let tieBreakers = zip(songs, positions).map { song, position in
            tieBreaker(for: song, trackNumber: position.track, spelling: isAlbum ? numbering(song) : nil)
        }
        return songs.indices.sorted { tieBreakers[$0] < tieBreakers[$1] }
    }

    private static func tieBreaker(for song: Song, trackNumber: Int, spelling: Numbering?) -> TieBreaker {
        let name = song.uri.fileName
        let disc = song.tags[.disc] ?? spelling?.disc ?? disc(inName: name, track: trackNumber)
        let track = spelling?.track ?? song.tags[.track]
        return (sortKey(for: disc), sortKey(for: track), sortKey(for: name.withoutSuffix), name)
    }

    /// A collation key in which numbers count by their size, and a total such as that of `3/12` does not count.
    private static func sortKey(for text: Bytes?) -> Bytes {
        guard let text else { return "" }
        let withoutTotal = text.cut(at: "/")?.before ?? text
        return withoutTotal.isEmpty ? "" : Collation.key(for: withoutTotal.withPaddedNumbers)
    }

    /// The disc in a file name such as `207 Title` or `2-07 Title`, where the track is known to be 7.
    private static func disc(inName name: Bytes, track: Int) -> Bytes? {
        guard track > 0, let firstNumber = name.leadingInteger else { return nil }
        let endsInTrack = firstNumber > 100 && firstNumber % 100 == track
        if endsInTrack { return "\(firstNumber / 100)" }

        let rest = Bytes(name.array.drop { $0.isDigit })
        let hasSeparator = rest.hasPrefix("-") || rest.hasPrefix(".")
        let isFollowedByTrack = hasSeparator && rest.part(from: 1).leadingInteger == track
        return isFollowedByTrack ? "\(firstNumber)" : nil
    }
}
