import Catalog
import Model
import Platform
import Playback
import Playlists
import Sources

/// Music as a caller names it.
public enum MusicSource: Sendable {
    /// One song, file or stream.
    case song(URI)
    /// As `song`, or else all songs below a folder.
    case songOrFolder(URI)
    case query(SongQuery)
    /// A stored or smart playlist, or a playlist file by its URI; of its entries, those in the window.
    case playlist(URI, window: Range<Int>)
    /// All of them must exist.
    case list([ListedSong])
}

/// One song of a list that a caller gives by ids.
public enum ListedSong: Sendable {
    case library(SongID)
    /// What an entry of the caller's queue plays, such as a stream.
    case queued(EntryID)
}

/// Finding what a caller has named, as far as that caller may reach it.
extension Caller {
    /// How many of a playlist's missing entries are named in the log.
    private static let loggedEntryLimit: Int = 100

    /// A playlist's entries that cannot be found are left out.
    func songs(in source: MusicSource) async throws -> [SongReference] {
        switch source {
        case .song(let uri):
            return [try await song(at: uri)]
        case .songOrFolder(let uri):
            if try namesPlaylistFile(uri) { return try await songs(in: .playlist(uri, window: 0..<Int.max)) }
            guard case .library(let uri) = try location(of: uri) else { return [try await song(at: uri)] }
            return try await backend.catalog.songIDs(at: uri).map(SongReference.library)
        case .query(let query):
            return try await backend.catalog.findIDs(query).map(SongReference.library)
        case .list(let listed):
            return try await songs(in: listed)
        case .playlist(let name, let window):
            var songs: [SongReference] = []
            var missingCount = 0
            for item in try await items(ofPlaylist: name, window: window) {
                switch item {
                case .found(let song):
                    songs.append(song)
                case .missing(let uri):
                    missingCount += 1
                    guard missingCount <= Self.loggedEntryLimit else { continue }
                    Log.warning("playlist \(name): left out \(uri), which is not in the library")
                }
            }
            if missingCount > Self.loggedEntryLimit {
                Log.warning("playlist \(name): left out \(missingCount) entries in all")
            }
            return songs
        }
    }

    func song(at uri: URI) async throws -> SongReference {
        switch try location(of: uri) {
        case .remote(let url):
            return .other(Song(uri: url))
        case .file(let path):
            return .other(try await WorkerPool.files.run { try Song(readingFileAt: path) })
        case .library(let uri):
            return .library(try backend.catalog.requireSongID(at: uri))
        }
    }

    private func songs(in listed: [ListedSong]) async throws -> [SongReference] {
        let queue = player.state.queue
        let positions = queue.positions(of: listed.compactMap { if case .queued(let id) = $0 { id } else { nil } })
        let entries = queue.entries
        return try await backend.catalog.lookUp(count: listed.count) { lookup in
            try listed.map { song in
                let reference: SongReference? =
                    switch song {
                    case .library(let id): try lookup.presentSong(id)?.id.map(SongReference.library)
                    case .queued(let id): positions[id].map { entries[$0].reference }
                    }
                guard let reference else { throw Failure.noSuchSong }
                return reference
            }
        }
    }

    /// An address is never taken for one, since a station's playlist names mirrors of one stream.
    private func namesPlaylistFile(_ uri: URI) throws -> Bool {
        guard PlaylistResolver.isPlaylist(uri) else { return false }
        switch try location(of: uri) {
        case .remote: return false
        case .file: return true
        case .library(let uri):
            return try backend.catalog.lookUp { lookup in
                try lookup.folder(at: uri) == nil
                    && lookup.folder(at: uri.parent)?.playlists.contains { $0.name == uri.fileName } == true
            }
        }
    }

    func items(ofPlaylist name: URI, window: Range<Int>) async throws -> [ResolvedItem] {
        if let smart = try await backend.smartPlaylists.playlist(named: name.bytes) {
            return try await backend.smartPlaylists.songs(in: smart).within(window).map { .found(.library($0)) }
        }
        return try await backend.playlistResolver.open(name, window: window, mayNameFiles: mayNameFiles)
    }
}
