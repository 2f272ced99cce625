import Model
import Platform
import Repositories

/// A player's entries, with their ids, their versions and their order of play. Callers check positions first.
public struct Queue: Sendable {
    public private(set) var entries: QueueEntries = QueueEntries()
    /// Grows with every change.
    public private(set) var version: UInt32
    private var versions: PositionVersions = PositionVersions()
    private(set) var order: PlayOrder
    var journal: QueueJournal = QueueJournal()
    private var absent: AbsentEntries = AbsentEntries()
    /// The absent entry that was the current one when its song vanished, unless another has been since.
    private var absentCurrent: EntryID?

    private var nextID: Int32 = 1

    init(version: UInt32 = 1, generator: SeededGenerator = SeededGenerator()) {
        self.version = version
        order = PlayOrder(generator: generator)
    }

    public var count: Int { entries.count }

    /// The position of the entry that is playing, or that `play` would start with.
    public var current: Int? { order.current }
    /// Every position, as this pass plays them.
    public var positionsInPlayOrder: [Int] { order.all }

    /// The library's songs among the current entry and those that are to play after it.
    public func songsAhead(limit: Int) -> [SongID] {
        let positions = current.map { [$0] + order.upcoming.prefix(limit) } ?? Array(entries.indices.prefix(limit))
        return positions.map { entries[$0].songID }.filter { $0 != .unknown }
    }

    public func position(of id: EntryID) throws(Failure) -> Int {
        guard let position = entries.position(of: id) else { throw Failure.noSuchSong }
        return position
    }

    /// The positions of those of the entries that exist.
    public func positions(of ids: [EntryID]) -> [EntryID: Int] {
        let wanted = Set(ids)
        guard let lowest = ids.min(), let highest = ids.max() else { return [:] }
        var positions: [EntryID: Int] = [:]
        for (position, entry) in entries.enumerated() where (lowest...highest).contains(entry.id) {
            if wanted.contains(entry.id) { positions[entry.id] = position }
        }
        return positions
    }

    /// The part of a client's range that exists. Only its start must.
    public func existing(_ range: Range<Int>) throws(Failure) -> Range<Int> {
        guard range.lowerBound <= count else { throw Failure.badPosition }
        return range.clamped(to: entries.indices)
    }

    /// The positions that a client which knows the version `known` must fetch again.
    public func changes(since known: UInt32, in window: Range<Int>) -> LazyFilterSequence<Range<Int>> {
        window.clamped(to: entries.indices).lazy.filter { [version, versions] in
            known > version || versions[$0] > known
        }
    }

    // MARK: Editing

    mutating func insert(_ new: consuming [QueueEntry], at position: Int) {
        guard !new.isEmpty else { return }
        let added = position..<position + new.count
        let hasRunOutOfIDs = Int(nextID) + new.count > Int32.max
        if hasRunOutOfIDs {
            nextID = 1
            entries = QueueEntries(numbered(Array(entries)))
        }
        let numberedNew = numbered(new)
        entries.replace(position..<position, with: numberedNew)
        for index in absent.items.indices where hasRunOutOfIDs {
            absent.items[index].entry.id = EntryID(nextID)
            nextID += 1
        }
        order.didInsert(added, entries: entries)
        save(added, inPlaceOf: 0)
        advanceVersion(of: hasRunOutOfIDs ? entries.indices : position..<count)
    }

    private mutating func numbered(_ entries: consuming [QueueEntry]) -> [QueueEntry] {
        for index in entries.indices {
            entries[index].id = EntryID(nextID)
            nextID += 1
        }
        return entries
    }

    /// If the current entry goes, there is none afterwards.
    mutating func remove(_ range: Range<Int>) {
        guard !range.isEmpty else { return }
        entries.replace(range, with: [])
        order.didMove(entries: entries) { position in
            if range.contains(position) { return nil }
            return position < range.lowerBound ? position : position - range.count
        }
        save(range.lowerBound..<range.lowerBound, inPlaceOf: range.count)
        advanceVersion(of: range.lowerBound..<count)
    }

    /// The absent entries go too.
    mutating func removeAll() {
        forgetAbsentEntries(beyond: 0)
        remove(entries.indices)
    }

    /// `destination` is the first moved entry's position afterwards.
    mutating func move(_ range: Range<Int>, to destination: Int) {
        let affected = min(range.lowerBound, destination)..<max(range.upperBound, destination + range.count)
        let moved = Array(entries[range])
        entries.replace(range, with: [])
        save(range.lowerBound..<range.lowerBound, inPlaceOf: range.count)
        entries.replace(destination..<destination, with: moved)
        save(destination..<destination + range.count, inPlaceOf: 0)
        let shiftOfOthers = destination < range.lowerBound ? range.count : -range.count
        order.didMove(entries: entries) { position in
            if range.contains(position) { return position - range.lowerBound + destination }
            return affected.contains(position) ? position + shiftOfOthers : position
        }
        advanceVersion(of: affected)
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
        record([first, second])
    }

    /// The current entry, if it is in the range, comes first, so that all the others are still to be played.
    mutating func shuffle(_ range: Range<Int>) {
        var oldPositions = Array(range).shuffled(using: &order.generator)
        if let current, let index = oldPositions.firstIndex(of: current) { oldPositions.swapAt(0, index) }
        var newPositions = oldPositions
        for (new, old) in zip(range, oldPositions) { newPositions[old - range.lowerBound] = new }
        entries.replace(range, with: oldPositions.map { entries[$0] })
        order.didMove(entries: entries) { range.contains($0) ? newPositions[$0 - range.lowerBound] : $0 }
        save(range, inPlaceOf: range.count)
        advanceVersion(of: range)
    }

    /// The ranges may overlap.
    mutating func setPriority(_ priority: UInt8, of ranges: [Range<Int>]) {
        var changed: [Int] = []
        var end = 0
        for range in ranges.sorted(by: { $0.lowerBound < $1.lowerBound }) {
            changed += range.clamped(to: end..<count).filter { entries[$0].priority != priority }
            end = max(end, range.upperBound)
        }
        guard !changed.isEmpty else { return }
        let raised = Set(changed.filter { entries[$0].priority < priority })
        for position in changed { entries[position].priority = priority }
        record(changed)
        order.didChangePriorities(raised: raised, entries: entries)
    }

    /// For an entry whose turn has come, which therefore does not get another.
    mutating func setPriority(_ priority: UInt8, ofPlayed position: Int) {
        guard entries[position].priority != priority else { return }
        entries[position].priority = priority
        record([position])
    }

    mutating func setDetails(song: Song?, range: TimeRange, at position: Int) {
        let isPlain = song == nil && range == .whole
        entries[position].details = isPlain ? nil : QueueEntry.Details(song: song, range: range)
        record([position])
    }

    /// Makes clients fetch these songs again.
    mutating func refresh(songs: Set<SongID>) {
        let positions = entries.enumerated().compactMap { songs.contains($1.songID) ? $0..<$0 + 1 : nil }
        if !positions.isEmpty { advanceVersion(of: positions) }
    }

    // MARK: Songs that vanish and return

    /// Takes entries out of sight. If the current one is among them, there is none until it returns.
    mutating func hide(where hasVanished: (QueueEntry) -> Bool) {
        guard entries.contains(where: hasVanished) else { return }
        if let current, hasVanished(entries[current]) { absentCurrent = entries[current].id }
        rearrange { entry, isVisible in isVisible && !hasVanished(entry) }
    }

    /// Brings hidden entries back to their places.
    mutating func reveal(where hasReturned: (QueueEntry) -> Bool) {
        guard absent.items.contains(where: { hasReturned($0.entry) }) else { return }
        rearrange { entry, isVisible in isVisible || hasReturned(entry) }
        if let absentCurrent, let position = try? position(of: absentCurrent) { select(position, by: .jump) }
    }

    mutating func forgetAbsentEntries(beyond limit: Int) {
        guard absent.items.count > limit else { return }
        absent.items = Array(absent.items.prefix(limit))
        journal = QueueJournal()
    }

    private mutating func rearrange(showing isToBeVisible: (QueueEntry, _ isVisible: Bool) -> Bool) {
        let former = (entries: entries, absent: exchange(&absent, with: AbsentEntries()))
        var visible: [QueueEntry] = []
        var newPositions = [Int?](repeating: nil, count: former.entries.count)
        var returned: [Int] = []
        former.absent.forEachEntry(former.entries[...], with: former.absent.items.indices) { entry, position in
            guard isToBeVisible(entry, position != nil) else {
                return absent.items.append(AbsentEntries.Item(place: visible.count, entry: entry))
            }
            if let position { newPositions[position] = visible.count } else { returned.append(visible.count) }
            visible.append(entry)
        }
        entries = QueueEntries(visible)
        order.didRearrange(adding: returned, entries: entries) { newPositions[$0] }
        let unmovedCount = zip(entries, former.entries).prefix { $0.id == $1.id }.count
        advanceVersion(of: unmovedCount..<count)
    }

    // MARK: The order of play

    mutating func setRandom(_ isRandom: Bool, albums: AlbumMap? = nil) {
        order.setRandom(isRandom, albums: albums, entries: entries)
    }

    mutating func passOver(allBut positions: Range<Int>) { order.passOver(allBut: positions) }

    mutating func follow(_ albums: AlbumMap) { order.follow(albums) }

    mutating func arrange() { order.arrange(entries: entries) }

    mutating func select(_ position: Int?, by step: PlayOrder.Step) {
        absentCurrent = nil
        order.select(position, by: step, entries: entries)
    }

    // MARK: Saving

    /// The current entry's position in the queue as it is saved, with the absent entries.
    var savedPosition: Int? {
        if let current { return current + absent.count(before: current) }
        guard let absentCurrent, let index = absent.items.firstIndex(where: { $0.entry.id == absentCurrent }) else {
            return nil
        }
        return absent.items[index].place + index
    }

    /// The edits that bring the saved queue up to date. Afterwards it counts as saved.
    mutating func takeEdits() -> [QueueEdit] {
        journal.takeEdits { [absent, entries] in absent.merging(entries[...], with: absent.items.indices) }
    }

    // MARK: Bookkeeping

    /// Notes that the entries at these positions have changed in place.
    private mutating func record(_ positions: [Int]) {
        var runs: [Range<Int>] = []
        var rest = positions[...]
        while let first = rest.first {
            let runLength = zip(rest, first...).prefix { $0 == $1 }.count
            runs.append(first..<first + runLength)
            rest = rest.dropFirst(runLength)
        }
        for run in runs { save(run, inPlaceOf: run.count) }
        advanceVersion(of: runs)
    }

    /// Notes for the next save that the entries in `new` have taken the place of `oldCount` others.
    private mutating func save(_ new: Range<Int>, inPlaceOf oldCount: Int) {
        let inner = absent.follow(
            replacing: new.lowerBound..<new.lowerBound + oldCount, with: new.count,
            isAppending: oldCount == 0 && new.upperBound == count)
        journal.record(
            keptFront: new.lowerBound + inner.lowerBound, count: new.count + inner.count,
            keptBack: count - new.upperBound + absent.items.count - inner.upperBound
        ) { [absent, entries] in absent.merging(entries[new], with: inner) }
    }

    private mutating func advanceVersion(of positions: Range<Int>) { advanceVersion(of: [positions]) }

    private mutating func advanceVersion(of runs: [Range<Int>]) {
        version += 1
        if version > Int32.max {
            // A client that knows a higher version than the queue's gets everything.
            version = 1
            versions = PositionVersions()
            versions.set(entries.indices, to: version)
        }
        for run in runs { versions.set(run, to: version) }
    }
}
