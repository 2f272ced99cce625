import Model
import Platform
import Playback

/// Music that has been looked up and can be queued at once. Only `QueueAdder` gives it out.
public struct FoundMusic: Sendable {
    let songs: [SongReference]
    /// The playlist that it comes from, if it does.
    let playlist: URI?

    public var count: Int { songs.count }
}

/// Adding to the queue of the caller's partition.
///
/// Looking up can wait for a disk or the network, and leaves the queue alone. The change that follows is one synchronous step.
public struct QueueAdder: Service {
    public nonisolated static let permission: Permissions = .add

    private let caller: Caller

    public init(_ grant: Grant) { caller = grant.caller }

    public func lookUp(_ source: MusicSource) async throws -> FoundMusic {
        let songs = try await caller.songs(in: source)
        guard case .playlist(let name, let window) = source else { return FoundMusic(songs: songs, playlist: nil) }
        // A client that loads a part may come back for the next.
        if window.lowerBound == 0, window.upperBound > songs.count {
            caller.backend.smartPlaylists.reshuffle(name.bytes)
        }
        return FoundMusic(songs: songs, playlist: name)
    }

    /// Throws if `add` would refuse the destination just now.
    public func check(_ destination: Destination) throws { _ = try caller.player.state.position(for: destination) }

    /// Returns the first new entry.
    @discardableResult
    public func add(_ music: FoundMusic, at destination: Destination) throws -> EntryID? {
        try caller.changePlayer { state in
            try state.add(music.songs, at: destination, from: music.playlist).first.map { state.queue.entries[$0].id }
        }
    }

    /// Has the music play after the current song, in random mode too.
    public func addNext(_ music: FoundMusic) throws {
        try caller.changePlayer { try $0.addNext(music.songs, from: music.playlist) }
    }

    /// Has only a part of an entry's song played.
    public func setRange(_ range: TimeRange, of entry: EntryID) throws {
        try caller.changePlayer { try $0.setRange(range, at: $0.queue.position(of: entry)) }
    }

    public func addTag(_ tag: Tag, _ value: Bytes, to stream: EntryID) throws {
        try editTags(of: stream) { $0.add(tag, value) }
    }

    public func clearTags(_ tags: TagSet, of stream: EntryID) throws {
        try editTags(of: stream) { $0 = $0.keeping(TagSet.all.subtracting(tags)) }
    }

    private func editTags(of stream: EntryID, _ edit: (inout Tags) -> Void) throws {
        try caller.changePlayer { try $0.editTags(at: $0.queue.position(of: stream), edit) }
    }
}
