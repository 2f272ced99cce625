import Model
import Platform

/// The state of one partition's player, apart from its queue, as it is kept across restarts.
public struct SavedPlayer: Equatable, Sendable {
    public let partition: PartitionName
    public var state: PlaybackState = .stop
    /// The current song's position in the queue.
    public var position: Int?
    public var elapsed: TimeSpan = .zero
    /// How much of the current song has been heard, which seeks do not change.
    public var heard: TimeSpan = .zero
    public var options: PlaybackOptions = PlaybackOptions()
    /// The playlist that was last loaded into the queue.
    public var lastPlaylist: URI = ""
    public var queueVersion: Int = 0
    /// What the configuration said when this was saved. A setting that has changed since counts for more than `options`.
    public var configuredRandomMode: RandomMode = .song
    public var configuredAutoplay: Autoplay = Autoplay()

    public init(partition: PartitionName) { self.partition = partition }
}
