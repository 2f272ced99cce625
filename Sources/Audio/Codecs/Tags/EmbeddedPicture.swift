import Model
import Platform

struct EmbeddedPicture {
    /// In the numbering that ID3 and FLAC share.
    static let frontCoverKind: Int = 3

    private static let signatures: [(offset: Int, bytes: Bytes, mimeType: Bytes)] = [
        (0, Bytes([0xFF, 0xD8, 0xFF]), "image/jpeg"), (1, "PNG\r\n", "image/png"), (0, "GIF8", "image/gif"),
        (8, "WEBP", "image/webp"),
    ]

    let picture: Picture
    let isFrontCover: Bool

    /// Nil for an empty picture or a mere link to one. The data counts for more than the declared type.
    init?(data: Bytes, declaredType: Bytes, isFrontCover: Bool) {
        guard !data.isEmpty, data.count <= Picture.sizeLimit, declaredType != "-->" else { return nil }
        let isPlausible =
            declaredType.hasPrefix("image/") && declaredType.count < 64
            && declaredType.allSatisfy { (0x21..<0x7F).contains($0) }
        let detected = Self.signatures.first { data.matches($0.bytes, at: $0.offset) }?.mimeType
        picture = Picture(data: data, mimeType: detected ?? (isPlausible ? declaredType : nil))
        self.isFrontCover = isFrontCover
    }

    /// From FLAC's PICTURE block, which Vorbis comments carry too.
    init?(flacBlock block: Bytes) {
        let typeLength = block.bigEndian(at: 4, width: 4)
        let dimensions = 12 + typeLength + block.bigEndian(at: 8 + typeLength, width: 4)
        let length = block.bigEndian(at: dimensions + 16, width: 4)
        guard dimensions + 20 + length <= block.count else { return nil }
        self.init(
            data: block.part(from: dimensions + 20, count: length),
            declaredType: block.part(from: 8, count: typeLength),
            isFrontCover: block.bigEndian(at: 0, width: 4) == Self.frontCoverKind)
    }
}

/// Keeps the first front cover that it is offered, or else the first picture.
struct PictureChoice {
    private var best: EmbeddedPicture?

    var picture: Picture? { best?.picture }

    /// Once there is a front cover, no further candidate is loaded.
    mutating func consider(_ load: () throws -> EmbeddedPicture?) rethrows {
        guard best?.isFrontCover != true, let candidate = try load() else { return }
        if best == nil || candidate.isFrontCover { best = candidate }
    }
}
