import Model
import Platform

/// Evens out the level while playing: it follows the power of the last few seconds, and never clips.
final class Leveler: FilterStage {
    /// The root of the mean square that it aims at, which is about as loud as ReplayGain's reference.
    private static let targetLevel: Double = amplitude(decibels: -20)
    private static let mostGain: Double = amplitude(decibels: 24)
    /// Sound below this level is a rest, and leaves the gain as it is.
    private static let restLevel: Double = amplitude(decibels: -60)
    /// How long it takes to follow sound that has become louder, and softer.
    private static let risingSeconds: Double = 1
    private static let fallingSeconds: Double = 4

    let outputFormat: AudioFormat
    /// The mean square of late. Nil until there has been sound.
    private var power: Double?
    /// The gain at the end of the last samples.
    private var gain: Double = 1

    init(format: AudioFormat) { outputFormat = format }

    func process(_ samples: inout [Double]) {
        guard !samples.isEmpty else { return }
        let isFirstSound = power == nil
        follow(samples)
        guard let power else { return }
        let gainThatClips = 1 / samples.reduce(Self.restLevel) { max($0, abs($1)) }
        let end = min(Self.targetLevel / power.squareRoot(), Self.mostGain, gainThatClips)
        let start = isFirstSound ? end : min(gain, gainThatClips)
        FadeLevels(start: start, end: end).apply(to: &samples, channels: outputFormat.channels)
        gain = end
    }

    private func follow(_ samples: [Double]) {
        let latest = samples.reduce(0) { $0 + $1 * $1 } / Double(samples.count)
        guard latest.isFinite, latest.squareRoot() > Self.restLevel else { return }
        let earlier = power ?? latest
        let seconds = outputFormat.seconds(frames: samples.count / outputFormat.channels)
        let weight = min(1, seconds / (latest > earlier ? Self.risingSeconds : Self.fallingSeconds))
        power = earlier + (latest - earlier) * weight
    }
}
