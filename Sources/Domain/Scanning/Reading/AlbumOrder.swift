import Codecs
import Model
import Platform
import Text

/// The order of songs within a folder: by album, disc, track and file name.
enum AlbumOrder {
    /// `numbering` opens a song's file, so it is asked only about albums whose numbers leave the order open.
    static func sorted<Item>(_ items: [Item], song: (Item) -> Song, numbering: (Song) -> Numbering?) -> [Item] {
        let songs = items.map(song)
        let albums = Dictionary(grouping: songs.indices) { songs[$0].tags[.album] ?? "" }
        var byKey: [Bytes: [Int]] = [:]
        for (name, members) in albums { byKey[name.isEmpty ? "" : Collation.key(for: name), default: []] += members }
        return byKey.sorted { $0.key < $1.key }.flatMap { key, members in
            order(of: members.map { songs[$0] }, isAlbum: !key.isEmpty, numbering: numbering).map { items[members[$0]] }
        }
    }

    private static func order(of songs: [Song], isAlbum: Bool, numbering: (Song) -> Numbering?) -> [Int] {
        let numbers = songs.map { ($0.tags[.disc]?.leadingInteger ?? 0, $0.tags[.track]?.leadingInteger ?? 0) }
        let byNumber = songs.indices.sorted { numbers[$0] < numbers[$1] }
        guard zip(byNumber, byNumber.dropFirst()).contains(where: { numbers[$0] == numbers[$1] }) else {
            return byNumber
        }
        let keys = zip(songs, numbers).map { song, number in
            let (name, spelt) = (song.uri.fileName, isAlbum ? numbering(song) : nil)
            let disc = song.tags[.disc] ?? spelt?.disc ?? disc(inName: name, track: number.1)
            return (key(disc), key(spelt?.track ?? song.tags[.track]), key(name.withoutSuffix), name)
        }
        return songs.indices.sorted { keys[$0] < keys[$1] }
    }

    private static func key(_ text: Bytes?) -> Bytes {
        guard let text = text.map({ $0.cut(at: "/")?.before ?? $0 }), !text.isEmpty else { return "" }
        return Collation.key(for: text.withPaddedNumbers)
    }

    /// Of a name such as `2-07 Title` or `207 Title`, where the track is 7.
    private static func disc(inName name: Bytes, track: Int) -> Bytes? {
        guard track > 0, let first = name.leadingInteger else { return nil }
        if first > 100, first % 100 == track { return "\(first / 100)" }
        let rest = Bytes(name.array.drop { $0.isDigit })
        return (rest.hasPrefix("-") || rest.hasPrefix(".")) && rest.part(from: 1).leadingInteger == track
            ? "\(first)" : nil
    }
}
