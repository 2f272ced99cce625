import Platform
import Text

/// WAV, RF64, AIFF and DSDIFF: lists of chunks, each with a name and a size, and padded to an even length.
extension Container {
    enum ChunkStyle {
        case riff, aiff, dsdiff

        var sizeWidth: Int { self == .dsdiff ? 8 : 4 }
    }

    private static let textChunks: [Bytes: Bytes] = [
        "INAM": "title", "IART": "artist", "IPRD": "album", "ICRD": "date", "IGNR": "genre", "ICMT": "comment",
        "ITRK": "tracknumber", "IPRT": "tracknumber", "IMUS": "composer", "ICOP": "copyright", "ISFT": "encoder",
        "NAME": "title", "AUTH": "artist", "ANNO": "comment", "(c) ": "copyright", "DITI": "title", "DIAR": "artist",
    ]

    mutating func readChunks(_ style: ChunkStyle) throws {
        try readChunks(style, in: content.dropFirst(8 + style.sizeWidth), isNested: false)
    }

    private mutating func readChunks(_ style: ChunkStyle, in range: Range<Int>, isNested: Bool) throws {
        var (rest, largeDataSize) = (range, Int?.none)
        for _ in 0..<(isNested ? 100 : 1000) where rest.count >= 4 + style.sizeWidth {
            let header = try source.read(rest, limit: 4 + style.sizeWidth)
            let name = header.first(4)
            let stated =
                switch style {
                case .riff: header.littleEndian(at: 4, width: 4)
                case .aiff: header.bigEndian(at: 4, width: 4)
                case .dsdiff: header.bigEndian(at: 6, width: 6)
                }
            let size = name == "data" ? largeDataSize ?? stated : stated
            let body = rest.dropFirst(4 + style.sizeWidth).prefix(size)
            rest = rest.dropFirst(4 + style.sizeWidth + size + size & 1)
            switch name {
            case "data", "SSND", "DSD ", "DST ": audio = audio ?? body
            case "ds64": largeDataSize = try source.read(body, limit: 16).littleEndian(at: 8, width: 6)
            case "id3 ", "ID3 ":
                if id3.count < TagLimits.tagsPerEnd, let tag = try ID3v2(in: source, at: body.lowerBound) {
                    id3.append(tag)
                }
            case "LIST" where !isNested: try readChunks(style, in: body.dropFirst(4), isNested: true)
            case "DIIN" where !isNested: try readChunks(style, in: body, isNested: true)
            default:
                guard let key = Self.textChunks[name] else { continue }
                let text = try source.read(body.dropFirst(style == .dsdiff ? 4 : 0), limit: TagLimits.textBytes)
                let value = (text.cut(at: "\0")?.before ?? text).fromUnknownEncoding.trimmed
                if !items.contains(where: { $0 == (key, value) }) { items.append((key, value)) }
            }
        }
    }
}
