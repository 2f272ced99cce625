import Platform

/// A packet of MPEG audio, and the ways to find one in a file.
struct MPEGPacket {
    private static let searchStep: Int = 256
    /// How many packets in a row count as audio. Any data has a header's pattern here and there.
    private static let convincingRun: Int = 3
    /// The lengths that a free-format packet can have.
    private static let freeFormatLengths: Range<Int> = 24..<3460

    let header: MPEGHeader
    let start: Int
    let length: Int

    init?(in source: ByteSource, at offset: Int) throws {
        guard let header = MPEGHeader(try source.read(at: offset, count: MPEGHeader.size)),
            let length = try header.length ?? Self.freeFormatLength(of: header, in: source, at: offset)
        else { return nil }
        self.header = header
        self.length = length
        start = offset
    }

    var end: Int { start + length }

    /// The first packet that starts a run, within `limit` bytes from the start of a range.
    static func firstOfRun(in source: ByteSource, within range: Range<Int>, limit: Int) throws -> MPEGPacket? {
        var rest = range.prefix(limit)
        while !rest.isEmpty {
            let chunk = try source.read(rest, limit: searchStep)
            if chunk.isEmpty { break }
            for index in chunk.indices where chunk[index] == MPEGHeader.firstByte {
                guard let packet = try MPEGPacket(in: source, at: rest.lowerBound + index) else { continue }
                if try packet.startsRun(in: source, end: range.upperBound) { return packet }
            }
            rest = rest.dropFirst(chunk.count)
        }
        return nil
    }

    /// Whether a convincing run starts here. A shorter one does if it ends with the audio or opens with a VBR header.
    private func startsRun(in source: ByteSource, end endOfAudio: Int) throws -> Bool {
        var offset = end
        for _ in 1..<Self.convincingRun where offset != endOfAudio {
            guard offset < endOfAudio, let next = try MPEGPacket(in: source, at: offset),
                next.header.isOfSameStream(as: header)
            else { return VBRHeader(packet: try source.read(at: start, count: length), header: header) != nil }
            offset = next.end
        }
        return true
    }

    private static func freeFormatLength(of header: MPEGHeader, in source: ByteSource, at offset: Int) throws -> Int? {
        // Encoders offer free format for layer 3 alone, and the pattern is too weak to accept more.
        guard header.layer == 3 else { return nil }
        let bytes = try source.read(at: offset, count: freeFormatLengths.upperBound + MPEGHeader.size)
        return freeFormatLengths.first { MPEGHeader(bytes, at: $0)?.isOfSameStream(as: header) == true }
    }
}
