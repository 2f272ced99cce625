import Model
import Platform

/// The order of one pass that plays albums whole. A hash ranks them, so each keeps its turn as others come and go.
///
/// An album that is in the queue twice is played twice. An entry that is on no album counts as an album of its own.
struct AlbumShuffle: Sendable {
    /// Where an entry stands in the pass.
    private struct Standing: Comparable {
        /// The hash of its album.
        var turn: UInt64
        let place: Int32

        static func < (left: Standing, right: Standing) -> Bool { (left.turn, left.place) < (right.turn, right.place) }
    }

    var map: AlbumMap
    /// The entry that is next unless a priority comes between. Its album is not put off for one that is added.
    var leader: EntryID?
    private let seed: Int

    init(map: AlbumMap, using generator: inout SeededGenerator) {
        self.map = map
        seed = Int(truncatingIfNeeded: generator.next())
    }

    /// First come the entries with a priority, then the rest of the current album, and then the rest of the leader's.
    func sorted(_ upcoming: ArraySlice<Int32>, after current: Int?, entries: QueueEntries) -> [Int32] {
        var standings = standings(of: entries)
        let starts = [current, leader.flatMap(entries.position)].compactMap { $0.map { standings[$0] } }
        for position in standings.indices {
            let standing = standings[position]
            guard let turn = starts.firstIndex(where: { $0.turn == standing.turn && $0 <= standing }) else { continue }
            standings[position].turn = UInt64(turn)
        }
        let priorities = entries.priorities
        let urgent = upcoming.filter { priorities[Int($0)] > 0 }
        let others = upcoming.filter { priorities[Int($0)] == 0 }
        return urgent.sorted { (priorities[Int($1)], $0) < (priorities[Int($0)], $1) }
            + others.sorted { standings[Int($0)] < standings[Int($1)] }
    }

    /// The position of the first album's first song. That is another album than the current one, if there is any.
    func opener(after current: Int, entries: QueueEntries) -> Int? {
        let standings = standings(of: entries)
        let others = standings.indices.filter { standings[$0].turn != standings[current].turn }
        return (others.isEmpty ? Array(standings.indices) : others).min { standings[$0] < standings[$1] }
    }

    /// The positions of the songs that follow one on its album.
    func restOfAlbum(after position: Int, entries: QueueEntries) -> Set<Int> {
        let standings = standings(of: entries)
        let start = standings[position]
        return Set(standings.indices.filter { standings[$0].turn == start.turn && start < standings[$0] })
    }

    /// By position.
    private func standings(of entries: QueueEntries) -> [Standing] {
        var copiesSoFar: [SongID: Int] = [:]
        return entries.map { entry in
            let slot = map[entry.songID]
            guard slot.album != .unknown else { return Standing(turn: hash(-Int(entry.id.number)), place: 0) }
            let copy = copiesSoFar[entry.songID, default: 0]
            copiesSoFar[entry.songID] = copy + 1
            return Standing(turn: hash(copy << 32 | Int(slot.album.number)), place: slot.place)
        }
    }

    private func hash(_ number: Int) -> UInt64 { SeededGenerator.number(at: number, seed: seed) }
}
