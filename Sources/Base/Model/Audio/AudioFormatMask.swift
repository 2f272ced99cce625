import Platform

/// An audio format with gaps: `RATE:BITS:CHANNELS`, where any part may be `*`.
public struct AudioFormatMask: Equatable, Sendable, CustomStringConvertible {
    /// DSD is named by how many times this rate its bits come at, as in `dsd64`. Its `rate` counts bytes of eight bits.
    private static let dsdBaseRate: Int = 44100
    private static let dsdMultiples: ClosedRange<Int> = 32...4096

    private var rate: Int?
    private var sample: SampleFormat?
    private var channels: Int?
    public private(set) var isDSD: Bool = false

    public static let any: AudioFormatMask = AudioFormatMask()

    private init() {}

    /// The DSD that was decoded to this format, at one sample for each byte.
    public init(dsd format: AudioFormat) {
        rate = format.rate
        sample = .float
        channels = format.channels
        isDSD = true
    }

    public init(parsing text: Bytes) throws(Failure) {
        let parts = text.pieces(between: ":")
        let invalid = Failure(
            .argument, "Invalid audio format \"\(text)\": expected RATE:BITS:CHANNELS, as in 44100:16:2")
        guard parts.count == 3 else { throw invalid }
        if parts[0] != "*" {
            guard let rate = parts[0].integer, AudioFormat.rates.contains(rate) else { throw invalid }
            self.rate = rate
        }
        if parts[1] != "*" {
            guard let sample = SampleFormat.allCases.first(where: { Bytes($0.name) == parts[1] }) else { throw invalid }
            self.sample = sample
        }
        if parts[2] != "*" {
            guard let channels = parts[2].integer, AudioFormat.channelCounts.contains(channels) else { throw invalid }
            self.channels = channels
        }
    }

    /// Also reads the names of DSD, such as `dsd64:2` and `*:dsd:*`.
    public init(allowingDSD text: Bytes) throws(Failure) {
        if let mask = Self.dsd(parts: text.pieces(between: ":")) {
            self = mask
        } else {
            try self.init(parsing: text)
        }
    }

    /// Reads the parts of `RATE:dsd:CHANNELS` or `dsdMULTIPLE:CHANNELS`. Nil for anything else.
    private static func dsd(parts: [Bytes]) -> AudioFormatMask? {
        if parts.count == 3, parts[1] == "dsd" {
            var mask = try? Self(parsing: "\(parts[0]):f:\(parts[2])")
            mask?.isDSD = true
            return mask
        }
        guard parts.count == 2, let multiple = parts[0].removing(prefix: "dsd")?.integer else { return nil }
        guard dsdMultiples.contains(multiple), multiple.isMultiple(of: 2) else { return nil }
        var mask = dsd(parts: ["*", "dsd", parts[1]])
        mask?.rate = multiple * dsdBaseRate / 8
        return mask
    }

    /// The 64 of `dsd64`. Nil if this is not DSD, or if its rate has no such name.
    private var dsdMultiple: Int? {
        guard isDSD, let rate else { return nil }
        let (multiple, remainder) = (rate * 8).quotientAndRemainder(dividingBy: Self.dsdBaseRate)
        let hasName = remainder == 0 && multiple.isMultiple(of: 2) && Self.dsdMultiples.contains(multiple)
        return hasName ? multiple : nil
    }

    /// Whether no part is `*`.
    public var isComplete: Bool { rate != nil && sample != nil && channels != nil }

    public var description: String {
        let channels = channels.map(String.init) ?? "*"
        if let dsdMultiple { return "dsd\(dsdMultiple):\(channels)" }
        let rate = rate.map(String.init) ?? "*"
        let bits = isDSD ? "dsd" : sample?.name ?? "*"
        return "\(rate):\(bits):\(channels)"
    }

    /// The format with the parts that this mask gives in place of its own.
    public func applied(to format: AudioFormat) -> AudioFormat {
        var result = format
        result.rate = rate ?? format.rate
        result.sample = sample ?? format.sample
        result.channels = channels ?? format.channels
        return result
    }

    /// Whether DSD fits as it is. `format` is what it was decoded to.
    public func admits(dsd format: AudioFormat) -> Bool {
        let fitsShape = rate ?? format.rate == format.rate && channels ?? format.channels == format.channels
        return fitsShape && (isDSD || (rate == nil && sample == nil))
    }

    /// The library lists a DSD song by the PCM that it decodes to, so no song matches a mask for DSD.
    public func matches(_ format: AudioFormat?) -> Bool {
        guard let format, !isDSD else { return false }
        return applied(to: format) == format
    }
}
