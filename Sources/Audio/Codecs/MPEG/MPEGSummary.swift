import Platform

/// What an encoder says of the whole stream in a first packet without sound: Xing or Info (with LAME's additions),
/// or VBRI.
struct MPEGSummary {
    private static let xingMarks: [Bytes] = ["Xing", "Info"]
    private static let vbriMark: Bytes = "VBRI"
    private static let vbriOffset: Int = 36

    /// Without the encoder's delay and padding.
    let frameCount: Int
    /// Whether the packet holds a checksum of all the audio, and so stands for the recording.
    let hasChecksum: Bool
    private(set) var loudness: Loudness = Loudness()

    init?(packet: Bytes, header: MPEGHeader) {
        guard header.layer == 3 else { return nil }
        let start = header.dataOffset
        if Self.xingMarks.contains(where: { packet.matches($0, at: start) }) {
            // The flags announce a packet count, a byte count, a seek table and a quality.
            let flags = packet.bigEndian(at: start + 4, width: 4)
            guard flags & 1 != 0 else { return nil }
            let lame = start + 12 + (flags >> 1 & 1) * 4 + (flags >> 2 & 1) * 100 + (flags >> 3 & 1) * 4
            let hasLAME = packet.byte(at: lame) != 0
            let gaps = hasLAME ? packet.bigEndian(at: lame + 21, width: 3) : 0
            frameCount = packet.bigEndian(at: start + 8, width: 4) * header.frameCount - gaps >> 12 - gaps & 0xFFF
            hasChecksum = hasLAME && packet.bigEndian(at: lame + 32, width: 2) != 0
            if packet.matches("LAME", at: lame) { loudness = Self.loudness(inLAME: packet.part(from: lame)) }
        } else if packet.matches(Self.vbriMark, at: Self.vbriOffset) {
            frameCount = packet.bigEndian(at: Self.vbriOffset + 14, width: 4) * header.frameCount
            hasChecksum = false
        } else {
            return nil
        }
        guard frameCount > 0 else { return nil }
    }

    private static func loudness(inLAME tag: Bytes) -> Loudness {
        var loudness = Loudness()
        let peak = tag.bigEndian(at: 11, width: 4)
        if peak > 0 { loudness.trackPeak = Double(peak) * 0x1p-23 }
        // Before version 3.95, LAME aimed 6 dB lower.
        let correction: Double = tag.part(from: 4, count: 4) < "3.95" && !tag.matches("3.1", at: 4) ? 6 : 0
        for offset in [15, 17] {
            // Three bits say which gain this is, three who set it, one is the sign, and nine count tenths of a dB.
            let field = tag.bigEndian(at: offset, width: 2)
            guard field >> 10 & 7 != 0 else { continue }
            let gain = Double(field & 0x1FF) / (field & 0x200 == 0 ? 10 : -10) + correction
            if field >> 13 == 1 { loudness.trackGain = gain }
            if field >> 13 == 2 { loudness.albumGain = gain }
        }
        return loudness
    }
}
