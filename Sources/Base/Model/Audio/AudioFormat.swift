import Platform

/// The shape of uncompressed audio. A frame is one sample for each channel, and `rate` counts frames a second.
public struct AudioFormat: Hashable, Sendable, CustomStringConvertible {
    public static let rates: ClosedRange<Int> = 1000...3_072_000
    public static let channelCounts: ClosedRange<Int> = 1...8

    public static let cd: AudioFormat = AudioFormat(checkedRate: 44100, sample: .int16, channels: 2)

    // From its lowest bit up, the packed form holds the channels, the sample format and the rate.
    private static var channelBits: Int { 4 }
    private static var sampleBits: Int { 3 }

    public var rate: Int
    public var sample: SampleFormat
    public var channels: Int

    /// Nil for figures that no real audio has.
    public init?(rate: Int, sample: SampleFormat, channels: Int) {
        guard Self.rates.contains(rate), Self.channelCounts.contains(channels) else { return nil }
        self.init(checkedRate: rate, sample: sample, channels: channels)
    }

    private init(checkedRate rate: Int, sample: SampleFormat, channels: Int) {
        self.rate = rate
        self.sample = sample
        self.channels = channels
    }

    public init?(packed: Int) {
        let channels = packed & ((1 << Self.channelBits) - 1)
        let rawSample = (packed >> Self.channelBits) & ((1 << Self.sampleBits) - 1)
        let rate = packed >> (Self.channelBits + Self.sampleBits)
        guard let sample = SampleFormat(rawValue: rawSample) else { return nil }
        self.init(rate: rate, sample: sample, channels: channels)
    }

    /// The format as the one number that is stored. It fits in 31 bits, and is never zero.
    public var packed: Int { (rate << Self.sampleBits | sample.rawValue) << Self.channelBits | channels }
    public var frameBytes: Int { sample.byteCount * channels }
    public var description: String { "\(rate):\(sample.name):\(channels)" }

    public func frames(seconds: Double) -> Int { Int(saturating: seconds * Double(rate)) }
    public func seconds(frames: Int) -> Double { Double(frames) / Double(rate) }
}
