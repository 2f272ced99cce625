import Model

/// The level of a fade at the first frame of some sound, and after its last.
struct FadeLevels: Equatable, Sendable {
    static var full: FadeLevels { FadeLevels(start: 1, end: 1) }

    let start: Double
    let end: Double

    /// The levels of the other song in a crossfade. The two add up to one, so that a fade never clips.
    var complement: FadeLevels { FadeLevels(start: 1 - start, end: 1 - end) }

    /// Scales frames by a level that goes evenly from the start to the end, and by a gain.
    func apply(to samples: inout [Double], channels: Int, gain: Double = 1) {
        let frames = samples.count / channels
        let stepPerFrame = (end - start) / Double(max(frames, 1))
        var span = samples.mutableSpan
        for frame in 0..<frames {
            let factor = gain * (start + stepPerFrame * Double(frame))
            for index in frame * channels..<(frame + 1) * channels { span[index] *= factor }
        }
    }
}

/// Some frames of one song, and the level to play them at.
struct ScaledSamples: Sendable {
    let samples: ArraySlice<Double>
    let format: AudioFormat
    var replayGain: Double = 1
    var fade: FadeLevels = .full

    var isUnchanged: Bool { replayGain == 1 && fade == .full }
}
