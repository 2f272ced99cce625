import Model
import Platform

/// A form that a song can be sent in, other than that of its file. Bitrates are in kbit/s.
public enum Transcoding: Equatable, Sendable {
    case mp3(kilobits: Int)
    case opus(kilobits: Int)
    /// The samples as they are.
    case wave

    /// The constant bitrates that MP3 has.
    private static let mp3Bitrates: [Int] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320]
    private static let opusBitrates: ClosedRange<Int> = 6...510
    /// Below this bitrate, MP3 gets half of the usual sample rate.
    private static let leastMP3BitrateAtFullRate: Int = 64
    /// What an encoder may add for its delay, and to fill its last packet.
    private static let secondsOfPadding: Double = 0.2

    /// MP3 at the highest bitrate within the limit, or else at its lowest.
    public static func mp3(within limit: Int) -> Transcoding {
        .mp3(kilobits: mp3Bitrates.last { $0 <= limit } ?? mp3Bitrates[0])
    }

    public static func opus(within limit: Int) -> Transcoding { .opus(kilobits: limit.clamped(to: opusBitrates)) }

    public var suffix: Bytes {
        switch self {
        case .mp3: "mp3"
        case .opus: "opus"
        case .wave: "wav"
        }
    }

    /// The format in which sound of this format is encoded.
    func format(for source: AudioFormat) -> AudioFormat {
        var format = StreamEncoding(self, hasFixedLength: true).format(near: source)
        guard case .mp3(let kilobits) = self else { return format }
        // Each sample rate of MP3 has only some of the bitrates.
        let fullRate = source.rate.isMultiple(of: 11025) ? 44100 : 48000
        format.rate = kilobits < Self.leastMP3BitrateAtFullRate ? fullRate / 2 : fullRate
        return format
    }

    /// The bytes that this much sound takes at a constant bitrate. It is exact for WAV, and else never too low.
    public func length(ofSeconds seconds: Double, in source: AudioFormat) -> Int {
        func bytes(at kilobits: Int) -> Double { (seconds + Self.secondsOfPadding) * Double(kilobits) * 1000 / 8 }
        switch self {
        case .wave:
            let format = format(for: source)
            return WaveEncoder.headerSize + format.frames(seconds: seconds) * WaveEncoder(format: format).frameBytes
        case .mp3(let kilobits):
            return Int(saturating: bytes(at: kilobits))
        case .opus(let kilobits):
            // Ogg adds a byte for each 255, one for each packet, and the headers of the pages and of the stream.
            let bytesPerSecond: Double = 50 + 2 * 27
            let headerSize = 512
            return Int(saturating: bytes(at: kilobits) * 256 / 255 + seconds * bytesPerSecond) + headerSize
        }
    }
}
