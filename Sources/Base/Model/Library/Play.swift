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
