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

    private let bytes: Bytes

    init?(_ bytes: Bytes) {
        guard bytes.count == Self.size, bytes.hasPrefix(Self.magic) else { return nil }
        self.bytes = bytes
    }

    var tags: Tags {
        var tags = Tags()
        tags.add(.artist, text(in: Self.artist))
        tags.add(.title, text(in: Self.title))
        tags.add(.album, text(in: Self.album))
        let hasTrack = bytes[Self.trackOffset - 1] == 0 && bytes[Self.trackOffset] != 0
        if hasTrack { tags.add(.track, "\(bytes[Self.trackOffset])") }
        tags.add(.date, text(in: Self.year))
        if let genre = ID3Genres.name(ofNumber: Int(bytes[Self.genreOffset])) { tags.add(.genre, genre) }
        tags.add(.comment, text(in: Self.comment))
        return tags
    }

    private func text(in field: Range<Int>) -> Bytes {
        Bytes(bytes.array[field].prefix { $0 != 0 }).trimmed.fromUnknownEncoding
    }
}
