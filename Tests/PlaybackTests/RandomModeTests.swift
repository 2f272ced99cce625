import Model
import Platform
import Testing

@testable import Playback

@Suite struct RandomModeTests {
    private func makeQueue(_ count: Int32, seed: UInt64) -> Queue {
        var queue = Queue(generator: SeededGenerator(seed: seed))
        queue.insert((1...count).map { QueueEntry(.library(SongID($0))) }, at: 0)
        queue.setRandom(true)
        return queue
    }

    /// As the player starts an entry. Returns its id.
    @discardableResult
    private func play(_ position: Int?, by step: PlayOrder.Step, in queue: inout Queue) throws -> Int32 {
        let position = try #require(position)
        queue.select(position, by: step)
        queue.setPriority(0, ofPlayed: position)
        return queue.entries[position].id.number
    }

    @Test(arguments: [1, 2, 3, 12] as [Int32])
    func eachPassPlaysEverySongOnce(count: Int32) throws {
        var queue = makeQueue(count, seed: 1)
        let heard = try (0..<20 * count).map { _ in
            try play(queue.order.following ?? queue.order.first, by: .onward, in: &queue)
        }
        let passes = stride(from: 0, to: heard.count, by: Int(count)).map { Array(heard[$0..<$0 + Int(count)]) }
        #expect(passes.allSatisfy { $0.sorted() == queue.ids })
        #expect(count == 1 || zip(heard, heard.dropFirst()).allSatisfy { $0 != $1 })
        #expect(count < 12 || (Set(passes).count == 20 && Set(passes.map(\.first)).count > 4))
    }

    /// The model is the set of entries that have had their turn. A raised priority gives one another turn.
    @Test(arguments: 1...10 as ClosedRange<UInt64>)
    func passesAndPrioritiesSurviveEditsAndJumps(seed: UInt64) throws {
        var random = SeededGenerator(seed: seed)
        var queue = makeQueue(8, seed: seed)
        var heard: Set<Int32> = [try play(queue.order.first, by: .jump, in: &queue)]
        var passes = 0
        for _ in 0..<600 {
            let roll = Int.random(in: 0..<10, using: &random)
            if roll < 3 || queue.count == 0 {
                let before = Dictionary(uniqueKeysWithValues: queue.entries.map { ($0.id.number, $0.priority) })
                queue.editAtRandom(using: &random)
                for (position, entry) in queue.entries.enumerated() where position != queue.current {
                    if entry.priority > before[entry.id.number] ?? 0 { heard.remove(entry.id.number) }
                }
                // An entry that vanishes and returns has its turn anew, which is at once if it was the current one.
                heard.formIntersection(queue.ids)
                if let current = queue.current { heard.insert(queue.ids[current]) }
                // Without a current entry, playback has stopped and starts afresh.
                if queue.current == nil { heard = [] }
            } else if roll == 3 {
                heard.insert(try play(queue.entries.indices.randomElement(using: &random), by: .jump, in: &queue))
            } else {
                let waiting = queue.entries.filter { !heard.contains($0.id.number) }
                let next = try #require(queue.order.following ?? queue.order.first)
                if waiting.isEmpty {
                    try #require(queue.order.following == nil)
                    (heard, passes) = ([], passes + 1)
                } else {
                    try #require(queue.entries[next].priority == waiting.map(\.priority).max())
                }
                let id = try play(next, by: .onward, in: &queue)
                try #require(heard.insert(id).inserted)
            }
            if queue.current != nil {
                try #require(
                    queue.order.upcoming.map { queue.ids[$0] }.sorted() == Set(queue.ids).subtracting(heard).sorted())
            }
        }
        #expect(passes >= 3)
    }

    @Test(arguments: 1...10 as ClosedRange<UInt64>)
    func previousRetracesThePassFromItsLastSong(seed: UInt64) throws {
        var queue = makeQueue(5, seed: seed)
        let heard = try (0..<5).map { _ in try play(queue.order.following ?? queue.order.first, by: .onward, in: &queue)
        }
        let retraced = try (0..<4).map { _ in try play(queue.order.preceding, by: .back, in: &queue) }
        #expect(retraced == heard.dropLast().reversed())
    }

    @Test(arguments: 1...10 as ClosedRange<UInt64>)
    func songsAddedAfterGoingBackWaitForThoseWithAPriority(seed: UInt64) throws {
        var queue = makeQueue(4, seed: seed)
        for _ in 0..<2 { try play(queue.order.following ?? queue.order.first, by: .onward, in: &queue) }
        let urgent = try #require(queue.order.following)
        queue.setPriority(9, of: [urgent..<urgent + 1])
        try play(queue.order.preceding, by: .back, in: &queue)
        queue.insert((1...20).map { QueueEntry(.library(SongID($0))) }, at: queue.count)
        #expect(queue.order.upcoming.prefix(2).contains(urgent))
    }
}
