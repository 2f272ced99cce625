import Model

/// The level of a fade at the first frame of some sound, and after its last.
struct FadeLevels: Equatable, Sendable {
    static var full: FadeLevels { FadeLevels(start: 1, end: 1) }

    let start: Double
    let end: Double

    /// The levels of the other song in a crossfade. The two add up to one, so that a fade never clips.
    var complement: FadeLevels { FadeLevels(start: 1 - start, end: 1 - end) }
}

/// Some frames of one song, and the level to play them at.
struct ScaledSamples: Sendable {
    let samples: ArraySlice<Double>
    let format: AudioFormat
    var replayGain: Double = 1
    var fade: FadeLevels = .full

    var isUnchanged: Bool { replayGain == 1 && fade == .full }
}
