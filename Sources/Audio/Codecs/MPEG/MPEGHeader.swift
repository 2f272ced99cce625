import Model
import Platform

/// The four bytes that open each packet ("frame", in the standard) of MPEG audio.
struct MPEGHeader {
    static let size: Int = 4

    /// In kbit/s, by layer.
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
    let layer: Int
    /// In kbit/s. Zero in a free-format stream, where only the next header tells a packet's length.
    let bitrate: Int
    let paddingLength: Int
    private let isVersion1: Bool

    init?(_ bytes: Bytes, at offset: Int = 0) {
        guard bytes.byte(at: offset) == 0xFF, offset + Self.size <= bytes.count else { return nil }
        let word = bytes.bigEndian(at: offset, width: Self.size)
        let (version, bitrateIndex, rateIndex) = (word >> 19 & 3, word >> 12 & 15, word >> 10 & 3)
        layer = 4 - word >> 17 & 3
        guard word >> 21 == 0x7FF, version != 1, layer != 4, bitrateIndex != 15, rateIndex != 3 else { return nil }
        isVersion1 = version == 3
        let rate = Self.version1Rates[rateIndex] / (isVersion1 ? 1 : version == 2 ? 2 : 4)
        guard let format = AudioFormat(rate: rate, sample: .int16, channels: word >> 6 & 3 == 3 ? 1 : 2) else {
            return nil
        }
        self.format = format
        bitrate = (isVersion1 ? Self.version1Bitrates : Self.version2Bitrates)[layer - 1][bitrateIndex]
        paddingLength = (word >> 9 & 1) * (layer == 1 ? 4 : 1)
    }

    var frameCount: Int { layer == 1 ? 384 : layer == 3 && !isVersion1 ? 576 : 1152 }

    /// What the packets of this bitrate average, padding included.
    var meanLength: Double { Double(frameCount * 125 * bitrate) / Double(format.rate) }

    /// With the header. Nil in a free-format stream.
    var length: Int? {
        let slot = layer == 1 ? 4 : 1
        return bitrate == 0 ? nil : frameCount * 125 * bitrate / format.rate / slot * slot + paddingLength
    }

    /// Where a layer 3 packet's own data starts, after the side information.
    var dataOffset: Int { Self.size + (format.channels == 1 ? (isVersion1 ? 17 : 9) : (isVersion1 ? 32 : 17)) }

    func isOfSameStream(as other: MPEGHeader) -> Bool {
        layer == other.layer && format.rate == other.format.rate && (bitrate == 0) == (other.bitrate == 0)
    }
}
