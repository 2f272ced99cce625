import Model
import Platform

/// The end of the last track, which sounds under the start of the current one.
struct Crossfade: Sendable {
    /// Where and for how long two tracks overlap.
    struct Plan: Sendable {
        private static let shortestSeconds: Double = 0.05

        /// The time in the outgoing track at which the incoming one starts.
        let start: Double
        let seconds: Double
        /// False if both keep their level.
        let fades: Bool

        /// Nil if the tracks simply join. What outputs have `taken` of the old one is past changing, so a next
        /// track that comes late gets a shorter fade. A fade never takes more than half of either track.
        init?(from old: TrackBuffer, to new: TrackBuffer, taken: Double, gainPolicy: GainPolicy) {
            let areBothPlayable = !new.isEmpty && old.failure == nil && new.failure == nil
            guard areBothPlayable, let length = old.length, let format = old.format else { return nil }
            let wanted = gainPolicy.overlap(from: old.loudness, to: new.loudness)
            guard wanted.seconds > 0 else { return nil }

            let longest = min(wanted.seconds, length / 2, (new.length ?? .infinity) / 2)
            let firstFrame = format.frames(seconds: length - longest)
            start = max(taken, format.seconds(frames: firstFrame))
            seconds = length - start
            fades = wanted.fades
            guard seconds >= Self.shortestSeconds else { return nil }
        }
    }

    var outgoing: TrackBuffer
    let plan: Plan

    /// Lays the outgoing track under a chunk, which may get shorter. Nil while its decoder is behind.
    func applied(to chunk: Chunk, gainPolicy: GainPolicy) -> Chunk? {
        let isWithinFade = plan.seconds - chunk.start > DecodedBlock.tolerance
        guard isWithinFade else { return chunk }
        let outgoingBlock = outgoing.block(at: plan.start + chunk.start)
        guard outgoingBlock != nil || outgoing.isFinished else { return nil }

        var chunk = chunk
        chunk.end = min(chunk.end, plan.seconds)
        if let outgoingBlock { chunk.end = min(chunk.end, outgoingBlock.end - plan.start) }
        if plan.fades { chunk.fade = FadeLevels(start: chunk.start / plan.seconds, end: chunk.end / plan.seconds) }
        guard let outgoingBlock else { return chunk }

        chunk.outgoing = ScaledSamples(
            samples: outgoingBlock.samples(from: plan.start + chunk.start, to: plan.start + chunk.end),
            format: outgoingBlock.format, replayGain: gainPolicy.factor(for: outgoing.loudness),
            fade: plan.fades ? chunk.fade.complement : .full)
        return chunk
    }
}
