import Model
import Platform

/// What a song's tags say of its level.
public struct Loudness: Sendable {
    /// What is added to an R128 gain: Opus aims at -23 LUFS, and ReplayGain at -18.
    private static let r128Offset: Double = 5
    private static let r128StepsPerDecibel: Double = 256

    public var gain: ReplayGain = ReplayGain()
    /// Whether the gain is what LAME notes by itself in every file, which goes by an older measure and knows no album.
    var isEncodersGuess: Bool = false
    /// How long after its start the song first reaches each level.
    public var mixRampStart: [(decibels: Double, seconds: Double)] = []
    /// How long before its end the song last has each level.
    public var mixRampEnd: [(decibels: Double, seconds: Double)] = []

    public init() {}

    /// The gain that someone has chosen: `given`, completed by the tags. Nil if a measurement would be better.
    public func chosenGain(given: ReplayGain) -> ReplayGain? {
        given.hasGain || (gain.hasGain && !isEncodersGuess) ? given.completed(by: gain) : nil
    }

    /// The first usable value of each name counts. An R128 gain counts for more than ReplayGain, and `RVA2` for less.
    init(comments: [Comment], id3: [ID3v2] = []) {
        var r128TrackGain: Double?
        var r128AlbumGain: Double?
        for comment in comments {
            let value = comment.value
            switch comment.key.lowercasedASCII {

            case "r128_track_gain": r128TrackGain = r128TrackGain ?? Self.r128Gain(value)
            case "r128_album_gain": r128AlbumGain = r128AlbumGain ?? Self.r128Gain(value)
            case "mixramp_start" where mixRampStart.isEmpty: mixRampStart = Self.ramp(value)
            case "mixramp_end" where mixRampEnd.isEmpty: mixRampEnd = Self.ramp(value)
            case let name: gain.read(name, value: value)
            }
        }
        gain.trackGain = r128TrackGain ?? gain.trackGain
        gain.albumGain = r128AlbumGain ?? gain.albumGain
        for tag in id3 { gain = gain.or((try? tag.gain()) ?? ReplayGain()) }
    }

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
