import Model
import Platform

/// One pass of random mode: every position once, those played so far first, and then the rest by priority.
struct ShuffledOrder: Sendable {
    private(set) var positions: [Int32]
    /// How many have had their turn, the current one included.
    private var played: Int = 0
    /// What the next pass starts with. It is drawn when the last turn begins, so that it can follow without a gap.
    private var opener: Int?
    /// Nil unless albums are played whole.
    private var albums: AlbumShuffle?
    /// Whether `albums` has yet to sort what is to come. That waits, so that a run of changes costs one sort.
    private var isUnarranged: Bool = true

    init(entries: QueueEntries, current: Int?, albums map: AlbumMap?, using generator: inout SeededGenerator) {
        albums = map.map { AlbumShuffle(map: $0, using: &generator) }
        positions = Array(0..<Int32(entries.count)).shuffled(using: &generator)
        if let current, let place = positions.firstIndex(of: Int32(current)) {
            positions.swapAt(0, place)
            played = 1
        }
        sortUpcoming(entries)
    }

    var first: Int? { opener ?? positions.first.map(Int.init) }
    var last: Int? { positions.last.map(Int.init) }
    var upcoming: ArraySlice<Int32> { positions[played...] }
    var past: ArraySlice<Int32> { positions[..<max(0, played - 1)] }
    var preceding: Int? { played > 1 ? Int(positions[played - 2]) : nil }

    /// New entries get random places among those without a priority that are still to come.
    mutating func add(_ added: some Sequence<Int>, entries: QueueEntries, using generator: inout SeededGenerator) {
        isUnarranged = true
        guard albums == nil else { return positions += added.map(Int32.init) }
        let start = upcoming.firstIndex { entries[Int($0)].priority == 0 } ?? positions.count
        for position in added {
            positions.append(Int32(position))
            positions.swapAt(positions.count - 1, .random(in: start..<positions.count, using: &generator))
        }
    }

    mutating func passOver(allBut kept: Range<Int>) { played = positions.partition { kept.contains(Int($0)) } }

    mutating func follow(_ map: AlbumMap) {
        albums?.map = map
        isUnarranged = true
    }

    /// Sorts what is to come by albums, if they are played whole.
    mutating func arrange(entries: QueueEntries, using generator: inout SeededGenerator) {
        guard let albums, exchange(&isUnarranged, with: false) else { return }
        let current = played > 0 ? Int(positions[played - 1]) : nil
        positions.replaceSubrange(played..., with: albums.sorted(upcoming, after: current, entries: entries))
        lookAhead(entries: entries, using: &generator)
    }

    mutating func reposition(_ newPosition: (Int) -> Int?) {
        played -= positions[..<played].count { newPosition(Int($0)) == nil }
        positions = positions.compactMap { newPosition(Int($0)).map(Int32.init) }
        opener = opener.flatMap(newPosition)
        if upcoming.isEmpty { isUnarranged = true }
    }

    /// An entry that has been played gets another turn when its priority is raised.
    mutating func applyPriorities(raised: Set<Int>, entries: QueueEntries) {
        giveAnotherTurn(to: raised)
        sortUpcoming(entries)
    }

    private mutating func giveAnotherTurn(to chosen: Set<Int>) {
        let history = past
        let again = history.filter { chosen.contains(Int($0)) }
        let done = history.filter { !chosen.contains(Int($0)) }
        positions = done + positions[history.endIndex...] + again
        played -= again.count
        isUnarranged = true
    }

    mutating func select(
        _ position: Int?, by step: PlayOrder.Step, entries: QueueEntries, using generator: inout SeededGenerator
    ) {
        // The usual step, to the first of those still to come, must not cost a search.
        let place = position.flatMap { upcoming.firstIndex(of: Int32($0)) ?? positions.firstIndex(of: Int32($0)) }
        guard let position, let place else {
            self = ShuffledOrder(entries: entries, current: nil, albums: albums?.map, using: &generator)
            return
        }
        let startsNewPass = step == .onward && place < played
        if step == .back {
            played = place + 1
            sortUpcoming(entries)
        } else if startsNewPass {
            self = ShuffledOrder(entries: entries, current: position, albums: albums?.map, using: &generator)
        } else {
            // The entry becomes the latest to have had its turn.
            if place >= played { played += 1 }
            if place != played - 1 {
                positions.insert(positions.remove(at: place), at: played - 1)
                isUnarranged = true
                if step == .jump, let albums {
                    giveAnotherTurn(to: albums.restOfAlbum(after: position, entries: entries))
                }
            }
        }
        if albums == nil || !isUnarranged { lookAhead(entries: entries, using: &generator) }
    }

    /// Notes what follows the current entry, in this pass or the next.
    private mutating func lookAhead(entries: QueueEntries, using generator: inout SeededGenerator) {
        opener = nil
        guard played > 0 else { return }
        guard let map = albums?.map else {
            if upcoming.isEmpty { opener = positions.dropLast().randomElement(using: &generator).map(Int.init) }
            return
        }
        let leader = upcoming.lazy.map { entries[Int($0)] }.first { $0.priority == 0 }
        albums?.leader = leader?.id
        guard upcoming.isEmpty else { return }
        opener = AlbumShuffle(map: map, using: &generator).opener(after: Int(positions[played - 1]), entries: entries)
    }

    /// Brings those with a priority to the front, the highest first. The others keep their order.
    private mutating func sortUpcoming(_ entries: QueueEntries) {
        let priorities = entries.priorities
        let urgent = upcoming.filter { priorities[Int($0)] > 0 }
        guard !urgent.isEmpty else { return }
        let sorted = urgent.sorted { priorities[Int($0)] > priorities[Int($1)] }
        positions.replaceSubrange(played..., with: sorted + upcoming.filter { priorities[Int($0)] == 0 })
    }
}
