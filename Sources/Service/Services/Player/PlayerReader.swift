import Catalog
import Model
import Platform
import Playback
import Scanning

/// Looking at the caller's partition: its player, its queue and its outputs.
public struct PlayerReader: Service {
    public nonisolated static let permission: Permissions = .read

    private let caller: Caller
    private var partitions: Partitions { caller.backend.partitions }

    public init(_ grant: Grant) { caller = grant.caller }

    public var status: PlayerStatus { caller.player.status }

    /// The queue as it is now. Later changes leave this value as it is.
    public var queue: Queue { caller.player.state.queue }

    /// The current song, limited to the part of it that is played.
    public func currentSong() throws -> Song? {
        guard let entry = queue.current.map({ queue.entries[$0] }) else { return nil }
        return try caller.backend.catalog.lookUp { try $0.song(entry.reference) }.limited(to: entry.range)
    }

    /// In percent; nil if no output has a mixer.
    public var volume: Int? { partitions.volume(of: caller.player) }
    public var outputs: [OutputStatus] { partitions.statusOfOutputs(of: caller.player) }
    public var timePlayed: TimeSpan { caller.player.timePlayed }
    public var uptime: TimeSpan { .now - caller.backend.startTime }
    public var runningScan: ScanJobID? { caller.backend.scans.currentJobID }

    public var partitionNames: [PartitionName] { partitions.players.map(\.name) }

    /// Moves the caller to another partition.
    public func enter(_ partition: PartitionName) throws {
        guard let target = partitions.player(named: partition) else {
            throw Failure(.missing, "partition does not exist")
        }
        guard target !== caller.player else { return }
        caller.player = target
        caller.backend.events.tell(caller, of: [.queue, .player, .volume, .outputs, .options])
    }
}
