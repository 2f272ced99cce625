import Model
import Platform
import Playback

/// Removing from and reordering the queue of the caller's partition.
public struct QueueEditor: Service {
    public nonisolated static let permission: Permissions = .player

    private let caller: Caller

    public init(_ grant: Grant) { caller = grant.caller }

    /// The queue as it is just now.
    public var queue: Queue { caller.player.state.queue }

    /// Where an entry is just now.
    public func position(of entry: EntryID) throws -> Int { try queue.position(of: entry) }

    public func clear() { caller.changePlayer { $0.clear() } }

    public func remove(_ positions: Range<Int>) throws { try caller.changePlayer { try $0.remove(positions) } }

    public func move(_ positions: Range<Int>, to destination: Destination) throws {
        try caller.changePlayer { try $0.move(positions, to: destination) }
    }

    /// Has the entry play after the current song, in random mode too.
    public func moveNext(_ entry: EntryID) throws { try caller.changePlayer { try $0.moveNext(entry) } }

    public func swap(_ first: Int, _ second: Int) throws { try caller.changePlayer { try $0.swap(first, second) } }

    public func shuffle(_ positions: Range<Int>) throws { try caller.changePlayer { try $0.shuffle(positions) } }

    /// In random mode, entries with a higher priority play first.
    public func setPriority(_ priority: UInt8, of positions: [Range<Int>]) throws {
        try caller.changePlayer { try $0.setPriority(priority, of: positions) }
    }
}
