import Model
import Platform
import Text

/// The 128 bytes of fixed fields that end many MP3 files.
struct ID3v1 {
    static let size: Int = 128
    private static let magic: Bytes = "TAG"
    private static let title: Range<Int> = 3..<33
    private static let artist: Range<Int> = 33..<63
    private static let album: Range<Int> = 63..<93
    private static let year: Range<Int> = 93..<97
    private static let comment: Range<Int> = 97..<127
    /// Version 1.1 takes the comment's last byte for the track, and puts a zero before it.
    private static let trackOffset: Int = 126
    private static let genreOffset: Int = 127
    /// Blues and Other, which taggers write for a genre that is not set or has no number.
    private static let defaultGenres: [Int] = [0, 12]

    private let bytes: Bytes
    private let decoder: TextDecoder

    init?(_ bytes: Bytes, text: TextDecoder) {
        guard bytes.count == Self.size, bytes.hasPrefix(Self.magic) else { return nil }
        self.bytes = bytes
        decoder = text
    }

    /// The other tags of its file, with what only this one has.
    func completing(_ others: Tags) -> Tags {
        let known = others.present
        var tags = Tags()
        // A field that is not needed is not decoded, so that the log does not speak of its encoding.
        func add(_ tag: Tag, from field: Range<Int>) { if !known.contains(tag: tag) { tags.add(tag, text(in: field)) } }
        add(.artist, from: Self.artist)
        add(.title, from: Self.title)
        add(.album, from: Self.album)
        let hasTrack = bytes[Self.trackOffset - 1] == 0 && bytes[Self.trackOffset] != 0
        if hasTrack { tags.add(.track, "\(bytes[Self.trackOffset])") }
        add(.date, from: Self.year)
        let number = Int(bytes[Self.genreOffset])
        let isMeant = others.isEmpty || !Self.defaultGenres.contains(number)
        if isMeant, let genre = ID3Genres.name(ofNumber: number) { tags.add(.genre, genre) }
        add(.comment, from: Self.comment)
        return others.completed(by: tags)
    }

    private func text(in field: Range<Int>) -> Bytes {
        decoder.decode(Bytes(bytes.array[field].prefix { $0 != 0 })).trimmed
    }
}
