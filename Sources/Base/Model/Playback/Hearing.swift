import Platform

/// One playback of a song, and the rules by which it counts as a play or a skip.
public struct Hearing: Sendable {
    /// No song of this length or less counts, and no skip before this much has been heard.
    private static let shortest: TimeSpan = .seconds(10)
    /// This much is a play of any song.
    private static let longest: TimeSpan = .seconds(240)

    /// The whole song, even if only a part of it is queued.
    public let song: Song
    /// When it began, in seconds since 1970.
    public let time: Int

    public init(of song: Song, at time: Int) {
        self.song = song
        self.time = time
    }

    /// How much must be heard for a play. Nil if the song cannot count.
    public var threshold: TimeSpan? {
        guard let duration = song.duration, duration > Self.shortest else { return nil }
        return min(.microseconds(duration.microseconds / 2), Self.longest)
    }

    public func isPlay(heard: TimeSpan) -> Bool { threshold.map { heard >= $0 } ?? false }

    public func isSkip(heard: TimeSpan, reason: PlaybackEvent.EndReason) -> Bool {
        reason == .skipped && threshold.map { heard >= Self.shortest && heard < $0 } ?? false
    }
}
