import Model
import Platform
import Testing

@testable import Playback

@Suite struct PlayOrderTests {
    private func order(count: Int32 = 3, current: Int?) -> PlayOrder {
        var queue = Queue(generator: SeededGenerator(seed: 1))
        queue.insert(songs(1...count).map(QueueEntry.init), at: 0)
        queue.select(current, by: .jump)
        return queue.order
    }

    /// `r` is repeat, `s` single and `c` consume.
    private func options(_ letters: String) -> PlaybackOptions {
        var options = PlaybackOptions()
        options.repeats = letters.contains("r")
        options.single = letters.contains("s") ? .on : .off
        options.consume = letters.contains("c") ? .on : .off
        return options
    }

    /// The positions are those after finishing, after skipping, as announced, and after going back.
    @Test(
        arguments: [
            ("", 1, [2, 2, 2, 0]), ("", 2, [nil, nil, nil, 1]), ("", 0, [1, 1, 1, 0]),
            ("r", 2, [0, 0, 0, 1]), ("r", 0, [1, 1, 1, 2]), ("s", 1, [2, 2, 2, 0]),
            ("rs", 1, [1, 2, 1, 0]), ("rsc", 1, [2, 2, 1, 0]), ("r", nil, [nil, nil, nil, nil]),
        ] as [(String, Int?, [Int?])])
    func whereTheOptionsLead(letters: String, current: Int?, expected: [Int?]) {
        let order = order(current: current)
        let ways = [order.afterFinishing, order.afterSkipping, order.announcedNext, order.afterGoingBack]
        #expect(ways.map { $0(options(letters)) } == expected)
    }

    @Test func theLastSongOfAConsumedQueueIsNotRepeated() {
        #expect(order(count: 1, current: 0).afterFinishing(with: options("r")) == 0)
        #expect(order(count: 1, current: 0).afterFinishing(with: options("rc")) == nil)
    }

    @Test(
        arguments: [("", 0..<2, 2), ("", 1..<3, nil), ("r", 1..<3, 0), ("r", 0..<3, nil), ("rs", 1..<2, nil)]
            as [(String, Range<Int>, Int?)])
    func whatGoesOnWhenTheCurrentSongIsRemoved(letters: String, removed: Range<Int>, expected: Int?) {
        #expect(order(current: 1).afterRemoving(removed, with: options(letters)) == expected)
    }
}
