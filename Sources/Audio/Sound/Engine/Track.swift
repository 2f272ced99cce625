import Model
import Platform

/// Names a track in the engine's events.
public struct TrackToken: Hashable, ExpressibleByIntegerLiteral, Sendable {
    private let number: Int

    public init(integerLiteral number: Int) { self.number = number }

    public var next: TrackToken { TrackToken(integerLiteral: number + 1) }
}

/// A song, or a part of one, to be played.
public struct Track: Sendable {
    let token: TrackToken
    let range: TimeRange
    let tags: Tags
    /// It counts for more than what the file says.
    let gain: ReplayGain
    /// The length of its whole file, if that is known.
    let fileDuration: TimeSpan?
    let isRemote: Bool
    /// For a song that says nothing of its level. It is asked when the track is opened, and may block.
    let measuredGain: @Sendable () -> ReplayGain?
    let locate: @Sendable () throws -> AudioLocation

    /// `token` names the track in events. `locate` gives its path, and may block.
    public init(
        token: TrackToken, range: TimeRange, tags: Tags, gain: ReplayGain = ReplayGain(), fileDuration: TimeSpan? = nil,
        isRemote: Bool = false, measuredGain: @escaping @Sendable () -> ReplayGain? = { nil },
        locate: @escaping @Sendable () throws -> AudioLocation
    ) {
        self.token = token
        self.range = range
        self.tags = tags
        self.gain = gain
        self.fileDuration = fileDuration
        self.isRemote = isRemote
        self.measuredGain = measuredGain
        self.locate = locate
    }
}
