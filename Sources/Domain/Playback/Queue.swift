import Model
import Platform

/// A small generator that tests can seed (SplitMix64).
public struct SeededGenerator: RandomNumberGenerator, Sendable {
    private var state: UInt64

    public init(seed: UInt64 = .random(in: 0...(.max))) { state = seed }

    public mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        let mixed = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
        let again = (mixed ^ mixed >> 27) &* 0x94D0_49BB_1331_11EB
        return again ^ again >> 31
    }
}

/// The entries, which of them is current, and the order in which they play. Callers check positions first.
public struct Queue: Sendable {
    public private(set) var entries: [QueueEntry] = []
    /// Grows with every change; each entry remembers the last one that touched it.
    public private(set) var version: UInt32
    /// The position of the entry that is playing, or that `play` would start with.
    public private(set) var current: Int?
    /// How many entries at each end are as they were last saved; nil if all are.
    var untouched: (front: Int, back: Int)?

    /// Nil unless random mode is on.
    private var shuffled: ShuffledOrder?
    private var generator: SeededGenerator
    private var nextID: Int32 = 1

    public init(version: UInt32 = 1, generator: SeededGenerator = SeededGenerator()) {
        (self.version, self.generator) = (version, generator)
    }

    public var count: Int { entries.count }

    public func position(ofID id: Int) throws(Failure) -> Int {
        guard let position = entries.firstIndex(where: { $0.id == id }) else { throw Failure.noSuchSong }
        return position
    }

    /// The positions that a client which knows `known` must fetch again.
    public func changes(since known: UInt32, in window: Range<Int>) -> [Int] {
        window.clamped(to: entries.indices).filter { known > version || entries[$0].version > known }
    }

    // MARK: Editing

    public mutating func insert(_ new: [QueueEntry], at position: Int) {
        guard !new.isEmpty else { return }
        let isAppending = position == count
        if entries.isEmpty { entries = new } else { entries.insert(contentsOf: new, at: position) }
        let mustRenumber = Int(nextID) + new.count > Int32.max
        if mustRenumber { nextID = 1 }
        let added = position..<position + new.count
        for index in mustRenumber ? entries.indices : added {
            entries[index].id = nextID
            nextID += 1
        }
        if !isAppending { reposition { $0 < position ? $0 : $0 + new.count } }
        shuffled?.add(added, entries: entries, using: &generator)
        record(added, shifting: mustRenumber ? entries.indices : position..<count)
    }

    /// If the current entry goes, there is none afterwards.
    public mutating func remove(_ range: Range<Int>) {
        guard !range.isEmpty else { return }
        entries.removeSubrange(range)
        if entries.isEmpty { entries = [] }
        reposition { range.contains($0) ? nil : $0 < range.lowerBound ? $0 : $0 - range.count }
        record(range.lowerBound..<range.lowerBound, shifting: range.lowerBound..<count)
    }

    public mutating func remove(where isDoomed: (QueueEntry) -> Bool) {
        guard let first = entries.firstIndex(where: isDoomed) else { return }
        var kept = 0
        let positions: [Int?] = entries.map { entry in
            guard !isDoomed(entry) else { return nil }
            kept += 1
            return kept - 1
        }
        entries.removeAll(where: isDoomed)
        reposition { positions[$0] }
        record(first..<count)
    }

    /// `destination` is the first moved entry's position afterwards.
    public mutating func move(_ range: Range<Int>, to destination: Int) {
        let affected = min(range.lowerBound, destination)..<max(range.upperBound, destination + range.count)
        let moved = Array(entries[range])
        entries.removeSubrange(range)
        entries.insert(contentsOf: moved, at: destination)
        let othersShift = destination < range.lowerBound ? range.count : -range.count
        reposition {
            range.contains($0) ? $0 - range.lowerBound + destination : affected.contains($0) ? $0 + othersShift : $0
        }
        record(affected)
    }

    public mutating func swap(_ first: Int, _ second: Int) {
        entries.swapAt(first, second)
        reposition { $0 == first ? second : $0 == second ? first : $0 }
        record(min(first, second)..<max(first, second) + 1, shifting: first..<first + 1)
        entries[second].version = version
    }

    /// The current entry, if it is in the range, comes first, so that all the others are still to be played.
    public mutating func shuffle(_ range: Range<Int>) {
        var sources = Array(range).shuffled(using: &generator)
        if let index = sources.firstIndex(where: { $0 == current }) { sources.swapAt(0, index) }
        var targets = sources
        for (offset, source) in sources.enumerated() { targets[source - range.lowerBound] = range.lowerBound + offset }
        entries.replaceSubrange(range, with: sources.map { entries[$0] })
        reposition { range.contains($0) ? targets[$0 - range.lowerBound] : $0 }
        record(range)
    }

    public mutating func setPriority(_ priority: UInt8, of range: Range<Int>) {
        let changed = range.filter { entries[$0].priority != priority }
        guard let first = changed.first, let last = changed.last else { return }
        let raised = Set(changed.lazy.filter { [entries] in entries[$0].priority < priority })
        record(first..<last + 1, shifting: 0..<0)
        for position in changed { (entries[position].priority, entries[position].version) = (priority, version) }
        shuffled?.applyPriorities(raised: raised, entries: entries)
    }

    public mutating func setDetails(song: Song?, range: TimeRange, at position: Int) {
        entries[position].details = song == nil && range == .whole ? nil : QueueEntry.Details(song: song, range: range)
        record(position..<position + 1)
    }

    /// Makes clients fetch these songs again.
    public mutating func refresh(songs: Set<SongID>) {
        let positions = entries.indices.filter { songs.contains(entries[$0].songID) }
        guard !positions.isEmpty else { return }
        advanceVersion()
        for position in positions { entries[position].version = version }
    }

    // MARK: Play order

    public mutating func setRandom(_ isRandom: Bool) {
        shuffled = isRandom ? ShuffledOrder(entries: entries, current: current, using: &generator) : nil
    }

    public var first: Int? { shuffled.map(\.first) ?? entries.indices.first }
    public var last: Int? { shuffled.map(\.last) ?? entries.indices.last }

    /// The position that follows the current one in this pass.
    public var following: Int? { upcoming.first { _ in true } }

    /// The rest of this pass.
    public var upcoming: AnySequence<Int> {
        guard let current else { return AnySequence([]) }
        return shuffled.map { AnySequence($0.upcoming.lazy.map(Int.init)) } ?? AnySequence(current + 1..<count)
    }

    public var preceding: Int? {
        guard let current else { return nil }
        return shuffled.map(\.preceding) ?? (current > 0 ? current - 1 : nil)
    }

    public enum Step: Sendable {
        /// To the entry that the order leads to, which starts a new pass after the last.
        case onward
        case back
        /// To any entry. In random mode no other entry loses its turn.
        case jump
    }

    public mutating func select(_ position: Int?, by step: Step) {
        current = position
        shuffled?.select(position, by: step, entries: entries, using: &generator)
    }

    /// A priority is used up by playing.
    public mutating func clearPriority(at position: Int) {
        guard entries[position].priority != 0 else { return }
        entries[position].priority = 0
        record(position..<position + 1)
    }

    // MARK: Bookkeeping

    private mutating func reposition(_ newPosition: (Int) -> Int?) {
        let hadCurrent = current != nil
        current = current.flatMap(newPosition)
        shuffled?.reposition(newPosition)
        if hadCurrent && current == nil { select(nil, by: .jump) }
    }

    private mutating func advanceVersion() {
        version += 1
        guard version > Int32.max else { return }
        // A client that knows a higher version than the queue's gets everything.
        version = 1
        for index in entries.indices { entries[index].version = 1 }
    }

    /// `changed` must be saved again, and clients must fetch `shifting` again.
    private mutating func record(_ changed: Range<Int>, shifting: Range<Int>? = nil) {
        advanceVersion()
        for position in shifting ?? changed { entries[position].version = version }
        untouched = (
            min(untouched?.front ?? .max, changed.lowerBound), min(untouched?.back ?? .max, count - changed.upperBound)
        )
    }
}
