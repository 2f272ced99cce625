import Model
import Platform

/// Where in the queue something goes.
public enum Destination: Sendable {
    case end
    case position(Int)
    /// With this many entries between it and the current one.
    case afterCurrent(Int)
    case beforeCurrent(Int)

    fileprivate var isRelative: Bool {
        switch self {
        case .end, .position: false
        case .afterCurrent, .beforeCurrent: true
        }
    }

    /// The position that this means in a queue of `count` entries.
    fileprivate func position(count: Int, current: Int?) throws(Failure) -> Int {
        func checked(_ position: Int?, given number: Int) throws(Failure) -> Int {
            guard let position else { throw Failure.noCurrentSong }
            guard (0...count).contains(position) else { throw Failure(.argument, "Number too large: \(number)") }
            return position
        }
        switch self {
        case .end: return count
        case .position(let position): return try checked(position, given: position)
        case .afterCurrent(let gap): return try checked(current.map { $0 + 1 + gap }, given: gap)
        case .beforeCurrent(let gap): return try checked(current.map { $0 - gap }, given: gap)
        }
    }
}

/// Edits of the queue, with their checks and their effects on playback. One that throws has changed nothing.
extension PlayerState {
    public func position(for destination: Destination) throws(Failure) -> Int {
        try destination.position(count: queue.count, current: queue.current)
    }

    /// Returns the positions of the new entries. `playlist` is where the songs come from, if they come from one.
    @discardableResult
    public mutating func add(_ songs: [SongReference], at destination: Destination, from playlist: URI? = nil) throws
        -> Range<Int>
    {
        let position = try position(for: destination)
        try checkLength(queue.count + songs.count)
        queue.insert(songs.map(QueueEntry.init), at: position)
        queue.forgetAbsentEntries(beyond: lengthLimit - queue.count)
        if let playlist { lastPlaylist = playlist }
        return position..<position + songs.count
    }

    public mutating func clear() {
        stop()
        queue.removeAll()
        lastPlaylist = .root
        changes.insert(.queue)
    }

    /// If the song that is playing goes, playback goes on with the first that stays, unless it was paused.
    public mutating func remove(_ range: Range<Int>) throws {
        let range = try queue.existing(range)
        if playback != .stop, let current = queue.current, range.contains(current) {
            queue.arrange()
            let survivor = queue.order.afterRemoving(range, with: options)
            if let survivor, playback == .play {
                try start(survivor, by: .onward, because: .removed)
            } else {
                stop(because: .removed)
                queue.select(survivor, by: .onward)
            }
        }
        queue.remove(range)
    }

    /// The destination counts in the queue as it is without the moved entries.
    public mutating func move(_ range: Range<Int>, to destination: Destination) throws {
        var currentWithoutRange = queue.current
        if destination.isRelative {
            guard let current = queue.current else { throw Failure.noCurrentSong }
            guard !range.contains(current) else {
                throw Failure(.argument, "Cannot move current song relative to itself")
            }
            if current >= range.upperBound { currentWithoutRange = current - range.count }
        }
        guard range.count <= queue.count else { throw Failure.badPosition }
        let target = try destination.position(count: queue.count - range.count, current: currentWithoutRange)
        let touched = [range.lowerBound, range.upperBound - 1, target + range.count - 1]
        guard touched.allSatisfy(queue.entries.indices.contains) else { throw Failure.badPosition }
        if !range.isEmpty { queue.move(range, to: target) }
    }

    public mutating func swap(_ first: Int, _ second: Int) throws {
        guard max(first, second) < queue.count else { throw Failure.badPosition }
        queue.swap(first, second)
    }

    public mutating func shuffle(_ range: Range<Int>) throws {
        let range = try queue.existing(range)
        guard range.count > 1 else { return }
        if playback == .stop { queue.select(nil, by: .jump) }
        queue.shuffle(range)
    }

    public mutating func setPriority(_ priority: UInt8, of ranges: [Range<Int>]) throws {
        queue.setPriority(priority, of: try ranges.map(queue.existing))
    }

    /// Has only a part of an entry's song played.
    public mutating func setRange(_ range: TimeRange, at position: Int) throws {
        guard playback == .stop || position != queue.current else {
            throw Failure(.permission, "Cannot edit the current song")
        }
        let entry = queue.entries[position]
        var range = range
        if let duration = try lookUpSong(entry.reference).duration {
            guard range.start <= duration else { throw Failure(.argument, "Invalid start offset") }
            if range.end ?? .zero >= duration { range.end = nil }
        }
        queue.setDetails(song: entry.details?.song, range: range, at: position)
    }

    /// Only a stream's tags can be edited.
    public mutating func editTags(at position: Int, _ edit: (inout Tags) -> Void) throws {
        let entry = queue.entries[position]
        guard var song = entry.details?.song, song.isRemote else {
            throw Failure(.permission, "Cannot edit tags of local file")
        }
        edit(&song.tags)
        queue.setDetails(song: song, range: entry.range, at: position)
    }

    func checkLength(_ length: Int) throws(Failure) {
        guard length <= lengthLimit else {
            throw Failure(.queueFull, "The queue would be longer than max_playlist_length (\(lengthLimit))")
        }
    }
}
