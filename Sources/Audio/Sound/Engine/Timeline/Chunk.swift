import Model

/// A stretch of the current track, for one output. Times are seconds from the start of the track's range.
struct Chunk: Sendable {
    /// The block that the stretch lies in.
    let block: DecodedBlock
    let start: Double
    var end: Double
    /// The buffer that it came from.
    let buffer: TrackBuffer.ID
    let tags: Tags
    let replayGain: Double
    /// Whether the track began with a crossfade.
    let isFadedIn: Bool
    var fade: FadeLevels = .full
    /// During a crossfade, the same stretch of the track before.
    var outgoing: ScaledSamples?

    var dsd: ArraySlice<UInt8> { block.dsd(from: start, to: end) }

    var samples: ScaledSamples {
        ScaledSamples(
            samples: block.samples(from: start, to: end), format: block.format, replayGain: replayGain, fade: fade)
    }
}

/// What comes next for one output.
enum ChunkResult: Sendable {
    case sound(Chunk)
    /// A decoder or another output is behind, or the transport state has changed. The output will be woken.
    case nothingYet
    /// The track is over. If another follows, it starts once every output is this far.
    case end(isFollowed: Bool)
}
