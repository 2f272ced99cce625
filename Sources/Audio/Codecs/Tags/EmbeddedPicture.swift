import Model
import Platform

/// A picture in a file's tags.
struct EmbeddedPicture {
    /// The bytes by which a type of image is known.
    private struct Signature {
        let mark: Bytes
        let offset: Int
        let mimeType: Bytes
    }

    /// The kind of picture that is a front cover, in the numbering that ID3, FLAC and ASF share.
    static let frontCoverKind: Int = 3
    /// How much of a picture to read: one byte more than is allowed, so that a larger one is refused and not cut.
    static let readLimit: Int = Picture.sizeLimit + 1

    private static let signatures: [Signature] = [
        Signature(mark: Bytes([0xFF, 0xD8, 0xFF]), offset: 0, mimeType: "image/jpeg"),
        Signature(mark: "PNG\r\n", offset: 1, mimeType: "image/png"),
        Signature(mark: "GIF8", offset: 0, mimeType: "image/gif"),
        Signature(mark: "WEBP", offset: 8, mimeType: "image/webp"),
    ]
    /// The declared type which says that the data is only a picture's address.
    private static let linkType: Bytes = "-->"
    private static let typeLengthLimit: Int = 64

    let picture: Picture
    let isFrontCover: Bool

    /// Nil for an empty picture or a mere link to one. The data counts for more than the declared type.
    init?(data: Bytes, declaredType: Bytes = Bytes(), isFrontCover: Bool) {
        guard !data.isEmpty, data.count <= Picture.sizeLimit, declaredType != Self.linkType else { return nil }
        let detected = Self.signatures.first { data.matches($0.mark, at: $0.offset) }?.mimeType
        let declared = Self.isPlausible(declaredType) ? declaredType : nil
        picture = Picture(data: data, mimeType: detected ?? declared)
        self.isFrontCover = isFrontCover
    }

    /// From FLAC's PICTURE block, which Vorbis comments carry too. Its fields are the kind, the type, a description,
    /// the dimensions and the data. Each number has four bytes, and one gives the length before each text and the data.
    init?(flacBlock block: Bytes) {
        func field(withLengthAt offset: Int) -> Range<Int> {
            offset + 4..<offset + 4 + block.bigEndian(at: offset, width: 4)
        }
        let dimensionsSize = 16
        let kind = block.bigEndian(at: 0, width: 4)
        let type = field(withLengthAt: 4)
        let description = field(withLengthAt: type.upperBound)
        let data = field(withLengthAt: description.upperBound + dimensionsSize)
        guard data.upperBound <= block.count else { return nil }
        self.init(
            data: Bytes(block.array[data]), declaredType: Bytes(block.array[type]),
            isFrontCover: kind == Self.frontCoverKind)
    }

    private static func isPlausible(_ type: Bytes) -> Bool {
        let isVisibleASCII = type.allSatisfy { (UInt8(ascii: "!")...UInt8(ascii: "~")).contains($0) }
        return type.hasPrefix("image/") && type.count < typeLengthLimit && isVisibleASCII
    }
}
