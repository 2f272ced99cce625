import Model
import Platform
import Text

/// The 128 bytes of fixed fields that end many MP3 files.
struct ID3v1 {
    static let size: Int = 128
    private static let magic: Bytes = "TAG"

    private let bytes: Bytes

    init?(_ bytes: Bytes) {
        guard bytes.count == Self.size, bytes.hasPrefix(Self.magic) else { return nil }
        self.bytes = bytes
    }

    var tags: Tags {
        var tags = Tags([(.artist, field(at: 33)), (.title, field(at: 3)), (.album, field(at: 63))])
        // Version 1.1 takes the comment's last byte for the track.
        if bytes[125] == 0, bytes[126] != 0 { tags.add(.track, "\(bytes[126])") }
        tags.add(.date, field(at: 93, length: 4))
        if let genre = ID3Genres.name(ofNumber: Int(bytes[127])) { tags.add(.genre, genre) }
        tags.add(.comment, field(at: 97))
        return tags
    }

    private func field(at offset: Int, length: Int = 30) -> Bytes {
        Bytes(bytes.array[offset..<offset + length].prefix { $0 != 0 }).trimmed.fromUnknownEncoding
    }
}
