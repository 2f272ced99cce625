import Platform

/// Something that has happened to a song in a player. Each `started` is followed by exactly one `ended`.
public struct PlaybackEvent: Equatable, Sendable, CustomStringConvertible {
    /// What has happened.
    public enum Kind: Equatable, Sendable {
        /// The song has become the one that plays, or that waits in pause.
        case started(at: TimeSpan)
        case seeked(to: TimeSpan)
        /// `heard` is the audio that was played. Pauses and what a seek passed over do not count.
        /// A song that fades into the next ends as the fade begins, and counts as heard to its end.
        case ended(heard: TimeSpan, reason: EndReason)
    }

    /// Why a song is no longer the one that plays.
    public enum EndReason: Sendable {
        /// It played to its end.
        case finished
        /// Someone chose another song.
        case skipped
        /// Someone played this very entry from its start again.
        case restarted
        case stopped
        /// Someone took it out of the queue.
        case removed
        /// It could not be read any further.
        case failed
    }

    public let kind: Kind
    public let entry: EntryID
    public let song: Song

    public init(_ kind: Kind, entry: EntryID, song: Song) {
        self.kind = kind
        self.entry = entry
        self.song = song
    }

    public var description: String {
        switch kind {
        case .started(let position): "started \(song.uri) at \(position)"
        case .seeked(let position): "seeked in \(song.uri) to \(position)"
        case .ended(let heard, let reason): "ended \(song.uri): \(reason), \(heard) heard"
        }
    }
}
