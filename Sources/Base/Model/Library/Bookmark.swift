import Platform

/// Where a song was left. Its times are in seconds since 1970.
public struct Bookmark: Sendable {
    public var song: SongID
    public let position: TimeSpan
    public let comment: Bytes
    public let created: Int
    public let changed: Int

    public init(song: SongID, position: TimeSpan, comment: Bytes, created: Int, changed: Int) {
        self.song = song
        self.position = position
        self.comment = comment
        self.created = created
        self.changed = changed
    }

    public var reference: SongReference { .library(song) }
}
