import Model
import Platform

/// The metadata blocks that open a FLAC stream. Only STREAMINFO is read; of the others, the places are noted.
struct FLACStream {
    private enum BlockType: UInt8 {
        case streamInfo = 0
        case comments = 4
        case picture = 6
    }

    static let magic: Bytes = "fLaC"
    private static let streamInfoSize: Int = 34

    let format: AudioFormat
    /// Nil if the encoder could not go back to write it.
    let frameCount: Int?
    /// The MD5 of the samples, if the encoder wrote one.
    let checksum: Bytes?
    let audioStart: Int
    private(set) var comments: VorbisComments?
    private var pictures: [Range<Int>] = []

    init(in source: ByteSource, at start: Int) throws {
        let opening = try source.read(at: start, count: 8 + Self.streamInfoSize)
        guard opening.hasPrefix(Self.magic) else { throw MediaError.damaged("it has no FLAC header") }
        let info = opening.part(from: 8)
        guard info.count == Self.streamInfoSize, opening[4] & 0x7F == BlockType.streamInfo.rawValue else {
            throw MediaError.damaged("its FLAC header lacks the STREAMINFO block")
        }
        let fields = info.bigEndian(at: 10, width: 4)
        let (rate, channels, bits) = (fields >> 12, (fields >> 9 & 7) + 1, (fields >> 4 & 31) + 1)
        guard let format = AudioFormat(rate: rate, sample: SampleFormat(bits: bits), channels: channels) else {
            throw MediaError.unsupported("a sample rate of \(rate) Hz")
        }
        let (total, md5) = (info.bigEndian(at: 13, width: 5) & 0xF_FFFF_FFFF, info.part(from: 18))
        self.format = format
        frameCount = total == 0 ? nil : total
        checksum = md5.allSatisfy { $0 == 0 } ? nil : md5

        var offset = start + Self.magic.count
        for _ in 0..<TagLimits.itemsPerTag {
            let header = try source.read(at: offset, count: 4)
            let block = offset + 4..<offset + 4 + header.bigEndian(at: 1, width: 3)
            guard header.count == 4, block.upperBound <= source.size else { break }
            switch BlockType(rawValue: header[0] & 0x7F) {
            case .comments: comments = comments ?? VorbisComments(in: source, range: block)
            case .picture: pictures.append(block)
            case .streamInfo, nil: break
            }
            offset = block.upperBound
            if header[0] & 0x80 != 0 {
                audioStart = offset
                return
            }
        }
        throw MediaError.damaged("its FLAC metadata breaks off before the audio")
    }

    func offerPictures(in source: ByteSource, to choice: inout PictureChoice) throws {
        for block in pictures {
            try choice.consider { EmbeddedPicture(flacBlock: try source.read(block, limit: block.count)) }
        }
        try comments?.offerPictures(to: &choice)
    }
}
