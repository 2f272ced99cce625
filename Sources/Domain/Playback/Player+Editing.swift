import Library
import Model
import Platform

/// Where in the queue something goes.
public enum Destination: Sendable {
    case position(Int)
    /// With this many entries between it and the current one.
    case afterCurrent(Int)
    case beforeCurrent(Int)

    var isRelative: Bool { if case .position = self { false } else { true } }
}

/// Edits of the queue, with their checks and their effects on playback.
extension Player {
    /// The part of a client's range that exists. Only its start must.
    public func existing(_ range: Range<Int>) throws(Failure) -> Range<Int> {
        guard range.lowerBound <= queue.count else { throw Failure.badPosition }
        return range.clamped(to: queue.entries.indices)
    }

    /// Without a destination, the end of the queue.
    public func position(for destination: Destination?) throws(Failure) -> Int {
        try position(for: destination ?? .position(queue.count), count: queue.count, current: queue.current)
    }

    /// Returns the position of the first.
    @discardableResult
    public func add(_ songs: [SongReference], at destination: Destination?) throws -> Int {
        let position = try position(for: destination)
        guard songs.count <= lengthLimit - queue.count else {
            throw Failure(.queueFull, "The queue would be longer than max_playlist_length (\(lengthLimit))")
        }
        queue.insert(songs.map(QueueEntry.init), at: position)
        return position
    }

    public func load(_ songs: [SongReference], at destination: Destination?, fromPlaylist name: Bytes) throws {
        try add(songs, at: destination)
        lastPlaylist = name
    }

    public func clear() {
        stop()
        queue.remove(queue.entries.indices)
        lastPlaylist = ""
        changes.insert(.queue)
    }

    public func remove(_ range: Range<Int>) throws {
        let range = try existing(range)
        try leaveCurrent(if: range.contains)
        queue.remove(range)
    }

    public func move(_ range: Range<Int>, to destination: Destination) throws {
        var current = queue.current
        if destination.isRelative {
            guard let position = current else { throw Failure.noCurrentSong }
            guard !range.contains(position) else {
                throw Failure(.argument, "Cannot move current song relative to itself")
            }
            if position >= range.upperBound { current = position - range.count }
        }
        guard range.count <= queue.count else { throw Failure.badPosition }
        let target = try position(for: destination, count: queue.count - range.count, current: current)
        guard
            [range.lowerBound, range.upperBound - 1, target + range.count - 1].allSatisfy(
                queue.entries.indices.contains)
        else { throw Failure.badPosition }
        if !range.isEmpty { queue.move(range, to: target) }
    }

    public func swap(_ first: Int, _ second: Int) throws {
        guard max(first, second) < queue.count else { throw Failure.badPosition }
        queue.swap(first, second)
    }

    public func shuffle(_ range: Range<Int>) throws {
        let range = try existing(range)
        guard range.count > 1 else { return }
        if state == .stop { queue.select(nil, by: .jump) }
        queue.shuffle(range)
    }

    public func setPriority(_ priority: UInt8, of range: Range<Int>) throws {
        queue.setPriority(priority, of: try existing(range))
    }

    public func setRange(_ range: TimeRange, at position: Int) throws {
        guard state == .stop || position != queue.current else {
            throw Failure(.permission, "Cannot edit the current song")
        }
        var range = range
        if let duration = try fullSong(at: position).duration {
            guard range.start <= duration * 1000 else { throw Failure(.argument, "Invalid start offset") }
            if range.end ?? 0 >= duration * 1000 { range.end = nil }
        }
        queue.setDetails(song: queue.entries[position].details?.song, range: range, at: position)
    }

    public func editTags(at position: Int, _ edit: (inout Tags) -> Void) throws {
        let entry = queue.entries[position]
        guard var song = entry.details?.song, song.isRemote else {
            throw Failure(.permission, "Cannot edit tags of local file")
        }
        edit(&song.tags)
        queue.setDetails(song: song, range: entry.range, at: position)
    }

    func apply(_ changes: LibraryChanges) {
        // As in MPD, a song that is sounding may finish although its file is gone.
        let spared = state == .stop ? nil : queue.current.map { queue.entries[$0].id }
        if !changes.removed.isEmpty { queue.remove { changes.removed.contains($0.songID) && $0.id != spared } }
        guard !changes.altered.isEmpty else { return }
        queue.refresh(songs: changes.altered)
        forgetSuccessor()
    }

    /// Playback goes on with the first entry that stays, unless it was paused.
    private func leaveCurrent(if isDoomed: (Int) -> Bool) throws {
        guard state != .stop, let current = queue.current, isDoomed(current) else { return }
        var survivor = queue.upcoming.first { !isDoomed($0) }
        if survivor == nil, options.repeats {
            survivor = queue.first.flatMap { isDoomed($0) ? nil : $0 } ?? queue.entries.indices.first { !isDoomed($0) }
        }
        if successor(honouringSingle: true) == current { survivor = nil }
        if let survivor, state == .play { return try start(survivor, by: .onward) }
        stop()
        queue.select(survivor, by: .onward)
    }

    private func position(for destination: Destination, count: Int, current: Int?) throws(Failure) -> Int {
        let (position, number): (Int?, Int) =
            switch destination {
            case .position(let position): (position, position)
            case .afterCurrent(let gap): (current.map { $0 + 1 + gap }, gap)
            case .beforeCurrent(let gap): (current.map { $0 - gap }, gap)
            }
        guard let position else { throw Failure.noCurrentSong }
        guard (0...count).contains(position) else { throw Failure(.argument, "Number too large: \(number)") }
        return position
    }
}
