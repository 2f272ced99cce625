import Catalog
import Model
import Platform
import Playback

/// A replaced queue that has been looked over and can be brought back at once.
public struct PreparedUndo: Sendable {
    let id: UndoID
    let snapshot: QueueSnapshot
    /// How many of its entries cannot be brought back.
    public let droppedCount: Int

    public var count: Int { snapshot.entries.count }
}

/// Playing music at once: after the current song, at the end of the queue, or in its place, with a way back.
/// Each is one change, so no other client can come between the queueing and the playing.
public struct MusicStarter: Service {
    /// Which of the new songs plays first.
    public enum First: Sendable {
        case top
        /// The songs are shuffled.
        case random
        /// The song that the caller saw at this position of a list. Songs that are missing may have moved it up, so
        /// this is its last copy there or above. Without one, the top song plays.
        case song(URI, seenAt: Int)
    }

    public nonisolated static let permission: Permissions = .player

    private static let notKept: Failure = Failure(.missing, "That queue is no longer kept")

    private let caller: Caller
    private var backend: Backend { caller.backend }

    public init(_ grant: Grant) { caller = grant.caller }

    /// Puts the music after the current song and plays it. The rest of the queue stays.
    public func playNow(_ music: FoundMusic) throws {
        try checkHasSongs(music)
        try caller.changePlayer { try $0.play($0.addNext(music.songs, from: music.playlist).first) }
    }

    /// Puts the music at the end of the queue and plays it.
    public func appendAndPlay(_ music: FoundMusic) throws {
        try checkHasSongs(music)
        try caller.changePlayer { try $0.play($0.add(music.songs, at: .end, from: music.playlist).first) }
    }

    // MARK: Replacing the queue

    /// Plays the music in place of the queue. Returns the way back, unless the queue was empty.
    /// With `earlier`, the way back stays that of an earlier replacement, so that one undo takes back both.
    public func replaceQueue(with music: FoundMusic, first: First, continuing earlier: UndoID?) throws -> UndoID? {
        try checkHasSongs(music)
        let opening = try opening(of: music, for: first)
        return try keepingWayBack(continuing: earlier) { state in
            try state.replaceQueue(with: music.songs, from: music.playlist, opening: opening)
        }
    }

    /// Makes the music the queue, and starts nothing. If the current song is in it, that goes on undisturbed.
    public func setQueue(to music: FoundMusic) throws {
        let queue = caller.player.state.queue
        let kept = try queue.current.flatMap { position in
            let current = try backend.catalog.lookUp { try $0.song(queue.entries[position].reference) }
            let copies = music.songs.indices.filter { index in
                switch music.songs[index] {
                case .library(let id): id == current.id
                case .other(let song): song.uri == current.uri
                }
            }
            return copies.min { abs($0 - position) < abs($1 - position) }
        }
        try caller.changePlayer { try $0.replaceQueue(with: music.songs, keepingCurrentAt: kept) }
    }

    /// As `replaceQueue`, with nothing.
    public func clearQueue(continuing earlier: UndoID?) -> UndoID? {
        keepingWayBack(continuing: earlier) { $0.clear() }
    }

    /// Leaves out what this caller could not add itself: songs that have left the library, and files outside it.
    public func prepareUndo(_ id: UndoID) async throws -> PreparedUndo {
        guard var snapshot = backend.replacedQueues.snapshot(id) else { throw Self.notKept }
        let countBefore = snapshot.entries.count
        let ids = snapshot.entries.map(\.songID)
        let stillInLibrary = try await backend.catalog.lookUp(count: ids.count) { lookup in
            try Set(ids).filter { try lookup.presentSong($0) != nil }
        }
        snapshot.removeEntries { entry in
            switch entry.reference {
            case .library(let id): !stillInLibrary.contains(id)
            case .other(let song): song.uri.isAbsolute && !caller.mayNameFiles
            }
        }
        return PreparedUndo(id: id, snapshot: snapshot, droppedCount: countBefore - snapshot.entries.count)
    }

    /// Brings back the entries with their priorities, ranges and tags, and plays or pauses where the queue did.
    public func undo(_ prepared: PreparedUndo) throws {
        // In a command list, the caller may have changed partitions since the look-up.
        guard backend.replacedQueues.has(prepared.id, of: caller.player.name) else { throw Self.notKept }
        try caller.changePlayer { try $0.restore(prepared.snapshot) }
        backend.replacedQueues.forget(prepared.id)
    }

    private func keepingWayBack(continuing earlier: UndoID?, _ replace: (inout PlayerState) throws -> Void) rethrows
        -> UndoID?
    {
        let replaced = try caller.changePlayer { state in
            let snapshot = state.snapshot
            try replace(&state)
            return snapshot
        }
        if let earlier, backend.replacedQueues.has(earlier, of: caller.player.name) {
            backend.replacedQueues.renew(earlier)
            return earlier
        }
        return replaced.entries.isEmpty ? nil : backend.replacedQueues.keep(replaced, of: caller.player.name)
    }

    private func opening(of music: FoundMusic, for first: First) throws -> PlayerState.Opening {
        switch first {
        case .top:
            return .position(0)
        case .random:
            return .shuffled
        case .song(let uri, let seenAt):
            let wantedID = try backend.catalog.lookUp { try $0.songID(at: uri) }
            let position = music.songs.prefix(seenAt + 1).lastIndex { reference in
                switch reference {
                case .library(let id): id == wantedID
                // The caller has seen a stream's URL without its password.
                case .other(let song): song.uri.shown == uri.shown
                }
            }
            return .position(position ?? 0)
        }
    }

    private func checkHasSongs(_ music: FoundMusic) throws {
        guard !music.songs.isEmpty else { throw Failure(.missing, "There is nothing to play in there.") }
    }
}
