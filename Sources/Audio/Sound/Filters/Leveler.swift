import Model
import Platform

/// Evens out the level while playing: it follows the power of the last few seconds, and never clips.
final class Leveler: FilterStage {
    /// The root of the mean square that it aims at, which is about as loud as ReplayGain's reference.
    private static let targetLevel: Double = amplitude(decibels: -20)
    private static let mostGain: Double = amplitude(decibels: 24)
    /// Sound below this level is a rest, and leaves the gain as it is.
    private static let restLevel: Double = amplitude(decibels: -60)
    /// A sudden loud passage is held to this much above the target at once.
    private static let mostOvershoot: Double = amplitude(decibels: 10)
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
        let latest = samples.reduce(0) { $0 + $1 * $1 } / Double(samples.count)
        follow(latest, over: outputFormat.seconds(frames: samples.count / outputFormat.channels))
        guard let power else { return }
        let gainThatClips = 1 / samples.reduce(Self.restLevel) { max($0, abs($1)) }
        let ceiling = min(gainThatClips, Self.mostOvershoot * Self.targetLevel / latest.squareRoot())
        let end = min(Self.targetLevel / power.squareRoot(), Self.mostGain, ceiling)
        let start = isFirstSound ? end : min(gain, ceiling)
        FadeLevels(start: start, end: end).apply(to: &samples, channels: outputFormat.channels)
        gain = end
    }

    private func follow(_ latest: Double, over seconds: Double) {
        guard latest.isFinite, latest.squareRoot() > Self.restLevel else { return }
        let earlier = power ?? latest
        let weight = min(1, seconds / (latest > earlier ? Self.risingSeconds : Self.fallingSeconds))
        power = earlier + (latest - earlier) * weight
    }
}
