import Model
import Platform

@testable import Playback

extension Queue {
    var ids: [Int32] { entries.map(\.id.number) }

    /// Any edit that a client can ask for. Songs repeat, and some are streams.
    mutating func editAtRandom(using random: inout SeededGenerator) {
        func number(_ range: ClosedRange<Int>) -> Int { .random(in: range, using: &random) }
        let start = number(0...Swift.max(0, count - 1))
        let range = start..<Swift.min(count, start + number(1...4))
        switch count == 0 ? 0 : number(0...11) {
        case 0, 1:
            var stream = Song(uri: URI("http://radio.example/\(number(0...9))"), tags: Tags([(.name, "Radio É")]))
            stream.duration = number(0...1) == 0 ? nil : .milliseconds(1234)
            let new = (0..<number(1...3)).map { _ in
                QueueEntry(number(0...5) == 0 ? .other(stream) : .library(SongID(Int32(number(1...30)))))
            }
            insert(new, at: number(0...1) == 0 ? count : number(0...count))
        case 2: remove(range)
        case 3:
            let song = number(1...30)
            hide { $0.songID.number % 6 == song % 6 }
        case 4: move(range, to: number(0...count - range.count))
        case 5: swap(start, number(0...count - 1))
        case 6: shuffle(range)
        case 7, 8: setPriority([0, 1, 7, 255][number(0...3)], of: [range])
        case 9:
            let part =
                number(0...1) == 0 ? TimeRange.whole : TimeRange(start: .microseconds(number(0...5)), end: .seconds(9))
            setDetails(song: entries[start].details?.song, range: part, at: start)
        case 10:
            let song = number(1...30)
            reveal { $0.songID.number % 3 == song % 3 }
        default: refresh(songs: [entries[start].songID])
        }
    }
}

extension QueueEntry {
    /// All that is saved of an entry, which is all that a client sees but its id.
    var content: String {
        "\(songID) \(priority) \(range.start.microseconds) \(range.end?.microseconds ?? -1) \(details?.song.map(summary) ?? "")"
    }

    private func summary(_ song: Song) -> String {
        "\(song.uri) \(song.tags.packed) \(song.duration?.microseconds ?? -1)"
    }
}
