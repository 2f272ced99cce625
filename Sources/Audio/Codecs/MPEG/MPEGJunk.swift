import Platform

/// Finds what lies between the packets of MPEG audio, as that is read, and blanks it.
/// libmpg123 takes any four bytes that look like a header for a packet, and would play a picture as loud noise.
final class MPEGJunk {
    private static let tagMarks: [Bytes] = ["ID3", "TAG", "APETAGEX"]

    /// Whether there was junk other than a tag before the last packet.
    private(set) var hasDamage: Bool = false

    private let source: ByteSource
    private let audio: Range<Int>
    private var kind: MPEGHeader
    /// The offset in the file up to which the packets have been followed.
    private var next: Int
    /// In their order.
    private var found: [Range<Int>] = []

    init(in source: ByteSource, audio: Range<Int>, startingWith header: MPEGHeader) {
        self.source = source
        self.audio = audio
        kind = header
        next = audio.lowerBound
    }

    /// Goes on from a packet that a jump leads to.
    func resume(at offset: Int) {
        next = offset
        found = []
    }

    /// Blanks the junk in bytes that were read at an offset. A look far ahead, as for a tag at the end, stays as it is.
    func blank(_ bytes: inout Bytes, at offset: Int) throws {
        // A free-format packet has no length of its own to go by.
        guard offset <= next, !kind.isFreeFormat else { return }
        let range = offset..<offset + bytes.count
        while next < range.upperBound { try followPacket() }
        for junk in found.reversed().prefix(while: { $0.upperBound > offset }) where junk.overlaps(range) {
            for place in junk.clamped(to: range) { bytes[place - offset] = 0 }
        }
    }

    private func followPacket() throws {
        if let packet = try MPEGPacket(in: source, at: next), packet.header.isOfSameStream(as: kind) {
            next = packet.end
            return
        }
        let isTag = try Self.tagMarks.contains { try source.matches($0, at: next) }
        let run = try MPEGPacket.firstOfRun(in: source, within: next..<audio.upperBound, limit: .max)
        let end = run?.start ?? audio.upperBound
        if end > next { found.append(next..<end) }
        hasDamage = hasDamage || (end > next && run != nil && !isTag)
        kind = run?.header ?? kind
        next = run?.end ?? end
    }
}
