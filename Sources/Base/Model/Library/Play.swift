import Platform

/// One line of the history: a song that was heard for long enough to count.
public struct Play: Equatable, Sendable {
    public let song: SongID
    /// When it began, in seconds since 1970.
    public let time: Int

    public init(song: SongID, time: Int) {
        self.song = song
        self.time = time
    }

    public var reference: SongReference { .library(song) }
}

/// A play that is in the history, and whose stickers are still to be seen to.
public struct OpenPlay: Sendable {
    public let id: Int
    public let play: Play
    /// False once a client has raised `playCount` for it.
    public let isCountOwed: Bool

    public init(id: Int, play: Play, isCountOwed: Bool) {
        self.id = id
        self.play = play
        self.isCountOwed = isCountOwed
    }
}

/// A play that waits for the scrobbler, with what its song was at the time.
public struct Scrobble: Sendable {
    public let id: Int
    /// When it began, in seconds since 1970.
    public let time: Int
    public let tags: Tags
    public let duration: TimeSpan?

    public init(id: Int, time: Int, tags: Tags, duration: TimeSpan?) {
        self.id = id
        self.time = time
        self.tags = tags
        self.duration = duration
    }
}
