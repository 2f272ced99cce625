import Model
import Platform

/// The opening of the first audio stream in an Ogg file, with the pages taken off. Only page headers are read here.
struct OggStream {
    enum Kind {
        case vorbis, opus, flac

        init?(firstPacket packet: Bytes) {
            let marks: [(mark: Bytes, kind: Kind)] = [
                ("\u{1}vorbis", .vorbis), ("OpusHead", .opus), ("\u{7F}FLAC", .flac),
            ]
            guard let match = marks.first(where: { packet.hasPrefix($0.mark) }) else { return nil }
            self = match.kind
        }

        init?(firstPage page: Bytes) {
            guard page.hasPrefix(magic) else { return nil }
            self.init(firstPacket: page.part(from: pageHeaderSize + Int(page.byte(at: 26))))
        }
    }

    static let magic: Bytes = "OggS"
    private static let pageHeaderSize: Int = 27
    private static let pageLimit: Int = 1 << 15
    private static let hashedBytes: Int = 8 << 10
    /// The Ogg mapping puts this many bytes before FLAC's own header.
    private static let flacPrefix: Int = 9

    let kind: Kind
    /// The header packets and the first audio packets, end to end.
    let packets: ByteSource
    private let packetEnds: [Int]
    private let serial: Int

    init(in source: ByteSource, at start: Int) throws {
        var chosen: (kind: Kind, serial: Int)?
        var bodies: [(start: Int, range: Range<Int>)] = []
        var (offset, size, ends, goal) = (start, 0, [Int](), Int.max)
        for _ in 0..<Self.pageLimit where size < goal {
            let page = try source.read(at: offset, count: Self.pageHeaderSize + 255 + 8)
            guard page.hasPrefix(Self.magic) else { break }
            let lengths = page.part(from: Self.pageHeaderSize, count: Int(page.byte(at: 26))).map(Int.init)
            let (body, serial) = (offset + Self.pageHeaderSize + lengths.count, page.littleEndian(at: 14, width: 4))
            offset = body + lengths.reduce(0, +)
            chosen = chosen ?? Kind(firstPage: page).map { ($0, serial) }
            guard serial == chosen?.serial else { continue }
            bodies.append((size, body..<offset))
            // Header pages have a position of 0, or of -1 if no packet ends in them.
            let holdsAudio = page.byte(at: 13) < 0x80 && page.littleEndian(at: 6, width: 7) > 0
            if holdsAudio { goal = min(goal, size + Self.hashedBytes) }
            for length in lengths {
                size += length
                if length < 255, ends.count < 3 { ends.append(size) }
            }
        }
        guard let chosen else { throw MediaError.unsupported("an Ogg file without Vorbis, Opus or FLAC") }
        (kind, serial, packetEnds) = (chosen.kind, chosen.serial, ends)
        packets = try ByteSource(size: size) { [bodies] offset, count in
            var bytes = Bytes()
            for body in bodies where body.start + body.range.count > offset && body.start < offset + count {
                bytes += try source.read(body.range.dropFirst(max(0, offset - body.start)), limit: count - bytes.count)
            }
            return bytes
        }
    }

    func flac() throws -> FLACStream { try FLACStream(in: packets, at: Self.flacPrefix) }

    func comments() throws -> VorbisComments? {
        if kind == .flac { return try flac().comments }
        guard packetEnds.count >= 2 else { return nil }
        return VorbisComments(in: packets, range: (packetEnds[0]..<packetEnds[1]).dropFirst(kind == .opus ? 8 : 7))
    }

    /// Of packets and not of pages, which taggers renumber and cut anew.
    func audioHash(frameCount: Int?) throws -> Int {
        let start = kind == .flac ? try flac().audioStart : packetEnds.prefix(kind == .opus ? 2 : 3).last ?? 0
        var hash = StableHash(of: try packets.read(at: start, count: Self.hashedBytes))
        hash.add(serial)
        hash.add(frameCount ?? 0)
        return hash.value
    }

    /// The position that the stream's last page states.
    func lastPosition(in source: ByteSource) throws -> Int? {
        let tail = try source.read((0..<source.size).suffix(1 << 16), limit: 1 << 16)
        var (offset, last) = (0, Int?.none)
        while let page = tail.offset(of: Self.magic, from: offset) {
            offset = page + 1
            guard tail.littleEndian(at: page + 14, width: 4) == serial, tail.byte(at: page + 13) == 0 else { continue }
            last = tail.littleEndian(at: page + 6, width: 5)
        }
        return last
    }
}
