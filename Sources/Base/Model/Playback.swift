import Platform

/// The raw values of these three are both the protocol's words and what is stored.
public enum PlaybackState: String, Sendable { case stop, play, pause }

public enum Switch: String, Sendable {
    case off = "0"
    case on = "1"
    case oneshot
}

public enum ReplayGainMode: String, Sendable { case off, track, album, auto }

public struct PlaybackOptions: Equatable, Sendable {
    public var repeats: Bool = false
    public var isRandom: Bool = false
    public var single: Switch = .off
    public var consume: Switch = .off
    public var crossfadeSeconds: Int = 0
    public var mixRampDecibels: Double = 0
    /// Nil turns MixRamp off.
    public var mixRampDelay: Double?
    public var replayGain: ReplayGainMode = .off

    public init() {}
}

/// Small, because a queue may hold a million.
public struct QueueEntry: Sendable {
    /// What only few entries have.
    public final class Details: Sendable {
        /// For what the library does not hold.
        public let song: Song?
        /// Set by `rangeid`.
        public let range: TimeRange

        public init(song: Song?, range: TimeRange) { (self.song, self.range) = (song, range) }
    }

    /// Stays the same while the entry moves; not kept across restarts.
    public var id: Int32 = 0
    /// The queue's version when this entry last changed or moved.
    public var version: UInt32 = 0
    /// Zero when `details` holds the song.
    public let songID: SongID
    public var priority: UInt8 = 0
    public var details: Details?

    @inlinable public init(_ reference: SongReference) {
        switch reference {
        case .library(let id): songID = id
        case .other(let song): (songID, details) = (0, Details(song: song, range: .whole))
        }
    }

    public var reference: SongReference { details?.song.map { .other($0) } ?? .library(songID) }
    public var range: TimeRange { details?.range ?? .whole }
}
