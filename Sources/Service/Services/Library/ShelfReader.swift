import Catalog
import Model
import Platform
import Playback

/// Browsing the library by ids, with what people have made of it.
public struct ShelfReader: Service {
    public nonisolated static let permission: Permissions = .read

    private let backend: Backend

    public init(_ grant: Grant) { backend = grant.caller.backend }

    /// `body` runs on a worker.
    public func read<Result: Sendable>(_ body: @escaping @Sendable (Shelves) throws -> Result) async throws -> Result {
        try await backend.catalog.read { try body(Shelves($0)) }
    }

    /// The song, or the one that stands in for it.
    public func song(_ id: SongID) throws -> Song { try backend.catalog.lookUp { try $0.requireSong(id) } }

    public func songID(at uri: URI) throws -> SongID { try backend.catalog.requireSongID(at: uri) }

    /// With the bookmark as the server's players have it just now.
    public func card(ofSong id: SongID) async throws -> SongCard {
        if resumes(try song(id)) { await backend.partitions.saveBookmarks() }
        return try await read { try $0.card(ofSong: id) }
    }

    /// Whether the song goes on from where it is left.
    public func resumes(_ song: Song) -> Bool { backend.settings.listening.resuming.applies(to: song) }

    /// The latest comes first.
    public func bookmarks() async throws -> [Bookmark] {
        await backend.partitions.saveBookmarks()
        return try await read { try $0.bookmarks() }
    }

    /// What apps have said that they are playing.
    public var nowPlaying: [NowPlaying] { backend.nowPlaying.current }
}
