import Platform
import Text

/// WAV, RF64, AIFF and DSDIFF: lists of chunks, each with a name and a size, and padded to an even length.
extension TagLocator {
    /// How a container writes its chunks.
    enum ChunkStyle {
        case riff, aiff, dsdiff

        fileprivate var headerSize: Int { self == .dsdiff ? 12 : 8 }
        /// The size of the count that DSDIFF puts before a text.
        fileprivate var textPrefixSize: Int { self == .dsdiff ? 4 : 0 }

        /// The size that a chunk's header states. Of DSDIFF's eight bytes, the lower six are read.
        fileprivate func bodySize(in header: Bytes) -> Int {
            switch self {
            case .riff: header.littleEndian(at: 4, width: 4)
            case .aiff: header.bigEndian(at: 4, width: 4)
            case .dsdiff: header.bigEndian(at: 6, width: 6)
            }
        }
    }

    /// The size of a chunk's name, and of the type that the outermost chunk and a `LIST` start with.
    private static let chunkNameSize: Int = 4
    private static let chunkLimit: Int = 1000
    private static let nestedChunkLimit: Int = 100

    private static let keysByChunkName: [Bytes: Bytes] = [
        "INAM": "title", "IART": "artist", "IPRD": "album", "ICRD": "date", "IGNR": "genre", "ICMT": "comment",
        "ITRK": "tracknumber", "IPRT": "tracknumber", "IMUS": "composer", "ICOP": "copyright", "ISFT": "encoder",
        "NAME": "title", "AUTH": "artist", "ANNO": "comment", "(c) ": "copyright", "DITI": "title", "DIAR": "artist",
    ]

    mutating func readChunks(_ style: ChunkStyle) throws {
        try readChunks(style, in: content.dropFirst(style.headerSize + Self.chunkNameSize), isNested: false)
        prefersID3 = true
    }

    /// An encoder that wrote to a pipe has left zeros for the sizes of the file and its sound, which FFmpeg refuses.
    mutating func fillInAIFFSizes() throws {
        guard let sound = try source.read(content, limit: TagLimits.textBytes).offset(of: "SSND\0\0\0\0") else {
            return
        }
        let patches = [content, content.dropFirst(sound)].map { chunk in
            let size = UInt32(clamping: chunk.count - ChunkStyle.aiff.headerSize)
            return (chunk.lowerBound + Self.chunkNameSize, Bytes(packing: [size.bigEndian]))
        }
        source = try source.replacing(Dictionary(patches) { $1 })
    }

    private mutating func readChunks(_ style: ChunkStyle, in range: Range<Int>, isNested: Bool) throws {
        var rest = range
        // RF64 states the size of its audio in a chunk of its own, since it may not fit in a header.
        var largeDataSize: Int?
        for _ in 0..<(isNested ? Self.nestedChunkLimit : Self.chunkLimit) {
            guard rest.count >= style.headerSize else { return }
            let header = try source.read(rest, limit: style.headerSize)
            let name = header.first(Self.chunkNameSize)
            var size = style.bodySize(in: header)
            if name == "data", let largeDataSize { size = largeDataSize }
            let padding = size % 2
            let body = rest.dropFirst(style.headerSize).prefix(size)
            rest = rest.dropFirst(style.headerSize + size + padding)
            switch name {
            case "data", "SSND", "DSD ", "DST ": audio = audio ?? body
            case "ds64": largeDataSize = try source.read(body, limit: 16).littleEndian(at: 8, width: 6)
            case "id3 ", "ID3 ": try addID3(at: body.lowerBound)
            case "LIST" where !isNested: try readChunks(style, in: body.dropFirst(Self.chunkNameSize), isNested: true)
            case "DIIN" where !isNested: try readChunks(style, in: body, isNested: true)
            default: try addText(ofChunkNamed: name, in: body.dropFirst(style.textPrefixSize))
            }
        }
    }

    private mutating func addID3(at start: Int) throws {
        guard id3.count < TagLimits.tagsPerEnd, let tag = try ID3v2(in: source, at: start) else { return }
        id3.append(tag)
    }

    private mutating func addText(ofChunkNamed name: Bytes, in range: Range<Int>) throws {
        guard let key = Self.keysByChunkName[name] else { return }
        let text = try source.read(range, limit: TagLimits.textBytes)
        let item = Comment(key: key, value: source.text.decode(text.cut(at: "\0")?.before ?? text).trimmed)
        if !items.contains(item) { items.append(item) }
    }
}
