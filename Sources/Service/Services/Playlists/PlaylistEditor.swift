import Catalog
import Model
import Platform
import Playback
import PlaylistFormats
import Playlists
import Scanning
import Sources
import UserData

/// Changing stored and smart playlists.
public struct PlaylistEditor: Service {
    public nonisolated static let permission: Permissions = .control

    let caller: Caller
    var backend: Backend { caller.backend }
    private var smart: SmartPlaylists { backend.smartPlaylists }

    public init(_ grant: Grant) { caller = grant.caller }

    /// Saves the queue of the caller's partition.
    public func saveQueue(as name: Bytes, mode: StoredPlaylists.SaveMode) async throws {
        let songs = caller.player.state.queue.entries.map(\.reference)
        let status = caller.player.status
        try await refuseIfSmart(name, as: mode == .create ? .exists : .argument)
        let entries = try await entries(for: songs)
        try await edit { try await $0.save(entries, as: name, mode: mode) }
        guard name == SavedQueue.playlistName else { return }
        try await notePlace(
            status.current.map { songs[$0.position] }, elapsed: status.progress?.elapsed ?? .zero, by: "MPD")
    }

    /// Creates the playlist if need be. Without a position, the songs go at its end.
    public func add(_ music: MusicSource, to name: Bytes, at position: Int?) async throws {
        try await refuseIfSmart(name)
        if case .songOrFolder(let uri) = music {
            // As in MPD, a bad position is reported first, and a forbidden path counts as a missing folder.
            if position != nil { try await backend.storedPlaylists.insert([], into: name, at: position) }
            guard caller.mayNameFiles || !uri.isAbsolute else { throw Failure.noSuchDirectory }
        }
        let entries = try await entries(for: caller.songs(in: music))
        try await edit { try await $0.insert(entries, into: name, at: position) }
    }

    public func clear(_ name: Bytes) async throws {
        try await refuseIfSmart(name)
        try await edit { try await $0.save([], as: name, mode: .replace) }
    }

    public func remove(_ positions: Range<Int>, from name: Bytes) async throws {
        try await refuseIfSmart(name)
        try await edit { try await $0.remove(positions, from: name) }
    }

    /// As in MPD, a move that would change nothing succeeds whether or not the playlist exists.
    public func move(_ positions: Range<Int>, to position: Int, in name: Bytes) async throws {
        try await refuseIfSmart(name)
        let changesNothing = positions.isEmpty || positions.lowerBound == position
        try await edit { if !changesNothing { try await $0.move(positions, to: position, in: name) } }
    }

    public func save(_ playlist: SmartPlaylist) async throws { try await edit { _ in try await smart.save(playlist) } }

    /// Its stickers and its id go with it.
    public func rename(_ name: Bytes, to newName: Bytes) async throws {
        try await edit { playlists in
            if try await isSmart(name) {
                try await smart.rename(name, to: newName)
            } else {
                try smart.checkIsFree(newName)
                try await playlists.rename(name, to: newName)
            }
            try await moveRecords(of: name, to: newName)
        }
    }

    /// Its stickers are deleted too.
    public func delete(_ name: Bytes) async throws {
        try await edit { playlists in
            if try await isSmart(name) { try await smart.delete(name) } else { try await playlists.delete(name) }
            try await moveRecords(of: name, to: nil)
        }
    }

    private func isSmart(_ name: Bytes) async throws -> Bool { try await smart.playlist(named: name) != nil }

    func refuseIfSmart(_ name: Bytes, as kind: Failure.Kind = .argument) async throws {
        guard try await isSmart(name) else { return }
        throw Failure(kind, "\"\(name)\" is a smart playlist: its filter chooses its songs, and smartsave changes that")
    }

    func edit(_ change: @Loop (StoredPlaylists) async throws -> Void) async throws {
        try await change(backend.storedPlaylists)
        backend.events.announce(.storedPlaylists)
    }

    private func moveRecords(of name: Bytes, to newName: Bytes?) async throws {
        try await backend.playlistIDs.playlist(name, became: newName)
        let hadStickers = try await backend.stickers.playlist(name, became: newName)
        if hadStickers { backend.events.announce(.stickers) }
    }

    /// How a stored playlist names these songs. A stream keeps its password, or it could not be played again.
    func entries(for songs: [SongReference]) async throws -> [M3UEntry] {
        let usesAbsolutePaths = backend.settings.savesAbsolutePaths
        // The lines that are there must be pinned before these, which mean the paths' new songs, join them.
        if backend.scans.currentJobID != nil { await backend.playlistUpkeep.pin() }
        return try await backend.catalog.lookUp(count: songs.count) { [sources = backend.sources] lookup in
            var previous: Song?
            return try songs.compactMap { reference in
                let song = try lookup.song(reference)
                defer { previous = song }
                // A line can name only a whole file, so parts of one that follow each other make one line.
                let continuesFile = song.uri == previous?.uri && song.range.start == previous?.range.end
                guard !continuesFile else { return nil }
                // A station's title is that of the song on air, so its name comes first.
                if song.isRemote, let name = song.tags[.name] ?? song.tags[.title] {
                    return M3UEntry(location: song.uri.bytes, name: name, duration: song.duration)
                }
                guard usesAbsolutePaths, song.id != nil, let source = sources.source(of: song.uri) else {
                    return M3UEntry(location: song.uri.bytes)
                }
                return M3UEntry(location: source.path(of: song.uri).bytes)
            }
        }
    }
}
