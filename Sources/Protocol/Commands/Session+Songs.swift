import Library
import Model
import Platform
import Playback
import Repositories
import Text
import Wire

/// What several groups of commands share: reading queries, finding songs, and streaming them.
extension Session {
    /// About 300 KB of text.
    private static let batchLength: Int = 1000

    /// Writes the items in batches, each in a short read transaction of its own, and large ones on a worker.
    func stream<Item: Sendable>(
        _ items: [Item], write: @escaping @Sendable (Item, Catalog, ReplyBuffer) throws -> Void
    ) async throws {
        for start in stride(from: 0, to: items.count, by: Self.batchLength) {
            let batch = items.within(start..<start + Self.batchLength)
            try await services.library.read { [lines] catalog in
                try catalog.expect(rows: batch.count)
                for item in batch { try write(item, catalog, lines) }
            }
            try await reply.flushIfFull()
        }
    }

    /// A song that a scan has removed since the query is left out.
    func stream(songs: [SongID]) async throws {
        try await stream(songs) { [shownTags] id, catalog, lines in
            _ = try lines.song(id, from: catalog, showing: shownTags)
        }
    }

    func stream(entries: [(position: Int, entry: QueueEntry)]) async throws {
        try await stream(entries) { [shownTags] row, catalog, lines in
            try lines.entry(row.entry, at: row.position, from: catalog, showing: shownTags)
        }
    }

    func folding(isSearch: Bool) -> Folding { isSearch ? services.settings.searchFolding : .exact }

    /// `FILTER [sort TYPE] [window START:END]`
    func query(_ arguments: [Bytes], isSearch: Bool) throws -> SongQuery {
        var arguments = arguments
        let window = try arguments.takeWindow()
        let order = try arguments.takeOption("sort")?.asSortOrder()
        return SongQuery(
            filter: try FilterParser.parse(arguments, folding: folding(isSearch: isSearch)), order: order,
            window: window)
    }

    func find(_ query: SongQuery) async throws -> [SongID] { try await services.library.read { try $0.find(query) } }

    /// One song, or with `expandingFolders` all songs below a folder.
    func songs(at uri: Bytes, expandingFolders: Bool) async throws -> [SongReference] {
        switch try location(uri == "/" && expandingFolders ? "" : uri) {
        case .remote(let url):
            return [.other(Song(uri: url))]
        case .file(let path):
            return [.other(try await WorkerPool.files.run { try Song(readingFileAt: path) })]
        case .library(let uri):
            return try await services.library.read { catalog in
                if expandingFolders { return try catalog.songIDs(at: uri).map(SongReference.library) }
                guard let id = try catalog.songs.id(at: uri) else { throw Failure.noSuchSong }
                return [.library(id)]
            }
        }
    }
}

extension ReplyBuffer {
    /// Returns false if the library does not have the song.
    func song(_ id: SongID, from catalog: Catalog, showing shown: TagSet) throws -> Bool {
        try catalog.songs.withSong(id) { uri, tags, facts in song(uri: uri, tags: tags, facts: facts, showing: shown) }
    }

    func entry(_ entry: QueueEntry, at position: Int, from catalog: Catalog, showing shown: TagSet) throws {
        if try entry.details != nil || !song(entry.songID, from: catalog, showing: shown) {
            song(try catalog.song(entry.reference).limited(to: entry.range), showing: shown)
        }
        line("Pos", position)
        line("Id", Int(entry.id))
        if entry.priority > 0 { line("Prio", Int(entry.priority)) }
    }

    func directory(_ folder: Folder, withTime: Bool) {
        line("directory", uri: folder.path)
        if withTime { line("Last-Modified", time: folder.modified) }
    }

    func playlists(of folder: Folder, withTimes: Bool) {
        for playlist in folder.playlists {
            line("playlist", uri: folder.path / playlist.name)
            if withTimes { line("Last-Modified", time: playlist.modified) }
        }
    }
}

extension Bytes {
    /// A position in the queue; with a sign it counts from the current song.
    func asDestination() throws(Failure) -> Destination {
        if let gap = removing(prefix: "+") { return .afterCurrent(try gap.asUnsigned()) }
        if let gap = removing(prefix: "-") { return .beforeCurrent(try gap.asUnsigned()) }
        return .position(try asUnsigned())
    }
}
