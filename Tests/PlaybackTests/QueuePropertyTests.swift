import Model
import Platform
import Repositories
import Testing

@testable import Playback

@Suite struct QueuePropertyTests {
    /// Three clients ask at different rates. The second start makes the version wrap around on the way.
    @Test(arguments: 1...5 as ClosedRange<UInt64>, [1, UInt32(Int32.max) - 100])
    func aCopyKeptByChangesEqualsTheQueue(seed: UInt64, firstVersion: UInt32) throws {
        var random = SeededGenerator(seed: seed)
        var queue = Queue(version: firstVersion, generator: random)
        var clients = [1, 3, 20].map { (odds: $0, version: UInt32(0), copy: [String]()) }
        for _ in 0..<500 {
            queue.editAtRandom(using: &random)
            let truth = queue.entries.map { "\($0.id) \($0.content)" }
            for index in clients.indices where Int.random(in: 0..<clients[index].odds, using: &random) == 0 {
                var copy = Array((clients[index].copy + repeatElement("", count: queue.count)).prefix(queue.count))
                for position in queue.changes(since: clients[index].version, in: 0..<Int.max) {
                    copy[position] = truth[position]
                }
                try #require(copy == truth)
                (clients[index].copy, clients[index].version) = (copy, queue.version)
            }
            try #require(queue.changes(since: queue.version, in: 0..<Int.max).isEmpty)
        }
    }

    @Test(arguments: 1...5 as ClosedRange<UInt64>)
    func editsKeepTheCurrentEntryAndUniqueIDs(seed: UInt64) throws {
        var random = SeededGenerator(seed: seed)
        var queue = Queue(generator: random)
        for _ in 0..<500 {
            if queue.current == nil { queue.select(queue.entries.indices.randomElement(using: &random), by: .jump) }
            // In an empty queue, the entry that was current last may return.
            guard let id = queue.current.map({ queue.ids[$0] }) else {
                queue.editAtRandom(using: &random)
                continue
            }
            queue.editAtRandom(using: &random)
            try #require(queue.current == queue.ids.firstIndex { $0 == id })
            try #require(Set(queue.ids).count == queue.count)
        }
    }

    @Test(arguments: 1...5 as ClosedRange<UInt64>)
    func savedEditsReplayToTheQueue(seed: UInt64) throws {
        var random = SeededGenerator(seed: seed)
        var queue = Queue(generator: random)
        let repository = PlayerRepository(try UserDataSchema.open(":memory:"))
        queue.insert((1...30).map { QueueEntry(.library(SongID($0))) }, at: 0)
        var partialEdits = 0
        for _ in 0..<120 {
            for _ in 0..<Int.random(in: 1...3, using: &random) { queue.editAtRandom(using: &random) }
            for edit in queue.takeEdits() {
                try repository.record(edit, partition: .default)
                if edit.keptFront + edit.keptBack > 0 { partialEdits += 1 }
            }
            // What is saved has the absent entries too.
            var whole = queue
            whole.reveal { _ in true }
            try #require(repository.queue(of: .default).entries.map(\.content) == whole.entries.map(\.content))
        }
        #expect(partialEdits > 30)
        #expect(try repository.queue(of: PartitionName("other")).entries.isEmpty)
    }
}
