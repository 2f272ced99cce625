import Model
import Platform

/// The four bytes that open each packet ("frame", in the standard) of MPEG audio.
struct MPEGHeader {
    /// The raw values are those in the header.
    private enum Version: Int {
        case mpeg25 = 0
        case mpeg2 = 2
        case mpeg1 = 3

        /// By how much its sample rates are below those of MPEG-1.
        var rateDivisor: Int {
            switch self {
            case .mpeg1: 1
            case .mpeg2: 2
            case .mpeg25: 4
            }
        }
    }

    static let size: Int = 4
    static let firstByte: UInt8 = 0xFF
    /// The eleven set bits that a header starts with.
    private static let syncPattern: Int = 0x7FF
    private static let monoMode: Int = 3

    /// The bitrates in kbit/s, by layer.
    private static let version1Bitrates: [[Int]] = [
        [0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448],
        [0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384],
        [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
    ]
    private static let version2Bitrates: [[Int]] = [
        [0, 32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256],
        [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
        [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
    ]
    private static let version1Rates: [Int] = [44100, 48000, 32000]

    let format: AudioFormat
    /// From 1 to 3. MP3 is layer 3.
    let layer: Int
    /// In kbit/s. Zero in a free-format stream, where only the next header tells a packet's length.
    let bitrate: Int
    private let isPadded: Bool
    private let isVersion1: Bool

    init?(_ bytes: Bytes, at offset: Int = 0) {
        guard bytes.byte(at: offset) == Self.firstByte, offset + Self.size <= bytes.count else { return nil }
        let word = bytes.bigEndian(at: offset, width: Self.size)
        guard word.bits(21...31) == Self.syncPattern, let version = Version(rawValue: word.bits(19...20)) else {
            return nil
        }
        isVersion1 = version == .mpeg1
        // The layers are numbered backwards.
        layer = 4 - word.bits(17...18)
        let bitrateIndex = word.bits(12...15)
        let rateIndex = word.bits(10...11)
        isPadded = word.hasBit(9)
        let channels = word.bits(6...7) == Self.monoMode ? 1 : 2

        let hasReservedValue = layer == 4 || bitrateIndex == 15 || rateIndex == 3
        guard !hasReservedValue else { return nil }
        let rate = Self.version1Rates[rateIndex] / version.rateDivisor
        guard let format = AudioFormat(rate: rate, sample: .int16, channels: channels) else { return nil }
        self.format = format
        bitrate = (isVersion1 ? Self.version1Bitrates : Self.version2Bitrates)[layer - 1][bitrateIndex]
    }

    var isFreeFormat: Bool { bitrate == 0 }

    /// The number of audio frames in a packet.
    var frameCount: Int {
        switch layer {
        case 1: 384
        case 3 where !isVersion1: 576
        default: 1152
        }
    }

    /// The length in bytes that the packets of this bitrate average, padding included.
    var meanLength: Double { Double(frameCount * bytesPerKilobit * bitrate) / Double(format.rate) }

    /// The packet's length in bytes, with the header. Nil in a free-format stream.
    var length: Int? {
        guard !isFreeFormat else { return nil }
        let slotSize = layer == 1 ? 4 : 1
        let slots = frameCount * bytesPerKilobit * bitrate / format.rate / slotSize
        return (isPadded ? slots + 1 : slots) * slotSize
    }

    /// Where a layer 3 packet's own data starts.
    var dataOffset: Int { Self.size + sideInformationSize }

    private var sideInformationSize: Int {
        if format.channels == 1 { return isVersion1 ? 17 : 9 }
        return isVersion1 ? 32 : 17
    }

    func isOfSameStream(as other: MPEGHeader) -> Bool {
        layer == other.layer && format.rate == other.format.rate && isFreeFormat == other.isFreeFormat
    }
}
