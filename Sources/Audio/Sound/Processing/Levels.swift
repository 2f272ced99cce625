import Codecs
import Glibc
import Model
import Platform

/// How loud each song plays, and how one gives way to the next.
struct Levels: Sendable {
    /// A tag that asks for more is taken to be wrong.
    private static let mostDecibels: Double = 24

    let settings: SoundSettings
    var options: PlaybackOptions = PlaybackOptions()

    /// The factor for a song's samples. A song that lacks one kind of gain uses the other.
    func replayGain(for loudness: Loudness) -> Double {
        guard options.replayGain != .off else { return 1 }
        let track = loudness.trackGain.map { (gain: $0, peak: loudness.trackPeak ?? loudness.albumPeak) }
        let album = loudness.albumGain.map { (gain: $0, peak: loudness.albumPeak ?? loudness.trackPeak) }
        let prefersTrack = options.replayGain == .track || (options.replayGain == .auto && options.isRandom)
        guard let (gain, peak) = prefersTrack ? track ?? album : album ?? track else {
            return amplitude(decibels: settings.missingPreamp)
        }
        let factor = amplitude(decibels: min(gain + settings.preamp, Self.mostDecibels))
        guard settings.limitsGain, let peak else { return factor }
        return min(factor, 1 / peak)
    }

    /// How long two songs sound together. MixRamp lays their quiet ends over each other as they are.
    func overlap(from old: Loudness, to new: Loudness) -> (seconds: Double, fades: Bool) {
        guard let delay = options.mixRampDelay?.seconds, let end = quietSeconds(old.mixRampEnd, of: old),
            let start = quietSeconds(new.mixRampStart, of: new)
        else { return (options.crossfade.seconds, true) }
        return (end + start - delay, false)
    }

    /// As far as it is known before the next song is open.
    func longestOverlap(after old: Loudness) -> Double {
        guard options.crossfade > .zero else { return 0 }
        return options.crossfade.seconds + (old.mixRampEnd.last?.seconds ?? 0)
    }

    /// How long a ramp stays below the threshold, after ReplayGain. Nil if it never reaches it.
    private func quietSeconds(_ ramp: [(decibels: Double, seconds: Double)], of song: Loudness) -> Double? {
        let threshold = options.mixRampDecibels - 20 * log10(replayGain(for: song))
        guard let index = ramp.firstIndex(where: { $0.decibels >= threshold }) else { return nil }
        guard index > 0 else { return ramp[0].seconds }
        let (below, above) = (ramp[index - 1], ramp[index])
        let part = (threshold - below.decibels) / (above.decibels - below.decibels)
        return below.seconds + part * (above.seconds - below.seconds)
    }
}

extension OutputOptions {
    /// `mixer` gives the same level as `software`, and is done the same way.
    mutating func appliesReplayGain() throws(Failure) -> Bool {
        let handler = text("replay_gain_handler") ?? "software"
        guard ["software", "mixer", "none"].contains(handler) else {
            throw Failure(.argument, "replay_gain_handler must be software, mixer or none, not \"\(handler)\"")
        }
        return handler != "none"
    }
}
