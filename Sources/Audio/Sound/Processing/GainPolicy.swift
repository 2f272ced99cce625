import Codecs
import Model
import Platform

/// How loud each song plays, and how one gives way to the next.
struct GainPolicy: Sendable {
    /// How long two songs sound together.
    struct Overlap {
        let seconds: Double
        /// False for MixRamp, which lays their quiet ends over each other as they are.
        let fades: Bool
    }

    /// A ReplayGain value, and the peak that goes with it.
    private struct Gain {
        let decibels: Double
        let peak: Double?
    }

    /// The most gain that is applied. A tag that asks for more is taken to be wrong.
    private static let mostDecibels: Double = 24

    let settings: SoundSettings
    var options: PlaybackOptions = PlaybackOptions()
    /// Below one while all sound fades out.
    var fadeLevel: Double = 1

    /// The factor for a song's samples.
    func factor(for loudness: Loudness) -> Double { replayGain(for: loudness) * fadeLevel }

    private func replayGain(for loudness: Loudness) -> Double {
        guard options.replayGain != .off else { return 1 }
        guard let gain = taggedGain(in: loudness.gain) else { return amplitude(decibels: settings.missingPreamp) }
        let factor = amplitude(decibels: min(gain.decibels + settings.preamp, Self.mostDecibels))
        guard settings.limitsGain, let peak = gain.peak else { return factor }
        return min(factor, 1 / peak)
    }

    /// The overlap by MixRamp if that is on and both songs have its tags, or else by crossfade.
    func overlap(from old: Loudness, to new: Loudness) -> Overlap {
        guard let delay = options.mixRampDelay?.seconds, let quietEnd = quietSeconds(old.mixRampEnd, of: old),
            let quietStart = quietSeconds(new.mixRampStart, of: new)
        else { return Overlap(seconds: options.crossfade.seconds, fades: true) }
        return Overlap(seconds: quietEnd + quietStart - delay, fades: false)
    }

    /// The seconds of overlap to allow for, as far as they are known before the next song is open.
    func longestOverlap(after old: Loudness) -> Double {
        guard options.crossfade > .zero else { return 0 }
        return options.crossfade.seconds + (old.mixRampEnd.last?.seconds ?? 0)
    }

    /// The gain that the mode asks for. A song that lacks one kind of gain uses the other.
    private func taggedGain(in tags: ReplayGain) -> Gain? {
        let track = tags.trackGain.map { Gain(decibels: $0, peak: tags.trackPeak ?? tags.albumPeak) }
        let album = tags.albumGain.map { Gain(decibels: $0, peak: tags.albumPeak ?? tags.trackPeak) }
        let prefersTrack = options.replayGain == .track || (options.replayGain == .auto && options.shufflesSongs)
        return prefersTrack ? track ?? album : album ?? track
    }

    /// How long a ramp stays below the threshold, after ReplayGain. Nil if it never reaches it.
    private func quietSeconds(_ ramp: [(decibels: Double, seconds: Double)], of song: Loudness) -> Double? {
        let gainDecibels = decibels(amplitude: replayGain(for: song))
        let threshold = options.mixRampDecibels - gainDecibels
        guard let index = ramp.firstIndex(where: { $0.decibels >= threshold }) else { return nil }
        guard index > 0 else { return ramp[0].seconds }
        // The ramp crosses the threshold on a straight line between two of its points.
        let below = ramp[index - 1]
        let above = ramp[index]
        let part = (threshold - below.decibels) / (above.decibels - below.decibels)
        return below.seconds + part * (above.seconds - below.seconds)
    }
}
