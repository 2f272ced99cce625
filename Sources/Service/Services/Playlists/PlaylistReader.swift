import Catalog
import Model
import Platform
import Playlists

/// Reading stored playlists, and playlist files by their URIs.
public struct PlaylistReader: Service {
    public nonisolated static let permission: Permissions = .read

    private let caller: Caller

    public init(_ grant: Grant) { caller = grant.caller }

    /// By name. `modified` is in seconds since 1970.
    public func storedPlaylists() async throws -> [(name: Bytes, modified: Int)] {
        try await caller.backend.storedPlaylists.all()
    }

    /// An entry that cannot be found is a song with nothing but its URI.
    public func songs(in playlist: URI, window: Range<Int> = 0..<Int.max) async throws -> [SongReference] {
        try await caller.items(ofPlaylist: playlist, window: window).map { item in
            switch item {
            case .found(let song): song
            case .missing(let uri): .other(Song(uri: uri))
            }
        }
    }

    public func length(of playlist: URI) async throws -> (songs: Int, duration: TimeSpan) {
        let songs = try await songs(in: playlist)
        let duration = try await caller.backend.catalog.lookUp(count: songs.count) { lookup in
            try songs.reduce(TimeSpan.zero) { total, song in try total + (lookup.song(song).duration ?? .zero) }
        }
        return (songs.count, duration)
    }
}
