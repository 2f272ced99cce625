import Catalog
import Model
import Platform
import Playlists
import Text
import UserData

/// The queue that one device leaves for the next. It is a stored playlist, so MPD clients load and save it too.
/// The place in it is in that playlist's stickers.
public struct SavedQueue: Sendable {
    static let playlistName: Bytes = "[Saved Queue]"
    /// The URI of the current song. Unlike a position, it holds when a client edits the playlist.
    static let currentSticker: Bytes = "current"
    /// In seconds.
    static let elapsedSticker: Bytes = "elapsed"
    static let appSticker: Bytes = "changedBy"

    public var songs: [SongID] = []
    /// It is one of `songs`, if there are any.
    public var current: SongID?
    public var elapsed: TimeSpan = .zero
    /// The app that saved it.
    public var app: Bytes = ""
    /// In seconds since 1970.
    public fileprivate(set) var changed: Int = 0

    public init() {}
}

extension PlaylistReader {
    /// Empty if none has been saved.
    public func savedQueue() async throws -> SavedQueue {
        let backend = caller.backend
        let name = SavedQueue.playlistName
        var queue = SavedQueue()
        guard let file = try await backend.storedPlaylists.all().first(where: { $0.name == name }) else { return queue }
        queue.songs = try await caller.librarySongs(inPlaylist: name).map(\.song)
        let stickers = try await backend.stickers.all(on: .playlist(name))
        let timeOfPlace = try await backend.stickers.timeOfChange(of: SavedQueue.elapsedSticker, on: .playlist(name))
        queue.changed = max(file.modified, timeOfPlace ?? 0)
        queue.app = stickers.value(of: SavedQueue.appSticker) ?? ""

        let noted = try stickers.value(of: SavedQueue.currentSticker).map { URI($0) }.flatMap { uri in
            try backend.catalog.lookUp { try $0.songID(at: uri) ?? $0.songID(formerlyAt: uri) }
        }
        guard let noted, queue.songs.contains(noted) else {
            queue.current = queue.songs.first
            return queue
        }
        queue.current = noted
        queue.elapsed = .seconds(max(0, stickers.value(of: SavedQueue.elapsedSticker)?.number ?? 0))
        return queue
    }
}

extension PlaylistEditor {
    private static let appNameLimit: Int = 100

    /// Songs that have left the library are left out.
    public func save(_ queue: SavedQueue) async throws {
        let name = SavedQueue.playlistName
        let songs = try await backend.catalog.read { try Shelves($0).presentIDs(of: queue.songs).compactMap(\.self) }
        try await backend.playlistRevisions.pass {
            let exists = try await backend.storedPlaylists.exists(name)
            // Apps save every few seconds, and mostly only the place has changed.
            let isUnchanged = try await exists ? caller.librarySongs(inPlaylist: name).map(\.song) == songs : false
            if !isUnchanged {
                let entries = try await entries(for: songs.map(SongReference.library))
                try await edit { try await $0.save(entries, as: name, mode: exists ? .replace : .create) }
            }
            try await notePlace(queue.current.map(SongReference.library), elapsed: queue.elapsed, by: queue.app)
        }
    }

    /// Sets the stickers of the saved queue.
    func notePlace(_ current: SongReference?, elapsed: TimeSpan, by app: Bytes) async throws {
        let uri = try current.map { song in try backend.catalog.lookUp { try $0.song(song).uri.shown } }
        await backend.willChangeStickers()
        let stickers = [
            Sticker(name: SavedQueue.currentSticker, value: uri ?? ""),
            Sticker(name: SavedQueue.elapsedSticker, value: Bytes(String(Double(elapsed.milliseconds) / 1000))),
            Sticker(name: SavedQueue.appSticker, value: app.printable(limit: Self.appNameLimit)),
        ]
        try await backend.stickers.set(stickers, on: .playlist(SavedQueue.playlistName))
        backend.events.announce(.stickers)
    }
}
