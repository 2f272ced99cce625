import Model
import Platform
import Repositories
import Testing

@testable import Playback

@Suite struct QueueJournalTests {
    private let repository: PlayerRepository
    private var queue = Queue()

    init() throws {
        repository = PlayerRepository(try UserDataSchema.open(":memory:"))
        queue.insert(songs(1...1000).map(QueueEntry.init), at: 0)
    }

    @Test mutating func smallEditsAreSavedAloneUntilReplayingThemWouldCostTooMuch() {
        let isWhole = (0..<300).map { step in
            queue.setPriority(UInt8(1 + step % 2), of: [500..<501])
            return queue.takeEdits().map(\.keptFront) == [0]
        }
        // Nothing is saved at first. After that, 137 edits of 51 entries fit beside the 1,000.
        #expect(isWhole.indices.filter { isWhole[$0] } == [0, 138, 276])
    }

    @Test mutating func editsAtBothEndsSaveOnlyTheirOwnEntries() throws {
        try save()
        queue.move(990..<991, to: 1)
        queue.swap(0, 999)
        queue.setPriority(5, of: [3..<4, 900..<901])
        try save()
        #expect(try repository.queue(of: .default).replayedEntryCount == 1000 + 1 + 2 + 2)
    }

    @Test mutating func theFirstEditAfterARestartIsSavedAlone() throws {
        try save()
        queue.journal = QueueJournal(of: try repository.queue(of: .default))
        queue.remove(500..<501)
        #expect(queue.takeEdits().map(\.keptFront) == [500])
    }

    /// The queue is long enough to be replayed in many pieces.
    @Test(arguments: 1...3 as ClosedRange<UInt64>)
    mutating func aLongJournalReplaysToTheQueue(seed: UInt64) throws {
        var random = SeededGenerator(seed: seed)
        queue.insert(songs(1001...9000).map(QueueEntry.init), at: 0)
        try save()
        for _ in 0..<40 {
            let start = Int.random(in: 0..<queue.count - 400, using: &random)
            let range = start..<start + .random(in: 1...400, using: &random)
            queue.move(range, to: .random(in: 0...queue.count - range.count, using: &random))
        }
        queue.remove(100..<3000)
        try save()
        let saved = try repository.queue(of: .default)
        #expect(saved.editCount > 80)
        #expect(saved.entries.map(\.songID) == queue.entries.map(\.songID))
    }

    private mutating func save() throws {
        for edit in queue.takeEdits() { try repository.record(edit, partition: .default) }
    }
}
