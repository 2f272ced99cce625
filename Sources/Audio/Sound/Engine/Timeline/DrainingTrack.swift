import Platform

/// A track that the outputs have taken to its end, while they are still playing it. To the player and its
/// clients it is the current one until then.
struct DrainingTrack: Sendable {
    /// Its progress at the moment when the outputs went on to the next track.
    let lastProgress: Engine.Progress
    /// The time in this track at which the next one starts, in seconds.
    let end: Double
    var clock: PlaybackClock

    var secondsLeft: Double { end - clock.time }

    var progress: Engine.Progress {
        var progress = lastProgress
        progress.elapsed = .seconds(min(clock.time, end))
        return progress
    }
}
