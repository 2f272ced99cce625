import Platform

/// What a song's tags say of its level.
public struct Loudness: Sendable {
    /// What is added to an R128 gain: Opus aims at -23 LUFS, and ReplayGain at -18.
    private static let r128Offset: Double = 5
    private static let r128StepsPerDecibel: Double = 256
    /// A larger gain, in either direction, is a tagger's mistake.
    private static let gainLimit: Double = 100

    /// The gains in dB that bring the song and its album to ReplayGain's reference level.
    public var trackGain: Double?
    public var albumGain: Double?
    /// The highest samples, where full scale is 1.
    public var trackPeak: Double?
    public var albumPeak: Double?
    /// How long after its start the song first reaches each level.
    public var mixRampStart: [(decibels: Double, seconds: Double)] = []
    /// How long before its end the song last has each level.
    public var mixRampEnd: [(decibels: Double, seconds: Double)] = []

    public init() {}

    /// The first usable value of each name counts, and an R128 gain for more than ReplayGain.
    init(comments: [Comment]) {
        var r128TrackGain: Double?
        var r128AlbumGain: Double?
        for comment in comments {
            let value = comment.value
            switch comment.key.lowercasedASCII {
            case "replaygain_track_gain": trackGain = trackGain ?? Self.gain(value)
            case "replaygain_album_gain": albumGain = albumGain ?? Self.gain(value)
            case "replaygain_track_peak": trackPeak = trackPeak ?? Self.peak(value)
            case "replaygain_album_peak": albumPeak = albumPeak ?? Self.peak(value)
            case "r128_track_gain": r128TrackGain = r128TrackGain ?? Self.r128Gain(value)
            case "r128_album_gain": r128AlbumGain = r128AlbumGain ?? Self.r128Gain(value)
            case "mixramp_start" where mixRampStart.isEmpty: mixRampStart = Self.ramp(value)
            case "mixramp_end" where mixRampEnd.isEmpty: mixRampEnd = Self.ramp(value)
            default: break
            }
        }
        trackGain = r128TrackGain ?? trackGain
        albumGain = r128AlbumGain ?? albumGain
    }

    /// The number in a text such as `-6.5 dB`. Some taggers write a decimal comma.
    private static func leadingNumber(_ text: Bytes) -> Double? {
        let digits = text.trimmed.replacing(",", with: ".").array
        return Bytes(digits.prefix { $0.isDigit || $0 == "." || $0 == "-" || $0 == "+" }).number
    }

    private static func gain(_ text: Bytes) -> Double? {
        leadingNumber(text).flatMap { abs($0) <= gainLimit ? $0 : nil }
    }

    private static func peak(_ text: Bytes) -> Double? { leadingNumber(text).flatMap { $0 > 0 ? $0 : nil } }

    private static func r128Gain(_ text: Bytes) -> Double? {
        text.trimmed.integer.flatMap(Int16.init(exactly:)).map { Double($0) / r128StepsPerDecibel + r128Offset }
    }

    /// Reads a list such as `-17.00 0.25;-6.00 1.50;`.
    private static func ramp(_ text: Bytes) -> [(decibels: Double, seconds: Double)] {
        text.pieces(between: ";").compactMap { point in
            guard let (level, time) = point.trimmed.cut(at: " "), let decibels = level.number,
                let seconds = time.trimmed.number, seconds >= 0
            else { return nil }
            return (decibels, seconds)
        }
    }
}
