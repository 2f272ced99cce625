import Model
import Platform

/// Finds one recording's MPEG audio in a file, and its length.
struct MPEGStream {
    /// How much junk may precede the audio, or lie between two recordings.
    private static let searchLimit: Int = 1 << 20
    /// How many packets in a row must agree for the bitrate to look constant.
    private static let constantRun: Int = 8
    /// Where that is looked at. Silence has one bitrate in any stream, so the places are spread unevenly.
    private static let sampledPlaces: [Double] = [0, 0.19, 0.5, 1]
    /// The last place is this far before the end.
    private static let sampledTailSize: Int = 4000
    /// How many packets hold no sound in a stream with a VBR header: that header, and the encoder's delay and padding.
    private static let packetsBesideAudio: Int = 2
    /// The largest remote file that is read through, to count its packets or to reach a place.
    private static let remoteReadingLimit: Int = 2 << 20

    /// The header of the first packet.
    let header: MPEGHeader
    /// The audio, from the first packet to the trailing tags or the next recording.
    private(set) var range: Range<Int>
    let vbrHeader: VBRHeader?
    /// Whether reading all of it would take long.
    let isFarAway: Bool
    let source: ByteSource
    private let firstPacket: Bytes

    init(in file: AudioFile, within content: Range<Int>) throws {
        source = file.source
        guard let first = try MPEGPacket.firstOfRun(in: source, within: content, limit: Self.searchLimit) else {
            throw MediaError.damaged("it holds no MPEG audio")
        }
        header = first.header
        range = first.start..<content.upperBound
        isFarAway = file.isRemote && range.count > Self.remoteReadingLimit
        firstPacket = try source.read(range, limit: first.length)
        vbrHeader = VBRHeader(packet: firstPacket, header: header)
    }

    /// The recordings that were joined to make this stream. Each but the last has a VBR header that states its size.
    func parts(in file: AudioFile) throws -> [MPEGStream] {
        var parts: [MPEGStream] = []
        var rest = self
        while parts.count < ChainDecoder.partLimit, let surplus = try rest.surplus(),
            let next = try? MPEGStream(in: file, within: surplus), try next.vbrHeader != nil || rest.endsAsStated()
        {
            rest.range = rest.range.prefix(rest.vbrHeader?.byteCount ?? 0)
            parts.append(rest)
            rest = next
        }
        return parts + [rest]
    }

    /// The length as the encoder states it; else from the size, if the bitrate looks constant; else from counting
    /// every packet.
    func frameCount() throws -> Int {
        if let vbrHeader {
            guard !isFarAway, try surplus() != nil else { return vbrHeader.frameCount }
            // Junk, or more audio, has got in.
            return max(vbrHeader.frameCount, try countFrames() - Self.packetsBesideAudio * header.frameCount)
        }
        let samples = try samplePackets()
        let reachesTheEnd = range.upperBound - (samples.last?.start ?? 0) <= Self.sampledTailSize
        guard isFarAway || (reachesTheEnd && samples.allSatisfy(fitsConstantBitrate)) else { return try countFrames() }
        let lengths = samples.map { $0.header.isFreeFormat ? Double($0.length) : $0.header.meanLength }
        let meanLength = header.isFreeFormat ? Double(firstPacket.count) : lengths.reduce(0, +) / Double(lengths.count)
        return Int(saturating: Double(range.count) / meanLength + 1e-6) * header.frameCount
    }

    /// A hash of the packet with the encoder's checksum if there is one, and else of a sample of the audio.
    func audioHash() throws -> Int {
        guard vbrHeader?.hasChecksum == true else { return try source.sampledHash(of: range).value }
        var hash = StableHash(of: firstPacket)
        hash.add(range.count)
        return hash.value
    }

    /// Where the first packet with sound starts, counted from the start of `range`.
    var audioOffset: Int { vbrHeader == nil ? 0 : firstPacket.count }

    /// About where a packet starts, counted from the start of `range`. At a constant bitrate it is exact.
    func offset(ofPacket number: Int, among count: Int) throws -> Int? {
        var share = Double(number) / Double(max(count, number + 1))
        var estimate = audioOffset + Int(saturating: share * Double(range.count - audioOffset))
        if let table = vbrHeader?.seekTable, table.count == 100 {
            let index = Int(share * 100)
            let bounds = (low: Double(table[index]), high: index < 99 ? Double(table[index + 1]) : 256)
            share = (bounds.low + (bounds.high - bounds.low) * (share * 100 - Double(index))) / 256
            estimate = Int(saturating: share * Double(range.count))
        }
        let halfAPacket = range.count / max(1, count) / 2
        let rest = range.dropFirst(max(audioOffset, estimate - halfAPacket))
        return try MPEGPacket.firstOfRun(in: source, within: rest, limit: Self.searchLimit).map {
            $0.start - range.lowerBound
        }
    }

    /// What follows the size that the VBR header states and any ID3v2 tag there. Nil if that is next to nothing.
    private func surplus() throws -> Range<Int>? {
        guard let size = vbrHeader?.byteCount, size > firstPacket.count, range.count - size > 2 * firstPacket.count
        else {
            return nil
        }
        let rest = range.dropFirst(size)
        let afterID3v1 = try source.matches("TAG", at: rest.lowerBound) ? rest.dropFirst(ID3v1.size) : rest
        return afterID3v1.dropFirst(ID3v2.size(ofTagStarting: try source.read(afterID3v1, limit: 10)) ?? 0)
    }

    /// Whether a tag or a packet starts where the VBR header says that the audio ends.
    private func endsAsStated() throws -> Bool {
        let next = try source.read(range.dropFirst(vbrHeader?.byteCount ?? 0), limit: MPEGHeader.size)
        return MPEGHeader(next) != nil || ["TAG", "ID3", "APET"].contains(where: next.hasPrefix)
    }

    private func samplePackets() throws -> [MPEGPacket] {
        var packets: [MPEGPacket] = []
        for place in Self.sampledPlaces {
            let part = range.dropFirst(Int(place * Double(max(0, range.count - Self.sampledTailSize))))
            var next = try MPEGPacket.firstOfRun(in: source, within: part, limit: Self.searchLimit)
            for _ in 0..<Self.constantRun {
                guard let packet = next, packet.end <= range.upperBound || packets.isEmpty else { break }
                packets.append(packet)
                next = try MPEGPacket(in: source, at: packet.end)
            }
        }
        return packets
    }

    /// Whether a packet has the first one's bitrate, and lies where it would if all before it had that too.
    private func fitsConstantBitrate(_ packet: MPEGPacket) -> Bool {
        guard packet.header.bitrate == header.bitrate, packet.header.isOfSameStream(as: header) else { return false }
        guard !header.isFreeFormat else { return true }
        let slotSize: Double = header.layer == 1 ? 4 : 1
        return abs(Double(packet.start - range.lowerBound).remainder(dividingBy: header.meanLength)) <= 1.5 * slotSize
    }

    /// Counts the frames in the whole packets, at the first one's rate. It steps over any junk between them.
    private func countFrames() throws -> Int {
        source.expectSequentialReads()
        var rest = range
        var kind = header
        var frames = 0.0
        while !rest.isEmpty {
            if let packet = try MPEGPacket(in: source, at: rest.lowerBound), packet.header.isOfSameStream(as: kind) {
                let scale = Double(header.format.rate) / Double(kind.format.rate)
                if packet.length <= rest.count { frames += Double(kind.frameCount) * scale }
                rest = rest.dropFirst(packet.length)
            } else if let next = try MPEGPacket.firstOfRun(in: source, within: rest, limit: .max) {
                kind = next.header
                rest = next.start..<rest.upperBound
            } else {
                break
            }
        }
        return Int(saturating: frames)
    }
}
