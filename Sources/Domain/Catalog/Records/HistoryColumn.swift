import Model
import Platform

/// All plays, the oldest first, in eight bytes each.
struct HistoryColumn: Sendable {
    /// One play. Its time is in seconds since 1970.
    struct Entry {
        let song: SongID
        let time: UInt32
    }

    private(set) var entries: [Entry] = []

    /// Adds a play unless it is here already. `number` is its place among those that began in the same second.
    mutating func add(_ play: Play, number: Int) {
        let entry = Entry(song: play.song, time: UInt32(clamping: play.time))
        guard let last = entries.last, last.time >= entry.time else { return entries.append(entry) }
        let start = countOfPlays(before: Int(entry.time))
        let end = countOfPlays(before: Int(entry.time) + 1)
        if number >= end - start { entries.insert(entry, at: end) }
    }

    private func countOfPlays(before time: Int) -> Int { entries.indices.endOfRun { entries[$0].time < time } }
}
