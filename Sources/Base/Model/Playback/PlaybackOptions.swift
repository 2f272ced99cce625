import Platform

/// Whether a player plays. The raw values are stored.
public enum PlaybackState: String, Sendable { case stop, play, pause }

/// An option that is off, on, or on for one song only. The raw values are stored.
public enum OneShotMode: String, Sendable {
    case off = "0"
    case on = "1"
    case oneshot
}

/// Which of a song's ReplayGain values applies. The raw values are stored.
public enum ReplayGainMode: String, Sendable { case off, track, album, auto }

/// What random mode shuffles. The raw values are stored.
public enum RandomMode: String, Sendable { case song, album }

/// What is added to a queue that is about to end.
public struct Autoplay: Equatable, Sendable {
    /// The raw values are stored.
    public enum Mode: String, Sendable { case off, songs, albums, similar }

    public var mode: Mode = .off
    /// The songs that it chooses from.
    public var filter: FilterText = .everything

    public init() {}
}

/// What clients can switch in a player.
public struct PlaybackOptions: Equatable, Sendable {
    public var repeats: Bool = false
    public var isRandom: Bool = false
    /// Whether playback pauses after a song or, with `repeats`, plays it again.
    public var single: OneShotMode = .off
    /// Whether a song leaves the queue once it has been played.
    public var consume: OneShotMode = .off
    public var crossfade: TimeSpan = .zero
    public var mixRampDecibels: Double = 0
    /// Nil turns MixRamp off.
    public var mixRampDelay: TimeSpan?
    public var replayGain: ReplayGainMode = .off
    public var randomMode: RandomMode = .song
    public var autoplay: Autoplay = Autoplay()

    public init() {}

    /// Whether albums are played whole, in random order.
    public var shufflesAlbums: Bool { isRandom && randomMode == .album }
    public var shufflesSongs: Bool { isRandom && randomMode == .song }
}
