import Model
import Platform

/// The opening of the first audio stream in an Ogg file, with the pages taken off. Only page headers are read here.
struct OggStream {
    /// The codecs that can be played from Ogg.
    enum Kind: CaseIterable {
        case vorbis, opus, flac, speex

        static let longestMark: Int = 8

        init?(firstPage page: OggPage) {
            let packet = page.bodyOpening
            guard let kind = Self.allCases.first(where: { packet.hasPrefix($0.mark) }) else { return nil }
            self = kind
        }

        /// What the first packet starts with.
        private var mark: Bytes {
            switch self {
            case .vorbis: "\u{1}vorbis"
            case .opus: "OpusHead"
            case .flac: "\u{7F}FLAC"
            case .speex: "Speex   "
            }
        }
    }

    /// The body of one of the stream's pages.
    private struct Body {
        /// Where it starts among the packets.
        let start: Int
        /// Where it is in the file.
        let range: Range<Int>
    }

    /// How many pages are looked at for the opening.
    private static let pageLimit: Int = 1 << 15
    /// Enough of a page for its header and for the mark of its codec.
    static let pageOpeningSize: Int = OggPage.fixedHeaderSize + OggPage.segmentLimit + Kind.longestMark
    /// How much audio is hashed. Stored audio hashes depend on it.
    private static let hashedBytes: Int = 8 << 10
    /// The Ogg mapping puts this many bytes before FLAC's own header.
    private static let flacPrefixSize: Int = 9
    private static let vorbisHeaderPackets: Int = 3
    private static let opusHeaderPackets: Int = 2
    /// How much of a file's end is searched for its last page. No page is longer.
    private static let tailSize: Int = 1 << 16

    let kind: Kind
    /// The header packets and the first audio packets, end to end.
    let packets: ByteSource
    /// Where the first three packets end.
    private let packetEnds: [Int]
    private let serial: Int

    init(in source: ByteSource, at start: Int) throws {
        var chosen: (kind: Kind, serial: Int)?
        var bodies: [Body] = []
        var packetEnds: [Int] = []
        var pageStart = start
        var size = 0
        var wantedSize = Int.max
        for _ in 0..<Self.pageLimit {
            guard size < wantedSize, let page = OggPage(try source.read(at: pageStart, count: Self.pageOpeningSize))
            else { break }
            let lengths = page.segmentLengths
            let bodyStart = pageStart + OggPage.fixedHeaderSize + lengths.count
            pageStart = bodyStart + lengths.reduce(0, +)
            if chosen == nil, let kind = Kind(firstPage: page) { chosen = (kind, page.serial) }
            guard page.serial == chosen?.serial else { continue }

            bodies.append(Body(start: size, range: bodyStart..<pageStart))
            if page.holdsAudio { wantedSize = min(wantedSize, size + Self.hashedBytes) }
            for length in lengths {
                size += length
                let endsPacket = length < OggPage.segmentLimit
                if endsPacket, packetEnds.count < Self.vorbisHeaderPackets { packetEnds.append(size) }
            }
        }
        guard let chosen else { throw MediaError.unsupported("an Ogg file without Vorbis, Opus, FLAC or Speex") }
        kind = chosen.kind
        serial = chosen.serial
        self.packetEnds = packetEnds
        packets = try Self.join(bodies, of: source, size: size)
    }

    func flac() throws -> FLACStream { try FLACStream(in: packets, at: Self.flacPrefixSize) }

    /// The others have their comments in the second packet, after any mark.
    func comments() throws -> VorbisComments? {
        if kind == .flac { return try flac().comments }
        guard packetEnds.count >= 2 else { return nil }
        let mark = [.opus: "OpusTags", Kind.vorbis: "\u{3}vorbis"][kind] ?? ""
        return VorbisComments(in: packets, range: (packetEnds[0]..<packetEnds[1]).dropFirst(mark.utf8.count))
    }

    /// A hash of the first audio packets, and not of their pages, which taggers renumber and cut anew.
    func audioHash(frameCount: Int?) throws -> Int {
        var hash = StableHash(of: try packets.read(at: audioStart(), count: Self.hashedBytes))
        hash.add(serial)
        hash.add(frameCount ?? 0)
        return hash.value
    }

    /// The position that the stream's last page states, if that page ends the range.
    func lastPosition(in source: ByteSource, range: Range<Int>) throws -> Int? {
        let tail = try source.read(range.suffix(Self.tailSize), limit: Self.tailSize)
        var lastPosition: Int?
        var searchStart = 0
        while let offset = tail.offset(of: OggPage.magic, from: searchStart) {
            searchStart = offset + 1
            guard let page = OggPage(tail.part(from: offset, count: OggPage.fixedHeaderSize)) else { continue }
            lastPosition = page.serial == serial ? page.position ?? lastPosition : nil
        }
        return lastPosition
    }

    /// Where the audio starts among the packets.
    private func audioStart() throws -> Int {
        switch kind {
        case .vorbis: packetEnds.prefix(Self.vorbisHeaderPackets).last ?? 0
        case .opus, .speex: packetEnds.prefix(Self.opusHeaderPackets).last ?? 0
        case .flac: try flac().audioStart
        }
    }

    /// The bodies as one run of bytes, which is read from the file as it is asked for.
    private static func join(_ bodies: [Body], of source: ByteSource, size: Int) throws -> ByteSource {
        try ByteSource(size: size, text: source.text) { offset, count in
            var bytes = Bytes()
            for body in bodies {
                let isWanted = body.start + body.range.count > offset && body.start < offset + count
                guard isWanted else { continue }
                bytes += try source.read(body.range.dropFirst(max(0, offset - body.start)), limit: count - bytes.count)
            }
            return bytes
        }
    }
}
