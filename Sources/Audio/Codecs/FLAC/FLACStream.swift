import Model
import Platform

/// The metadata blocks that open a FLAC stream. Only STREAMINFO is read; of the others, the places are noted.
struct FLACStream {
    /// The kinds of block that are of use here.
    private enum BlockType: UInt8 {
        case streamInfo = 0
        case comments = 4
        case cueSheet = 5
        case picture = 6

        /// The top bit of a block header's first byte marks the last block, and the others are its type.
        init?(firstByte: UInt8) { self.init(rawValue: firstByte & 0x7F) }
    }

    static let magic: Bytes = "fLaC"
    /// A block's header is that first byte and three bytes of size.
    private static let blockHeaderSize: Int = 4
    private static let streamInfoSize: Int = 34

    let format: AudioFormat
    /// Nil if the encoder could not go back to write it.
    let frameCount: Int?
    /// The MD5 of the samples, if the encoder wrote one.
    let checksum: Bytes?
    private(set) var audioStart: Int = 0
    private(set) var comments: VorbisComments?
    private var pictures: [Range<Int>] = []
    private var cueSheetBlock: Range<Int>?

    init(in source: ByteSource, at start: Int) throws {
        let info = try Self.streamInfo(in: source, at: start)
        let formatFields = info.bigEndian(at: 10, width: 4)
        let rate = formatFields.bits(12...31)
        let channels = formatFields.bits(9...11) + 1
        let bits = formatFields.bits(4...8) + 1
        let statedFrames = info.bigEndian(at: 13, width: 5).bits(0...35)
        let md5 = info.part(from: 18)
        guard let format = AudioFormat(rate: rate, sample: SampleFormat(bits: bits), channels: channels) else {
            throw MediaError.unsupported("a sample rate of \(rate) Hz")
        }
        self.format = format
        frameCount = statedFrames == 0 ? nil : statedFrames
        checksum = md5.allSatisfy { $0 == 0 } ? nil : md5
        try noteBlocks(in: source, from: start + Self.magic.count)
    }

    func offerPictures(in source: ByteSource, to choice: inout PictureChoice) throws {
        for block in pictures {
            try choice.consider { EmbeddedPicture(flacBlock: try source.read(block, limit: block.count)) }
        }
        try comments?.offerPictures(to: &choice)
    }

    /// The CUESHEET block as the text of a cue sheet.
    func cueSheet(in source: ByteSource) throws -> Bytes? {
        try cueSheetBlock.map {
            FLACCueSheet.text(of: try source.read($0, limit: TagLimits.cueSheetBytes), rate: format.rate)
        }
    }

    /// The content of the STREAMINFO block, which must come first.
    private static func streamInfo(in source: ByteSource, at start: Int) throws -> Bytes {
        let infoOffset = magic.count + blockHeaderSize
        let opening = try source.read(at: start, count: infoOffset + streamInfoSize)
        guard opening.hasPrefix(magic) else { throw MediaError.damaged("it has no FLAC header") }
        let info = opening.part(from: infoOffset)
        guard info.count == streamInfoSize, BlockType(firstByte: opening[magic.count]) == .streamInfo else {
            throw MediaError.damaged("its FLAC header lacks the STREAMINFO block")
        }
        return info
    }

    /// Walks the blocks up to the audio.
    private mutating func noteBlocks(in source: ByteSource, from start: Int) throws {
        var offset = start
        for _ in 0..<TagLimits.itemsPerTag {
            let header = try source.read(at: offset, count: Self.blockHeaderSize)
            let blockStart = offset + Self.blockHeaderSize
            let block = blockStart..<blockStart + header.bigEndian(at: 1, width: 3)
            guard header.count == Self.blockHeaderSize, block.upperBound <= source.size else { break }
            switch BlockType(firstByte: header[0]) {
            case .comments: comments = comments ?? VorbisComments(in: source, range: block)
            case .picture: pictures.append(block)
            case .cueSheet: cueSheetBlock = block
            case .streamInfo, nil: break
            }
            offset = block.upperBound
            let isLastBlock = header[0].hasBit(7)
            if isLastBlock {
                audioStart = offset
                return
            }
        }
        throw MediaError.damaged("its FLAC metadata breaks off before the audio")
    }
}
