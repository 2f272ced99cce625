import Platform

/// How far a song and its album are from ReplayGain's reference level.
public struct ReplayGain: Equatable, Sendable {
    /// A larger gain, in either direction, is a tagger's mistake.
    private static let gainLimit: Double = 100

    /// The gains in dB that bring the song and its album to that level.
    public var trackGain: Double?
    public var albumGain: Double?
    /// The highest samples, where full scale is 1.
    public var trackPeak: Double?
    public var albumPeak: Double?

    public init() {}

    /// Reads the stored form.
    public init(packed: Bytes) {
        guard !packed.isEmpty else { return }
        let numbers = packed.pieces(between: " ")
        guard numbers.count >= 4 else { return }
        trackGain = Self.gain(numbers[0])
        albumGain = Self.gain(numbers[1])
        trackPeak = Self.peak(numbers[2])
        albumPeak = Self.peak(numbers[3])
    }

    /// The stored form: the two gains and the two peaks in decimal, between spaces. Empty without a gain.
    public var packed: Bytes {
        guard hasGain else { return "" }
        return [trackGain, albumGain, trackPeak, albumPeak].map { $0.map { Bytes(String($0)) } ?? "" }.joined(by: " ")
    }

    public var hasGain: Bool { trackGain != nil || albumGain != nil }

    /// Takes an item such as `replaygain_track_gain`, named in lower case. The first usable value of a name counts.
    public mutating func read(_ name: Bytes, value: Bytes) {
        switch name {
        case "replaygain_track_gain": trackGain = trackGain ?? Self.gain(value)
        case "replaygain_album_gain": albumGain = albumGain ?? Self.gain(value)
        case "replaygain_track_peak": trackPeak = trackPeak ?? Self.peak(value)
        case "replaygain_album_peak": albumPeak = albumPeak ?? Self.peak(value)
        default: break
        }
    }

    /// These values, and those of `other` that these lack.
    public func completed(by other: ReplayGain) -> ReplayGain {
        var result = self
        result.trackGain = trackGain ?? other.trackGain
        result.albumGain = albumGain ?? other.albumGain
        result.trackPeak = trackPeak ?? other.trackPeak
        result.albumPeak = albumPeak ?? other.albumPeak
        return result
    }

    /// These values if they have a gain, and else those of `other`.
    public func or(_ other: @autoclosure () throws -> ReplayGain) rethrows -> ReplayGain {
        hasGain ? self : try other()
    }

    /// The number in a text such as `-6.5 dB`. Some taggers write a decimal comma.
    private static func leadingNumber(_ text: Bytes) -> Double? {
        let digits = text.trimmed.replacing(",", with: ".").array
        return text.number ?? Bytes(digits.prefix { $0.isDigit || $0 == "." || $0 == "-" || $0 == "+" }).number
    }

    private static func gain(_ text: Bytes) -> Double? {
        leadingNumber(text).flatMap { abs($0) <= gainLimit ? $0 : nil }
    }

    private static func peak(_ text: Bytes) -> Double? { leadingNumber(text).flatMap { $0 > 0 ? $0 : nil } }
}
