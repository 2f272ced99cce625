import Catalog
import Model
import Platform
import Playlists

/// Reading stored and smart playlists, and playlist files by their URIs.
public struct PlaylistReader: Service {
    public nonisolated static let permission: Permissions = .read

    let caller: Caller

    public init(_ grant: Grant) { caller = grant.caller }

    /// By name, with the smart ones among them. `modified` is in seconds since 1970.
    public func storedPlaylists() async throws -> [(name: Bytes, modified: Int)] {
        let stored = try await caller.backend.storedPlaylists.all()
        let smart = caller.backend.smartPlaylists.all(beside: stored.map(\.name))
        return (stored + smart.map { ($0.name, $0.modified) }).sorted(by: <)
    }

    /// By name.
    public func smartPlaylists() async throws -> [SmartPlaylist] {
        caller.backend.smartPlaylists.all(beside: try await caller.backend.storedPlaylists.all().map(\.name))
    }

    public func smartPlaylist(named name: Bytes) async throws -> SmartPlaylist {
        guard let playlist = try await caller.backend.smartPlaylists.playlist(named: name) else {
            throw Failure(.missing, "No such smart playlist")
        }
        return playlist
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
