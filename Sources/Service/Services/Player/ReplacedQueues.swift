import Model
import Platform
import Playback

/// Names a queue that was replaced and can be brought back.
public struct UndoID: Hashable, Sendable {
    public let number: Int

    public init(_ number: Int) { self.number = number }
}

/// The queues that were replaced a short while ago. They are kept in memory only.
@Loop final class ReplacedQueues {
    private struct Kept {
        let id: UndoID
        let partition: PartitionName
        let snapshot: QueueSnapshot
        var expiry: Loop.Timer
    }

    private static let timeToKeep: TimeSpan = .seconds(600)
    private static let countLimit: Int = 16

    /// The most entries that all of them may have together, besides those of the newest.
    private let entryLimit: Int
    /// The oldest comes first.
    private var kept: [Kept] = []
    /// It starts anywhere, so that an id from before a restart names nothing.
    private var lastNumber: Int = .random(in: 0..<1 << 30)

    init(entryLimit: Int) { self.entryLimit = entryLimit }

    func keep(_ snapshot: QueueSnapshot, of partition: PartitionName) -> UndoID {
        var isFull: Bool {
            kept.count >= Self.countLimit || kept.reduce(0) { $0 + $1.snapshot.entries.count } > entryLimit
        }
        while isFull, let oldest = kept.first { forget(oldest.id) }
        lastNumber += 1
        let id = UndoID(lastNumber)
        kept.append(Kept(id: id, partition: partition, snapshot: snapshot, expiry: expiry(of: id)))
        return id
    }

    func has(_ id: UndoID, of partition: PartitionName) -> Bool {
        kept.contains { $0.id == id && $0.partition == partition }
    }

    func snapshot(_ id: UndoID) -> QueueSnapshot? { kept.first { $0.id == id }?.snapshot }

    /// Keeps a queue for the full time again.
    func renew(_ id: UndoID) {
        guard let index = kept.firstIndex(where: { $0.id == id }) else { return }
        kept[index].expiry.cancel()
        kept[index].expiry = expiry(of: id)
    }

    func forget(_ id: UndoID) {
        guard let index = kept.firstIndex(where: { $0.id == id }) else { return }
        kept.remove(at: index).expiry.cancel()
    }

    private func expiry(of id: UndoID) -> Loop.Timer { Loop.after(Self.timeToKeep) { self.forget(id) } }
}
