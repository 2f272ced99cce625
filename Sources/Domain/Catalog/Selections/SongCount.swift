import Platform

/// How many songs there are, and how long they play.
public struct SongCount: Sendable {
    public private(set) var songs: Int = 0
    /// The sum is kept in the unit of the column of durations.
    private(set) var milliseconds: Int = 0

    public var duration: TimeSpan { .milliseconds(milliseconds) }

    mutating func addSong(milliseconds: UInt32) {
        songs += 1
        self.milliseconds += Int(milliseconds)
    }
}
