import Catalog
import Model
import Platform
import Playlists
import Text
import UserData

/// A playlist as apps see it. They are shown only its songs of the library, and count positions among those.
public struct PlaylistCard: Sendable {
    static let commentSticker: Bytes = "comment"

    public let id: PlaylistID
    public let name: Bytes
    public let comment: Bytes?
    public let isSmart: Bool
    /// In seconds since 1970.
    public let created: Int
    public let modified: Int
    public let songs: [SongID]
    public let duration: TimeSpan
}

/// What an app changes in a playlist with one request.
public struct PlaylistRevision: Sendable {
    public var name: Bytes?
    public var comment: Bytes?
    /// Positions among the songs that the app was shown.
    public var removed: Set<Int> = []
    /// Whether all of those songs go. Streams, and songs that are missing for now, stay.
    public var removesAll: Bool = false
    public var added: [SongID] = []

    public init() {}
}

extension PlaylistReader {
    /// By name, without the saved queue.
    public func cards() async throws -> [PlaylistCard] {
        var cards: [PlaylistCard] = []
        for (name, modified) in try await storedPlaylists() where name != SavedQueue.playlistName {
            do { cards.append(try await card(named: name, modified: modified)) } catch {
                try Task.checkCancellation()
                Log.warnOnce("apps are not shown the playlist \(name): \(error)")
            }
        }
        return cards
    }

    public func card(of id: PlaylistID) async throws -> PlaylistCard {
        let name = try await caller.name(ofPlaylist: id)
        guard let modified = try await storedPlaylists().first(where: { $0.name == name })?.modified else {
            throw Failure.noSuchPlaylist
        }
        return try await card(named: name, modified: modified)
    }

    private func card(named name: Bytes, modified: Int) async throws -> PlaylistCard {
        let backend = caller.backend
        let songs = try await caller.librarySongs(inPlaylist: name).map(\.song)
        let (id, created) = try await backend.playlistIDs.record(of: name, modified: modified)
        return PlaylistCard(
            id: id, name: name,
            comment: try await backend.stickers.all(on: .playlist(name)).value(of: PlaylistCard.commentSticker),
            isSmart: try await backend.smartPlaylists.playlist(named: name) != nil, created: created,
            modified: modified, songs: songs,
            duration: try await backend.catalog.read { try Shelves($0).count(songs).duration })
    }
}

extension PlaylistEditor {
    /// It never replaces a playlist: a name that is taken gets a number.
    public func create(named wanted: Bytes, songs: [SongID]) async throws -> PlaylistID {
        let entries = try await entries(for: caller.songs(in: .list(songs.map(ListedSong.library))))
        return try await backend.playlistRevisions.pass {
            let stored = try await backend.storedPlaylists.all().map(\.name)
            let taken = Set(stored + backend.smartPlaylists.all(beside: stored).map(\.name) + [SavedQueue.playlistName])
            let base = Self.storableName(wanted)
            let name = (1...).lazy.map { $0 == 1 ? base : "\(base) (\($0))" }.first { !taken.contains($0) } ?? base
            try await edit { try await $0.save(entries, as: name, mode: .create) }
            // Another program may have deleted a playlist of this name, whose id must not come back.
            try await backend.playlistIDs.playlist(name, became: nil)
            return try await backend.playlistIDs.record(of: name, modified: Time.now).id
        }
    }

    /// Nothing changes if a song or a position does not exist, or if the new name is refused.
    public func revise(_ id: PlaylistID, by revision: PlaylistRevision) async throws {
        let added = try await entries(for: caller.songs(in: .list(revision.added.map(ListedSong.library))))
        try await backend.playlistRevisions.pass {
            let name = try await caller.name(ofPlaylist: id)
            try await refuseIfSmart(name, as: .permission)
            let shown = try await caller.librarySongs(inPlaylist: name).map(\.position)
            guard revision.removed.allSatisfy(shown.indices.contains) else { throw Failure.badPosition }
            let removed = Set(revision.removesAll ? shown : revision.removed.map { shown[$0] })

            let newName = revision.name.map(Self.storableName) ?? name
            guard newName != SavedQueue.playlistName else { throw Failure(.exists, "The saved queue has that name") }
            if newName != name { try await rename(name, to: newName) }
            if !removed.isEmpty || !added.isEmpty {
                try await edit { try await $0.revise(newName, removing: removed, appending: added) }
            }
            if let comment = revision.comment { try await setComment(comment, of: newName) }
        }
    }

    public func delete(_ id: PlaylistID) async throws {
        let name = try await caller.name(ofPlaylist: id)
        try await refuseIfSmart(name, as: .permission)
        try await delete(name)
    }

    private func setComment(_ comment: Bytes, of name: Bytes) async throws {
        await backend.willChangeStickers()
        let value = comment.printable(limit: Tags.valueLimit - PlaylistCard.commentSticker.count - 1)
        let hasChanged = try await backend.stickers.change(PlaylistCard.commentSticker, on: [.playlist(name)]) { _ in
            value.isEmpty ? nil : value
        }
        if hasChanged { backend.events.announce(.stickers) }
    }

    /// A file's name cannot have a slash, so the division sign that looks like one stands in for it.
    private static func storableName(_ name: Bytes) -> Bytes { name.pieces(between: "/").joined(by: "∕") }
}

extension Caller {
    /// Throws unless the playlist is there.
    func name(ofPlaylist id: PlaylistID) async throws -> Bytes {
        guard let name = try await backend.playlistIDs.name(of: id) else { throw Failure.noSuchPlaylist }
        if try await backend.storedPlaylists.exists(name) { return name }
        guard try await backend.smartPlaylists.playlist(named: name) != nil else { throw Failure.noSuchPlaylist }
        return name
    }

    /// Those entries of a playlist that are songs of the library, with their positions among all.
    func librarySongs(inPlaylist name: Bytes) async throws -> [(position: Int, song: SongID)] {
        try await items(ofPlaylist: URI(name), window: 0..<Int.max).enumerated().compactMap { position, item in
            if case .found(.library(let id)) = item { (position, id) } else { nil }
        }
    }
}
