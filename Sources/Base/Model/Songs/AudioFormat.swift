import Platform

/// The raw values are stored in the index.
public enum SampleFormat: Int, CaseIterable, Sendable {
    case int8 = 1
    case int16, int24, int32, float

    /// The narrowest format that holds integers of this many bits.
    public init(bits: Int) { self = bits <= 8 ? .int8 : bits <= 16 ? .int16 : bits <= 24 ? .int24 : .int32 }

    /// Nil for floating point.
    public var bits: Int? { self == .float ? nil : 8 * rawValue }

    /// 24-bit samples sit in the low bytes of four.
    public var byteCount: Int { rawValue <= 2 ? rawValue : 4 }

    public var name: String { bits.map(String.init) ?? "f" }
}

public struct AudioFormat: Hashable, Sendable, CustomStringConvertible {
    public static let rates: ClosedRange<Int> = 1000...3_072_000
    public static let channelCounts: ClosedRange<Int> = 1...8

    public var rate: Int
    public var sample: SampleFormat
    public var channels: Int

    /// Nil for figures that no real audio has.
    public init?(rate: Int, sample: SampleFormat, channels: Int) {
        guard Self.rates.contains(rate), Self.channelCounts.contains(channels) else { return nil }
        (self.rate, self.sample, self.channels) = (rate, sample, channels)
    }

    public init?(packed: Int) {
        guard let sample = SampleFormat(rawValue: packed >> 4 & 7) else { return nil }
        self.init(rate: packed >> 7, sample: sample, channels: packed & 15)
    }

    /// Fits in 31 bits, and is never zero.
    public var packed: Int { rate << 7 | sample.rawValue << 4 | channels }
    public var frameBytes: Int { sample.byteCount * channels }
    public var description: String { "\(rate):\(sample.name):\(channels)" }

    public func frames(seconds: Double) -> Int { Int(saturating: seconds * Double(rate)) }
    public func seconds(frames: Int) -> Double { Double(frames) / Double(rate) }
}

/// `RATE:BITS:CHANNELS`, where any part may be `*`.
public struct AudioFormatMask: Equatable, Sendable, CustomStringConvertible {
    private var rate: Int?
    private var sample: SampleFormat?
    private var channels: Int?
    private var isDSD: Bool = false

    public static let any: AudioFormatMask = AudioFormatMask()

    private init() {}

    public init(parsing text: Bytes) throws(Failure) {
        let parts = text.pieces(between: ":")
        let invalid = Failure(
            .argument, "Invalid audio format \"\(text)\": expected RATE:BITS:CHANNELS, as in 44100:16:2")
        guard parts.count == 3 else { throw invalid }
        rate = parts[0].integer.flatMap { AudioFormat.rates.contains($0) ? $0 : nil }
        sample = SampleFormat.allCases.first { Bytes($0.name) == parts[1] }
        channels = parts[2].integer.flatMap { AudioFormat.channelCounts.contains($0) ? $0 : nil }
        guard zip(parts, [rate != nil, sample != nil, channels != nil]).allSatisfy({ $1 || $0 == "*" }) else {
            throw invalid
        }
    }

    /// A filter may also ask for DSD, as in `dsd64:2` or `*:dsd:*`. No song has that format, since DSD counts as PCM.
    public init(filter text: Bytes) throws(Failure) {
        var parts = text.pieces(between: ":")
        var dsdRate: Int?
        if parts.count == 2, let multiple = parts[0].removing(prefix: "dsd")?.integer,
            (32...4096).contains(multiple), multiple.isMultiple(of: 2)
        {
            (parts, dsdRate) = (["*", "dsd", parts[1]], multiple * 44100 / 8)
        }
        guard parts.count == 3, parts[1] == "dsd", let mask = try? Self(parsing: "\(parts[0]):f:\(parts[2])") else {
            self = try Self(parsing: text)
            return
        }
        self = mask
        (rate, isDSD) = (dsdRate ?? mask.rate, true)
    }

    public var isComplete: Bool { rate != nil && sample != nil && channels != nil }

    public var description: String {
        let channels = channels.map(String.init) ?? "*"
        if isDSD, let rate, (rate * 8).isMultiple(of: 2 * 44100), rate * 8 >= 32 * 44100 {
            return "dsd\(rate * 8 / 44100):\(channels)"
        }
        return "\(rate.map(String.init) ?? "*"):\(isDSD ? "dsd" : sample?.name ?? "*"):\(channels)"
    }

    public func applied(to format: AudioFormat) -> AudioFormat {
        var result = format
        result.rate = rate ?? format.rate
        result.sample = sample ?? format.sample
        result.channels = channels ?? format.channels
        return result
    }

    public func matches(_ format: AudioFormat?) -> Bool { format.map { !isDSD && applied(to: $0) == $0 } ?? false }
}
