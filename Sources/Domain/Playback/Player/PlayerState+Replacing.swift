import Model
import Platform

/// A queue and the place in it, with all that is needed to bring them back.
public struct QueueSnapshot: Sendable {
    public var entries: QueueEntries
    var current: Int?
    var playback: PlaybackState
    var elapsed: TimeSpan
    var lastPlaylist: URI

    /// Leaves out some entries. If the current one is among them, nothing plays after a restore.
    public mutating func removeEntries(where isUnwanted: (QueueEntry) -> Bool) {
        if let position = current {
            current = isUnwanted(entries[position]) ? nil : entries[..<position].count { !isUnwanted($0) }
        }
        entries = QueueEntries(entries.filter { !isUnwanted($0) })
    }
}

/// Changes that take several steps, each of which depends on the queue as the one before has left it.
extension PlayerState {
    /// Where a new queue starts playing.
    public enum Opening: Sendable {
        case position(Int)
        /// The songs are shuffled, and the first plays.
        case shuffled
    }

    /// Puts songs right after the current one, or first if there is none. Returns their positions.
    @discardableResult
    public mutating func addNext(_ songs: [SongReference], from playlist: URI? = nil) throws -> Range<Int> {
        let added = try add(songs, at: placeOfNext, from: playlist)
        try putFirstInRandomOrder(added)
        return added
    }

    /// Moves an entry to where `addNext` would put it.
    public mutating func moveNext(_ id: EntryID) throws {
        let old = try queue.position(of: id)
        try move(old..<old + 1, to: placeOfNext)
        let new = try queue.position(of: id)
        try putFirstInRandomOrder(new..<new + 1)
    }

    /// Plays these songs in place of the whole queue. There must be some.
    public mutating func replaceQueue(with songs: [SongReference], from playlist: URI?, opening: Opening) throws {
        try checkLength(songs.count)
        var first = 0
        if case .position(let position) = opening { first = position }
        guard songs.indices.contains(first) else { throw Failure.badPosition }
        // The player does not stop in between, so the outputs stay open.
        replaceEntries(with: songs.map(QueueEntry.init), from: playlist ?? .root)
        if case .shuffled = opening { queue.shuffle(queue.entries.indices) }
        try startInNewQueue(first, at: nil, isPaused: false)
    }

    /// Makes these songs the queue. `kept` is the place among them of the current song, which then goes on undisturbed.
    /// Without one, the player stops.
    public mutating func replaceQueue(with songs: [SongReference], keepingCurrentAt kept: Int?) throws {
        try checkLength(songs.count)
        guard let kept, let current = queue.current else {
            clear()
            try add(songs, at: .end)
            return
        }
        try remove(current + 1..<queue.count)
        try remove(0..<current)
        try add(Array(songs[..<kept]), at: .position(0))
        try add(Array(songs[(kept + 1)...]), at: .end)
    }

    public var snapshot: QueueSnapshot {
        QueueSnapshot(
            entries: queue.entries, current: queue.current, playback: playback,
            elapsed: isEndless ? .zero : listen?.position ?? .zero, lastPlaylist: lastPlaylist)
    }

    /// Brings back a queue, and plays or pauses where it did.
    public mutating func restore(_ snapshot: QueueSnapshot) throws {
        replaceEntries(with: Array(snapshot.entries), from: snapshot.lastPlaylist)
        queue.select(snapshot.current, by: .jump)
        // A new shuffle puts the entries that have a priority first.
        beginPass()
        guard snapshot.playback != .stop, let position = snapshot.current else { return stop() }
        try startInNewQueue(position, at: snapshot.elapsed, isPaused: snapshot.playback == .pause)
    }

    private var placeOfNext: Destination { queue.current == nil ? .position(0) : .afterCurrent(0) }

    /// In random mode a place in the queue means nothing, so the highest priority stands in for it.
    private mutating func putFirstInRandomOrder(_ positions: Range<Int>) throws {
        if options.isRandom { try setPriority(.max, of: [positions]) }
    }

    private mutating func replaceEntries(with entries: [QueueEntry], from playlist: URI) {
        queue.removeAll()
        queue.insert(entries, at: 0)
        lastPlaylist = playlist
    }

    /// The song that was playing has left the queue, so it must end even if the new one cannot start.
    private mutating func startInNewQueue(_ position: Int, at time: TimeSpan?, isPaused: Bool) throws {
        clearError()
        do {
            try start(position, by: .jump, at: time, isPaused: isPaused)
        } catch {
            stop()
            throw error
        }
    }
}
