import Model

/// A track that the outputs have taken to its end, while they are still playing it. To the player and its
/// clients it is the current one until then.
struct Parting: Sendable {
    let last: Engine.Progress
    /// The time in this track at which the next one starts.
    let end: Double
    var clock: HeardClock

    var secondsLeft: Double { end - clock.time }

    var progress: Engine.Progress {
        Engine.Progress(
            token: last.token, elapsed: min(clock.time, end), duration: last.duration, format: last.format,
            bitrate: last.bitrate)
    }
}
