import Model
import Platform

/// What a player is doing at one moment.
public struct PlayerStatus: Sendable {
    /// An entry of the queue.
    public struct Place: Sendable {
        public let position: Int
        public let id: EntryID
    }

    /// How far the song that is playing has come.
    public struct Progress: Sendable {
        public let elapsed: TimeSpan
        /// Nil for a live stream, and for a song that has not been opened yet and that the library does not know.
        public let duration: TimeSpan?
        public let format: AudioFormat?
        /// In kbit/s.
        public let bitrate: Int
    }

    public let partition: PartitionName
    public let playback: PlaybackState
    public let options: PlaybackOptions
    public let queueVersion: UInt32
    public let queueLength: Int
    public let lastPlaylist: URI
    public let current: Place?
    public let next: Place?
    /// Nil while stopped.
    public let progress: Progress?
    public let error: String?
    public let sleepTimer: SleepTimer?
}
