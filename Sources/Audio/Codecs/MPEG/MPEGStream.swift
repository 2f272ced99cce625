import Model
import Platform

/// Finds the MPEG audio in a file, and its length.
struct MPEGStream {
    private typealias Packet = (header: MPEGHeader, length: Int)

    /// How much junk may precede the audio.
    private static let searchLimit: Int = 1 << 20
    /// Any data has a header's pattern here and there, so only a run of packets counts.
    private static let convincingRun: Int = 3
    private static let freeFormatLengths: Range<Int> = 24..<3460

    let header: MPEGHeader
    /// From the first packet to the trailing tags.
    let range: Range<Int>
    let summary: MPEGSummary?
    private let source: ByteSource
    private let firstPacket: Bytes

    init(in source: ByteSource, within content: Range<Int>) throws {
        guard let (start, packet) = try Self.firstRun(in: source, within: content) else {
            throw MediaError.damaged("it holds no MPEG audio")
        }
        (self.source, header, range) = (source, packet.header, start..<content.upperBound)
        firstPacket = try source.read(range, limit: packet.length)
        summary = MPEGSummary(packet: firstPacket, header: header)
    }

    /// As the encoder states it; else from the size, if the bitrate looks constant; else by counting every packet.
    func frameCount() throws -> Int {
        if let summary { return summary.frameCount }
        guard try hasConstantBitrate() else { return try countPackets() * header.frameCount }
        let meanLength = header.bitrate > 0 ? header.meanLength : Double(firstPacket.count)
        return Int(saturating: Double(range.count) / meanLength) * header.frameCount
    }

    func audioHash() throws -> Int {
        guard summary?.hasChecksum == true else { return try source.fingerprint(of: range).value }
        var hash = StableHash(of: firstPacket)
        hash.add(range.count)
        return hash.value
    }

    /// Looks at the middle too, since the silence that opens a song has one bitrate in any stream.
    private func hasConstantBitrate() throws -> Bool {
        for part in [range, range.dropFirst(range.count / 2)] {
            guard var offset = try Self.firstRun(in: source, within: part)?.start else { continue }
            for _ in 0..<8 {
                guard let packet = try Self.packet(in: source, at: offset) else { break }
                guard packet.header.bitrate == header.bitrate else { return false }
                offset += packet.length
            }
        }
        return true
    }

    private func countPackets() throws -> Int {
        source.readAhead = 64 << 10
        var (rest, count) = (range, 0)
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

    private static func firstRun(in source: ByteSource, within range: Range<Int>) throws -> (start: Int, Packet)? {
        var rest = range.prefix(searchLimit)
        while !rest.isEmpty {
            let chunk = try source.read(rest, limit: 256)
            if chunk.isEmpty { break }
            for index in chunk.indices where chunk[index] == 0xFF {
                let start = rest.lowerBound + index
                if let first = try run(in: source, at: start, end: range.upperBound) { return (start, first) }
            }
            rest = rest.dropFirst(chunk.count)
        }
        return nil
    }

    /// The first packet of a convincing run. A shorter run does if it ends with the audio or opens with a summary.
    private static func run(in source: ByteSource, at start: Int, end: Int) throws -> Packet? {
        guard let first = try packet(in: source, at: start) else { return nil }
        var offset = start + first.length
        for _ in 1..<convincingRun where offset != end {
            guard offset < end, let next = try packet(in: source, at: offset),
                next.header.isOfSameStream(as: first.header)
            else {
                let summary = MPEGSummary(packet: try source.read(at: start, count: first.length), header: first.header)
                return summary == nil ? nil : first
            }
            offset += next.length
        }
        return first
    }

    private static func packet(in source: ByteSource, at offset: Int) throws -> Packet? {
        guard let header = MPEGHeader(try source.read(at: offset, count: MPEGHeader.size)) else { return nil }
        if let length = header.length { return (header, length) }
        // Encoders offer free format for layer 3 alone, and the pattern is too weak to accept more.
        guard header.layer == 3 else { return nil }
        let bytes = try source.read(at: offset, count: freeFormatLengths.upperBound + MPEGHeader.size)
        return freeFormatLengths.first { MPEGHeader(bytes, at: $0)?.isOfSameStream(as: header) == true }
            .map { (header, $0) }
    }
}
