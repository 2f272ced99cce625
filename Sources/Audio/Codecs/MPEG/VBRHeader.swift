import Model
import Platform

/// What an encoder says of the whole stream in a first packet without sound: Xing or Info (with LAME's additions),
/// or VBRI.
struct VBRHeader {
    private static let xingMarks: [Bytes] = ["Xing", "Info"]
    private static let vbriMark: Bytes = "VBRI"
    private static let vbriOffset: Int = 36

    /// The length of the audio, without the encoder's delay and padding.
    let frameCount: Int
    private(set) var delayAndPadding: Int = 0
    /// The size of the audio, with this packet.
    private(set) var byteCount: Int?
    /// For each hundredth of the length, the 256th of the size at which it starts. Empty at a constant bitrate.
    private(set) var seekTable: Bytes = Bytes()
    /// Whether the packet holds a checksum of all the audio, and so stands for the recording.
    private(set) var hasChecksum: Bool = false
    private(set) var gain: ReplayGain = ReplayGain()

    init?(packet: Bytes, header: MPEGHeader) {
        guard header.layer == 3 else { return nil }
        let start = header.dataOffset
        if Self.xingMarks.contains(where: { packet.matches($0, at: start) }) {
            let flags = packet.bigEndian(at: start + 4, width: 4)
            let hasPacketCount = flags.hasBit(0)
            guard hasPacketCount else { return nil }
            let packetCount = packet.bigEndian(at: start + 8, width: 4)
            let lame = LAMETag(in: packet, at: start + Self.xingSize(flags: flags))
            frameCount = packetCount * header.frameCount - (lame?.delayAndPadding ?? 0)
            if let lame {
                hasChecksum = lame.hasChecksum
                gain = lame.gain
                delayAndPadding = lame.delayAndPadding
            }
            if flags.hasBit(1) { byteCount = packet.bigEndian(at: start + 12, width: 4) }
            let hasTable = flags.bits(1...2) == 3 && packet.matches("Xing", at: start)
            if hasTable { seekTable = packet.part(from: start + 16, count: 100) }
        } else if packet.matches(Self.vbriMark, at: Self.vbriOffset) {
            let packetCount = packet.bigEndian(at: Self.vbriOffset + 14, width: 4)
            frameCount = packetCount * header.frameCount
            byteCount = packet.bigEndian(at: Self.vbriOffset + 10, width: 4)
        } else {
            return nil
        }
        guard frameCount > 0 else { return nil }
    }

    /// The size of a Xing header: its mark, its flags, the packet count, and what else the flags announce.
    private static func xingSize(flags: Int) -> Int {
        let fixedSize = 12
        let byteCountSize = flags.hasBit(1) ? 4 : 0
        let seekTableSize = flags.hasBit(2) ? 100 : 0
        let qualitySize = flags.hasBit(3) ? 4 : 0
        return fixedSize + byteCountSize + seekTableSize + qualitySize
    }
}

/// LAME's additions to a Xing header, which other encoders write too. They start with the encoder's name and version.
private struct LAMETag {
    private static let peakOffset: Int = 11
    private static let gainOffsets: [Int] = [15, 17]
    private static let gapsOffset: Int = 21
    private static let checksumOffset: Int = 32
    private static let trackGainKind: Int = 1
    private static let albumGainKind: Int = 2
    /// How many dB lower LAME aimed before version 3.95.
    private static let oldReferenceOffset: Double = 6

    private let packet: Bytes
    private let start: Int

    init?(in packet: Bytes, at start: Int) {
        guard packet.byte(at: start) != 0 else { return nil }
        self.packet = packet
        self.start = start
    }

    /// The frames that the encoder added at both ends.
    var delayAndPadding: Int {
        let gaps = packet.bigEndian(at: start + Self.gapsOffset, width: 3)
        let delay = gaps.bits(12...23)
        let padding = gaps.bits(0...11)
        return delay + padding
    }

    var hasChecksum: Bool { packet.bigEndian(at: start + Self.checksumOffset, width: 2) != 0 }

    /// The levels, which count only if LAME itself wrote them.
    var gain: ReplayGain {
        var levels = ReplayGain()
        guard packet.matches("LAME", at: start) else { return levels }
        let peak = packet.bigEndian(at: start + Self.peakOffset, width: 4)
        if peak > 0 { levels.trackPeak = Double(peak) * 0x1p-23 }
        for offset in Self.gainOffsets {
            let field = packet.bigEndian(at: start + offset, width: 2)
            let kind = field.bits(13...15)
            let isSet = field.bits(10...12) != 0
            let isNegative = field.hasBit(9)
            let magnitude = Double(field.bits(0...8)) / 10
            guard isSet else { continue }
            let gain = (isNegative ? -magnitude : magnitude) + (hasOldReference ? Self.oldReferenceOffset : 0)
            if kind == Self.trackGainKind { levels.trackGain = gain }
            if kind == Self.albumGainKind { levels.albumGain = gain }
        }
        return levels
    }

    /// Whether the version is below 3.95. As text, the later 3.100 is so too.
    private var hasOldReference: Bool {
        let version = packet.part(from: start + "LAME".utf8.count, count: 4)
        return version < "3.95" && !version.hasPrefix("3.1")
    }
}
