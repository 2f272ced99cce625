import Model
import Platform

/// Finds the MPEG audio in a file, and its length.
struct MPEGStream {
    /// A packet's header, and its place in the file.
    private struct Packet {
        let header: MPEGHeader
        let start: Int
        let length: Int

        var end: Int { start + length }
    }

    /// How much junk may precede the audio.
    private static let searchLimit: Int = 1 << 20
    private static let searchStep: Int = 256
    /// How many packets in a row count as audio. Any data has a header's pattern here and there.
    private static let convincingRun: Int = 3
    /// How many packets in a row must agree for the bitrate to look constant.
    private static let constantRun: Int = 8
    /// The lengths that a free-format packet can have.
    private static let freeFormatLengths: Range<Int> = 24..<3460

    /// The header of the first packet.
    let header: MPEGHeader
    /// The audio, from the first packet to the trailing tags.
    let range: Range<Int>
    let vbrHeader: VBRHeader?
    private let source: ByteSource
    private let firstPacket: Bytes

    init(in source: ByteSource, within content: Range<Int>) throws {
        guard let first = try Self.firstRun(in: source, within: content) else {
            throw MediaError.damaged("it holds no MPEG audio")
        }
        self.source = source
        header = first.header
        range = first.start..<content.upperBound
        firstPacket = try source.read(range, limit: first.length)
        vbrHeader = VBRHeader(packet: firstPacket, header: header)
    }

    /// The length as the encoder states it; else from the size, if the bitrate looks constant; else from counting
    /// every packet.
    func frameCount() throws -> Int {
        if let vbrHeader { return vbrHeader.frameCount }
        guard try hasConstantBitrate() else { return try countPackets() * header.frameCount }
        let meanLength = header.isFreeFormat ? Double(firstPacket.count) : header.meanLength
        return Int(saturating: Double(range.count) / meanLength) * header.frameCount
    }

    /// A hash of the packet with the encoder's checksum if there is one, and else of a sample of the audio.
    func audioHash() throws -> Int {
        guard vbrHeader?.hasChecksum == true else { return try source.sampledHash(of: range).value }
        var hash = StableHash(of: firstPacket)
        hash.add(range.count)
        return hash.value
    }

    /// Looks at the start and at the middle, since the silence that opens a song has one bitrate in any stream.
    private func hasConstantBitrate() throws -> Bool {
        for part in [range, range.dropFirst(range.count / 2)] {
            guard var offset = try Self.firstRun(in: source, within: part)?.start else { continue }
            for _ in 0..<Self.constantRun {
                guard let packet = try Self.packet(in: source, at: offset) else { break }
                guard packet.header.bitrate == header.bitrate else { return false }
                offset = packet.end
            }
        }
        return true
    }

    /// Counts the whole packets, stepping over any junk between them.
    private func countPackets() throws -> Int {
        source.expectSequentialReads()
        var rest = range
        var count = 0
        while !rest.isEmpty {
            if let packet = try Self.packet(in: source, at: rest.lowerBound), packet.header.isOfSameStream(as: header) {
                if packet.length <= rest.count { count += 1 }
                rest = rest.dropFirst(packet.length)
            } else if let start = try Self.firstRun(in: source, within: rest.dropFirst())?.start {
                rest = start..<rest.upperBound
            } else {
                break
            }
        }
        return count
    }

    /// The first packet in a range that starts a run.
    private static func firstRun(in source: ByteSource, within range: Range<Int>) throws -> Packet? {
        var rest = range.prefix(searchLimit)
        while !rest.isEmpty {
            let chunk = try source.read(rest, limit: searchStep)
            if chunk.isEmpty { break }
            for index in chunk.indices where chunk[index] == MPEGHeader.firstByte {
                guard let packet = try packet(in: source, at: rest.lowerBound + index) else { continue }
                if try startsRun(packet, in: source, end: range.upperBound) { return packet }
            }
            rest = rest.dropFirst(chunk.count)
        }
        return nil
    }

    /// Whether a convincing run starts here. A shorter one does if it ends with the audio or opens with a VBR header.
    private static func startsRun(_ first: Packet, in source: ByteSource, end: Int) throws -> Bool {
        var offset = first.end
        for _ in 1..<convincingRun where offset != end {
            guard offset < end, let next = try packet(in: source, at: offset),
                next.header.isOfSameStream(as: first.header)
            else {
                let content = try source.read(at: first.start, count: first.length)
                return VBRHeader(packet: content, header: first.header) != nil
            }
            offset = next.end
        }
        return true
    }

    private static func packet(in source: ByteSource, at offset: Int) throws -> Packet? {
        guard let header = MPEGHeader(try source.read(at: offset, count: MPEGHeader.size)) else { return nil }
        if let length = header.length { return Packet(header: header, start: offset, length: length) }
        // Encoders offer free format for layer 3 alone, and the pattern is too weak to accept more.
        guard header.layer == 3 else { return nil }
        let bytes = try source.read(at: offset, count: freeFormatLengths.upperBound + MPEGHeader.size)
        let length = freeFormatLengths.first { MPEGHeader(bytes, at: $0)?.isOfSameStream(as: header) == true }
        return length.map { Packet(header: header, start: offset, length: $0) }
    }
}
