import Model
import Platform

/// A player's entries, with their ids, their versions and their order of play. Callers check positions first.
public struct Queue: Sendable {
    /// How many entries at each end of a queue are as they were last saved.
    struct SavedEnds: Equatable {
        static let nothing: SavedEnds = SavedEnds(front: 0, back: 0)

        let front: Int
        let back: Int
    }

    public private(set) var entries: [QueueEntry] = []
    /// Grows with every change. Each entry remembers the last one that touched it.
    public private(set) var version: UInt32
    private(set) var order: PlayOrder
    /// Nil while the whole queue is as it was last saved.
    private var savedEnds: SavedEnds?

    private var nextID: Int32 = 1

    init(version: UInt32 = 1, generator: SeededGenerator = SeededGenerator()) {
        self.version = version
        order = PlayOrder(generator: generator)
    }

    public var count: Int { entries.count }

    /// The position of the entry that is playing, or that `play` would start with.
    public var current: Int? { order.current }

    public func position(of id: EntryID) throws(Failure) -> Int {
        guard let position = entries.firstIndex(where: { $0.id == id }) else { throw Failure.noSuchSong }
        return position
    }

    /// The part of a client's range that exists. Only its start must.
    public func existing(_ range: Range<Int>) throws(Failure) -> Range<Int> {
        guard range.lowerBound <= count else { throw Failure.badPosition }
        return range.clamped(to: entries.indices)
    }

    /// The positions that a client which knows the version `known` must fetch again.
    public func changes(since known: UInt32, in window: Range<Int>) -> [Int] {
        window.clamped(to: entries.indices).filter { known > version || entries[$0].version > known }
    }

    // MARK: Editing

    mutating func insert(_ new: [QueueEntry], at position: Int) {
        guard !new.isEmpty else { return }
        // Taking the array over saves a copy of what may be a million entries.
        if entries.isEmpty { entries = new } else { entries.insert(contentsOf: new, at: position) }
        let added = position..<position + new.count
        let hasRunOutOfIDs = Int(nextID) + new.count > Int32.max
        if hasRunOutOfIDs { nextID = 1 }
        for index in hasRunOutOfIDs ? entries.indices : added {
            entries[index].id = EntryID(nextID)
            nextID += 1
        }
        order.didInsert(added, entries: entries)
        record(unsaved: added, stale: hasRunOutOfIDs ? entries.indices : position..<count)
    }

    /// If the current entry goes, there is none afterwards.
    mutating func remove(_ range: Range<Int>) {
        guard !range.isEmpty else { return }
        entries.removeSubrange(range)
        // This gives the array's memory back.
        if entries.isEmpty { entries = [] }
        order.didMove(entries: entries) { position in
            if range.contains(position) { return nil }
            return position < range.lowerBound ? position : position - range.count
        }
        record(unsaved: range.lowerBound..<range.lowerBound, stale: range.lowerBound..<count)
    }

    mutating func remove(where isUnwanted: (QueueEntry) -> Bool) {
        guard let firstRemoved = entries.firstIndex(where: isUnwanted) else { return }
        var newPositions = [Int?](repeating: nil, count: count)
        let kept = entries.indices.filter { !isUnwanted(entries[$0]) }
        for (new, old) in kept.enumerated() { newPositions[old] = new }
        entries.removeAll(where: isUnwanted)
        order.didMove(entries: entries) { newPositions[$0] }
        record(firstRemoved..<count)
    }

    /// `destination` is the first moved entry's position afterwards.
    mutating func move(_ range: Range<Int>, to destination: Int) {
        let affected = min(range.lowerBound, destination)..<max(range.upperBound, destination + range.count)
        let moved = Array(entries[range])
        entries.removeSubrange(range)
        entries.insert(contentsOf: moved, at: destination)
        let shiftOfOthers = destination < range.lowerBound ? range.count : -range.count
        order.didMove(entries: entries) { position in
            if range.contains(position) { return position - range.lowerBound + destination }
            return affected.contains(position) ? position + shiftOfOthers : position
        }
        record(affected)
    }

    mutating func swap(_ first: Int, _ second: Int) {
        entries.swapAt(first, second)
        order.didMove(entries: entries) { position in
            switch position {
            case first: second
            case second: first
            default: position
            }
        }
        record(unsaved: min(first, second)..<max(first, second) + 1, stale: [first, second])
    }

    /// The current entry, if it is in the range, comes first, so that all the others are still to be played.
    mutating func shuffle(_ range: Range<Int>) {
        var oldPositions = Array(range).shuffled(using: &order.generator)
        if let current, let index = oldPositions.firstIndex(of: current) { oldPositions.swapAt(0, index) }
        var newPositions = oldPositions
        for (new, old) in zip(range, oldPositions) { newPositions[old - range.lowerBound] = new }
        entries.replaceSubrange(range, with: oldPositions.map { entries[$0] })
        order.didMove(entries: entries) { range.contains($0) ? newPositions[$0 - range.lowerBound] : $0 }
        record(range)
    }

    mutating func setPriority(_ priority: UInt8, of range: Range<Int>) {
        let changed = range.filter { entries[$0].priority != priority }
        guard let first = changed.first, let last = changed.last else { return }
        let raised = Set(changed.filter { entries[$0].priority < priority })
        for position in changed { entries[position].priority = priority }
        record(unsaved: first..<last + 1, stale: changed)
        order.didChangePriorities(raised: raised, entries: entries)
    }

    /// A priority is used up by playing.
    mutating func clearPriority(at position: Int) {
        guard entries[position].priority != 0 else { return }
        entries[position].priority = 0
        record(position..<position + 1)
    }

    mutating func setDetails(song: Song?, range: TimeRange, at position: Int) {
        let isPlain = song == nil && range == .whole
        entries[position].details = isPlain ? nil : QueueEntry.Details(song: song, range: range)
        record(position..<position + 1)
    }

    /// Makes clients fetch these songs again.
    mutating func refresh(songs: Set<SongID>) {
        let positions = entries.indices.filter { songs.contains(entries[$0].songID) }
        if !positions.isEmpty { advanceVersion(of: positions) }
    }

    // MARK: The order of play

    mutating func setRandom(_ isRandom: Bool) { order.setRandom(isRandom, entries: entries) }

    mutating func select(_ position: Int?, by step: PlayOrder.Step) {
        order.select(position, by: step, entries: entries)
    }

    // MARK: Saving

    /// The ends that need not be saved again; nil if nothing need be. Afterwards the whole queue counts as saved.
    @discardableResult
    mutating func takeSavedEnds() -> SavedEnds? { savedEnds.take() }

    /// Has the next save write the whole queue.
    mutating func markUnsaved() { savedEnds = .nothing }

    // MARK: Bookkeeping

    private mutating func record(_ changed: Range<Int>) { record(unsaved: changed, stale: changed) }

    /// Notes a change: `unsaved` must be saved again, and clients must fetch `stale` again.
    private mutating func record(unsaved: Range<Int>, stale: some Sequence<Int>) {
        advanceVersion(of: stale)
        savedEnds = SavedEnds(
            front: min(savedEnds?.front ?? .max, unsaved.lowerBound),
            back: min(savedEnds?.back ?? .max, count - unsaved.upperBound))
    }

    private mutating func advanceVersion(of positions: some Sequence<Int>) {
        version += 1
        if version > Int32.max {
            // A client that knows a higher version than the queue's gets everything.
            version = 1
            for position in entries.indices { entries[position].version = version }
        }
        for position in positions { entries[position].version = version }
    }
}
