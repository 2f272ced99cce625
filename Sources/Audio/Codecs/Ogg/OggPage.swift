import Platform

/// The header of an Ogg page. A page's body is a row of segments, which make up the packets of one stream.
struct OggPage {
    static let magic: Bytes = "OggS"
    /// The most segments in a page, and the most bytes in a segment. A shorter segment ends its packet.
    static let segmentLimit: Int = 255
    static let sizeLimit: Int = fixedHeaderSize + segmentLimit * (1 + segmentLimit)
    /// The size of a header without its list of segment lengths.
    static let fixedHeaderSize: Int = 27
    private static let flagsOffset: Int = 5
    private static let positionOffset: Int = 6
    private static let serialOffset: Int = 14
    private static let segmentCountOffset: Int = 26

    private let bytes: Bytes

    /// From the page's first bytes. Nil if no page starts there.
    init?(_ bytes: Bytes) {
        guard bytes.hasPrefix(Self.magic) else { return nil }
        self.bytes = bytes
    }

    /// The number of the stream that the page belongs to.
    var serial: Int { bytes.littleEndian(at: Self.serialOffset, width: 4) }
    var segmentLengths: [Int] { bytes.part(from: Self.fixedHeaderSize, count: segmentCount).map(Int.init) }
    /// The size of the whole page.
    var size: Int { Self.fixedHeaderSize + segmentCount + segmentLengths.reduce(0, +) }
    var startsStream: Bool { bytes.byte(at: Self.flagsOffset).hasBit(1) }
    /// As much of the body as was given.
    var bodyOpening: Bytes { bytes.part(from: Self.fixedHeaderSize + segmentCount) }

    /// Whether audio ends in this page. Header pages have a position of 0, or of -1 if no packet ends in them.
    var holdsAudio: Bool {
        let isNegative = topByteOfPosition.hasBit(7)
        return !isNegative && bytes.littleEndian(at: Self.positionOffset, width: 7) > 0
    }

    /// The frame that the audio reaches with this page, in at most 40 bits. Nil if the page states none.
    var position: Int? { topByteOfPosition == 0 ? bytes.littleEndian(at: Self.positionOffset, width: 5) : nil }

    private var segmentCount: Int { Int(bytes.byte(at: Self.segmentCountOffset)) }
    private var topByteOfPosition: UInt8 { bytes.byte(at: Self.positionOffset + 7) }
}
