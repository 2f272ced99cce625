import Model
import Platform

/// An output's place in the timeline.
struct Seat: Sendable {
    enum Stage: Sendable { case playing, starved, atEnd, drained }

    let id: Int
    let output: Output
    /// Wakes the output's thread.
    let bell: WakeSignal = WakeSignal()
    /// How much of the current track it has taken. Nil while it is broken or stalled: then nobody waits for it,
    /// and it comes back in at what is being heard.
    var position: Double?
    var stage: Stage = .playing
    var failure: String?

    var hasTakenAll: Bool { stage == .atEnd || stage == .drained }
}

/// What the player wants of every output.
struct Orders: Sendable {
    enum Mode: Sendable { case stopped, paused, playing }

    /// Changes whenever what the devices hold must be thrown away.
    var cut: Int = 0
    var mode: Mode = .stopped
}

/// A stretch of the current track, for one output.
struct Portion: Sendable {
    let block: Block
    let start: Double
    var end: Double
    let feed: Int
    let tags: Tags
    let replayGain: Double
    /// Whether the track began with a crossfade.
    let isFadedIn: Bool
    var fade: (start: Double, end: Double) = (1, 1)
    var outgoing: Layer?

    var layer: Layer {
        Layer(samples: block.samples(from: start, to: end), format: block.format, replayGain: replayGain, fade: fade)
    }
}

/// What comes next for one output.
enum Supply: Sendable {
    case sound(Portion)
    /// A decoder or another output is behind, or the orders have changed. The bell will ring.
    case nothingYet
    /// The track is over. If another follows, it starts once every output is this far.
    case end(isFollowed: Bool)
}
