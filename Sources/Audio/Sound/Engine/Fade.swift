import Model
import Platform

/// The end of the last track, which sounds under the start of the current one.
struct Fade: Sendable {
    struct Plan: Sendable {
        /// The time in the outgoing track at which the incoming one starts.
        let start: Double
        let seconds: Double
        /// False if both keep their level.
        let fades: Bool

        private static let shortestSeconds: Double = 0.05

        /// Nil if the tracks simply join. What outputs have `taken` of the old one is past changing, so a next
        /// track that comes late gets a shorter fade. A fade never takes more than half of either track.
        init?(from old: Feed, to new: Feed, taken: Double, levels: Levels) {
            guard levels.options.crossfade > .zero, !new.isEmpty, old.failure == nil, new.failure == nil,
                let length = old.length, let format = old.format
            else { return nil }
            let wanted = levels.overlap(from: old.loudness, to: new.loudness)
            guard wanted.seconds > 0 else { return nil }
            let longest = min(wanted.seconds, length / 2, (new.length ?? .infinity) / 2)
            start = max(taken, format.seconds(frames: format.frames(seconds: length - longest)))
            (seconds, fades) = (length - start, wanted.fades)
            guard seconds >= Self.shortestSeconds else { return nil }
        }
    }

    var feed: Feed
    let plan: Plan

    /// Lays the outgoing track under a portion, which may get shorter. Nil while its decoder is behind.
    func added(to portion: Portion, levels: Levels) -> Portion? {
        guard plan.seconds - portion.start > Block.instant else { return portion }
        var portion = portion
        portion.end = min(portion.end, plan.seconds)
        let under = feed.block(at: plan.start + portion.start)
        guard under != nil || feed.isFinished else { return nil }
        if let under { portion.end = min(portion.end, under.end - plan.start) }
        // The two levels add up to one, so that a fade never clips.
        let (first, last) = (portion.start / plan.seconds, portion.end / plan.seconds)
        if plan.fades { portion.fade = (first, last) }
        portion.outgoing = under.map {
            Layer(
                samples: $0.samples(from: plan.start + portion.start, to: plan.start + portion.end), format: $0.format,
                replayGain: levels.replayGain(for: feed.loudness), fade: plan.fades ? (1 - first, 1 - last) : (1, 1))
        }
        return portion
    }
}
