import Model
import Platform

/// Which position of a queue is current, and the order in which the others play.
///
/// A pass plays each entry once: front to back, or in random mode as a `ShuffledOrder` says.
struct PlayOrder: Sendable {
    /// How the current position moves.
    enum Step: Sendable {
        /// To the entry that the order leads to, which starts a new pass after the last.
        case onward
        case back
        /// To any entry. In random mode no other entry loses its turn.
        case jump
    }

    /// The position that is playing, or that `play` would start with.
    private(set) var current: Int?
    var generator: SeededGenerator

    private var count: Int = 0
    /// Nil unless random mode is on.
    private var shuffled: ShuffledOrder?

    init(generator: SeededGenerator) { self.generator = generator }

    // MARK: This pass

    /// Where a pass begins.
    var first: Int? { shuffled.map(\.first) ?? (0..<count).first }
    var last: Int? { shuffled.map(\.last) ?? (0..<count).last }

    var all: [Int] { shuffled.map { $0.positions.map(Int.init) } ?? Array(0..<count) }

    /// The positions that are still to come.
    var upcoming: AnySequence<Int> {
        guard let current else { return AnySequence([]) }
        guard let shuffled else { return AnySequence(current + 1..<count) }
        return AnySequence(shuffled.upcoming.lazy.map(Int.init))
    }

    /// The positions that have had their turn before the current one, the earliest first.
    var past: AnySequence<Int> {
        shuffled.map { AnySequence($0.past.lazy.map(Int.init)) } ?? AnySequence(0..<(current ?? count))
    }

    /// The position after the current one.
    var following: Int? {
        guard let current else { return nil }
        guard let shuffled else { return current + 1 < count ? current + 1 : nil }
        return shuffled.upcoming.first.map(Int.init)
    }

    /// The position before the current one.
    var preceding: Int? {
        guard let current else { return nil }
        guard let shuffled else { return current > 0 ? current - 1 : nil }
        return shuffled.preceding
    }

    // MARK: Where the options lead

    /// The position to play when the current song has come to its end.
    func afterFinishing(with options: PlaybackOptions) -> Int? {
        let repeatsOneSong = options.single != .off && options.repeats && options.consume == .off
        return repeatsOneSong ? current : afterSkipping(with: options)
    }

    /// The position that `next` goes to. Single mode does not hold it back.
    func afterSkipping(with options: PlaybackOptions) -> Int? {
        guard current != nil else { return nil }
        let isLastToBeConsumed = options.consume != .off && count == 1
        return following ?? (options.repeats && !isLastToBeConsumed ? first : nil)
    }

    /// The position that clients are told is next. As in MPD, it takes no account of consume mode.
    func announcedNext(with options: PlaybackOptions) -> Int? {
        var options = options
        options.consume = .off
        return afterFinishing(with: options)
    }

    /// The position that `previous` goes to. At the start of a pass that does not repeat, the song begins again.
    func afterGoingBack(with options: PlaybackOptions) -> Int? {
        guard let current else { return nil }
        return preceding ?? (options.repeats ? last : nil) ?? current
    }

    /// The position to go on with when `removed`, which holds the current one, leaves the queue.
    func afterRemoving(_ removed: Range<Int>, with options: PlaybackOptions) -> Int? {
        guard afterFinishing(with: options) != current else { return nil }
        if let survivor = upcoming.first(where: { !removed.contains($0) }) { return survivor }
        guard options.repeats else { return nil }
        if let first, !removed.contains(first) { return first }
        return (0..<count).first { !removed.contains($0) }
    }

    // MARK: Following the queue. `entries` are always the queue's, as they are after the change.

    mutating func select(_ position: Int?, by step: Step, entries: QueueEntries) {
        current = position
        shuffled?.select(position, by: step, entries: entries, using: &generator)
    }

    /// With `albums`, random mode plays them whole.
    mutating func setRandom(_ isRandom: Bool, albums: AlbumMap? = nil, entries: QueueEntries) {
        shuffled = isRandom ? ShuffledOrder(entries: entries, current: current, albums: albums, using: &generator) : nil
    }

    /// In random mode, has all other entries count as played.
    mutating func passOver(allBut positions: Range<Int>) { shuffled?.passOver(allBut: positions) }

    mutating func follow(_ albums: AlbumMap) { shuffled?.follow(albums) }

    /// While albums are played whole, this must come between a change and a question about what is to come.
    mutating func arrange(entries: QueueEntries) { shuffled?.arrange(entries: entries, using: &generator) }

    mutating func didInsert(_ added: Range<Int>, entries: QueueEntries) {
        let isAppended = added.upperBound == entries.count
        if !isAppended { didMove(entries: entries) { $0 < added.lowerBound ? $0 : $0 + added.count } }
        count = entries.count
        shuffled?.add(added, entries: entries, using: &generator)
    }

    /// `newPosition` tells where each old position has gone, or nil if its entry was removed.
    mutating func didMove(entries: QueueEntries, _ newPosition: (Int) -> Int?) {
        let hadCurrent = current != nil
        reposition(entries: entries, newPosition)
        if hadCurrent && current == nil { select(nil, by: .jump, entries: entries) }
    }

    /// As `didMove`, where entries have also come to the positions in `added`.
    mutating func didRearrange(adding added: [Int], entries: QueueEntries, _ newPosition: (Int) -> Int?) {
        let hadCurrent = current != nil
        reposition(entries: entries, newPosition)
        shuffled?.add(added, entries: entries, using: &generator)
        didChangePriorities(raised: [], entries: entries)
        if hadCurrent && current == nil { select(nil, by: .jump, entries: entries) }
    }

    mutating func didChangePriorities(raised: Set<Int>, entries: QueueEntries) {
        shuffled?.applyPriorities(raised: raised, entries: entries)
    }

    private mutating func reposition(entries: QueueEntries, _ newPosition: (Int) -> Int?) {
        count = entries.count
        current = current.flatMap(newPosition)
        shuffled?.reposition(newPosition)
    }
}
