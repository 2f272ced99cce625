import Model
import Platform
import Testing

@testable import Playback

/// The parts that make a long queue quick, against plain arrays. The sizes span several of their pieces.
struct LongQueueTests {
    private func someRange(within count: Int, using random: inout SeededGenerator) -> Range<Int> {
        let start = Bool.random(using: &random) ? Int.random(in: 0...count, using: &random) : [0, count][count % 2]
        return start..<min(count, start + someLength(using: &random))
    }

    private func someLength(using random: inout SeededGenerator) -> Int {
        [0, 1, 1, 100, 511, 512, 1024, 2500][Int.random(in: 0..<8, using: &random)]
    }

    @Test(arguments: 1...3 as ClosedRange<UInt64>)
    func entriesAreEditedLikeAnArray(seed: UInt64) throws {
        var random = SeededGenerator(seed: seed)
        var entries = QueueEntries()
        var plain: [Int32] = []
        var lastID: Int32 = 0
        for _ in 0..<120 {
            let range = someRange(within: plain.count, using: &random)
            let new = Array(lastID + 1..<lastID + 1 + Int32(plain.count > 5000 ? 0 : someLength(using: &random)))
            lastID += Int32(new.count)
            entries.replace(range, with: new.map { QueueEntry(.library(SongID($0))) })
            plain.replaceSubrange(range, with: new)
            try #require(entries.count == plain.count)
            try #require(zip(entries, plain).allSatisfy { $0.songID.number == $1 })
            for position in stride(from: plain.count - 1, through: 0, by: -37) {
                try #require(entries[position].songID.number == plain[position])
            }
        }
    }

    @Test(arguments: 1...3 as ClosedRange<UInt64>)
    func eachPositionKeepsItsLatestVersion(seed: UInt64) throws {
        var random = SeededGenerator(seed: seed)
        var versions = PositionVersions()
        var plain = [UInt32](repeating: 0, count: 5000)
        for version in 1...60 as ClosedRange<UInt32> {
            let range = someRange(within: plain.count, using: &random)
            versions.set(range, to: version)
            for position in range { plain[position] = version }
            try #require(plain.indices.map { versions[$0] } == plain)
        }
    }
}
