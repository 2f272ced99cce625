import Model
import Repositories
import Testing

@testable import Playback

@Suite struct QueueJournalTests {
    @Test func smallEditsAreSavedAloneUntilReplayingThemWouldCostTooMuch() {
        let entries = songs(1...1000).map(QueueEntry.init)
        var journal = QueueJournal()
        let isWhole = (0..<300).map { _ in
            journal.edit(of: entries, keeping: Queue.SavedEnds(front: 500, back: 499)).keptFront == 0
        }
        // Nothing is known of the journal at first. After that, 137 edits of 51 entries fit beside the 1,000.
        #expect(isWhole.indices.filter { isWhole[$0] } == [0, 138, 276])
    }
}
