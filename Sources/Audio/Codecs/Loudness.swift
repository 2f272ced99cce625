import Platform

/// What a song's tags say of its level.
public struct Loudness: Sendable {
    /// Opus aims at -23 LUFS, and ReplayGain at -18.
    private static let r128Offset: Double = 5

    /// In dB, to ReplayGain's reference level.
    public var trackGain: Double?
    public var albumGain: Double?
    /// Full scale is 1.
    public var trackPeak: Double?
    public var albumPeak: Double?
    /// How long after its start the song first reaches each level.
    public var mixRampStart: [(decibels: Double, seconds: Double)] = []
    /// How long before its end the song last has each level.
    public var mixRampEnd: [(decibels: Double, seconds: Double)] = []

    public init() {}

    /// The first usable value of each name counts.
    init(comments: [Comment]) {
        var r128: (track: Double?, album: Double?)
        for (key, value) in comments {
            switch key.lowercasedASCII {
            case "replaygain_track_gain": trackGain = trackGain ?? Self.gain(value)
            case "replaygain_album_gain": albumGain = albumGain ?? Self.gain(value)
            case "replaygain_track_peak": trackPeak = trackPeak ?? Self.peak(value)
            case "replaygain_album_peak": albumPeak = albumPeak ?? Self.peak(value)
            case "r128_track_gain": r128.track = r128.track ?? Self.r128Gain(value)
            case "r128_album_gain": r128.album = r128.album ?? Self.r128Gain(value)
            case "mixramp_start" where mixRampStart.isEmpty: mixRampStart = Self.ramp(value)
            case "mixramp_end" where mixRampEnd.isEmpty: mixRampEnd = Self.ramp(value)
            default: break
            }
        }
        (trackGain, albumGain) = (r128.track ?? trackGain, r128.album ?? albumGain)
    }

    /// Some taggers write a decimal comma.
    private static func leadingNumber(_ text: Bytes) -> Double? {
        let digits = text.trimmed.replacing(",", with: ".").array
        return Bytes(digits.prefix { $0.isDigit || $0 == "." || $0 == "-" || $0 == "+" }).number
    }

    private static func gain(_ text: Bytes) -> Double? { leadingNumber(text).flatMap { abs($0) <= 100 ? $0 : nil } }
    private static func peak(_ text: Bytes) -> Double? { leadingNumber(text).flatMap { $0 > 0 ? $0 : nil } }

    private static func r128Gain(_ text: Bytes) -> Double? {
        text.trimmed.integer.flatMap(Int16.init(exactly:)).map { Double($0) / 256 + r128Offset }
    }

    private static func ramp(_ text: Bytes) -> [(decibels: Double, seconds: Double)] {
        text.pieces(between: ";").compactMap { point in
            guard let (level, time) = point.trimmed.cut(at: " "), let decibels = level.number,
                let seconds = time.trimmed.number, seconds >= 0
            else { return nil }
            return (decibels, seconds)
        }
    }
}
