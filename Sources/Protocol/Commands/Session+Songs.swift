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
    nonisolated static let batchLength: Int = 1000

    /// Writes the items in batches, each in a short read transaction of its own, and large ones on a worker.
    func streamBatches<Item: Sendable>(
        of items: [Item], write: @escaping @Sendable (ArraySlice<Item>, Catalog, ReplyBuffer) throws -> Void
    ) async throws {
        let length = Self.batchLength
        for start in stride(from: 0, to: items.count, by: length) {
            let batch = items.within(start..<start + length)
            try await services.library.read { [lines] catalog in
                try catalog.expect(rows: batch.count)
                try write(batch, catalog, lines)
            }
            try await reply.flushIfFull()
        }
    }

    func stream<Item: Sendable>(
        _ items: [Item], write: @escaping @Sendable (Item, Catalog, ReplyBuffer) throws -> Void
    ) async throws {
        try await streamBatches(of: items) { batch, catalog, lines in
            for item in batch { try write(item, catalog, lines) }
        }
    }

    /// A song that a scan has removed since the query is left out.
    func stream(songs: [SongID], as detail: SongDetail = .full) async throws {
        try await streamBatches(of: songs) { [shownTags] in try $2.songs($0, from: $1, as: detail, showing: shownTags) }
    }

    func stream(entries: [(position: Int, entry: QueueEntry)]) async throws {
        try await streamBatches(of: entries) { [shownTags] in try $2.entries($0, from: $1, showing: shownTags) }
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

enum SongDetail { case uri, withoutFormat, full }

extension ReplyBuffer {
    func songs(_ ids: ArraySlice<SongID>, from catalog: Catalog, as detail: SongDetail, showing shown: TagSet) throws {
        try catalog.songs.withSongs(ids) { _, uri, tags, facts in
            guard detail != .uri else { return file(uri) }
            var facts = facts
            if detail == .withoutFormat { facts.format = nil }
            song(uri: uri, tags: tags, facts: facts, showing: shown)
        }
    }

    func entries(_ rows: ArraySlice<(position: Int, entry: QueueEntry)>, from catalog: Catalog, showing shown: TagSet)
        throws
    {
        var next = rows.startIndex
        func finishEntry() {
            line("Pos", rows[next].position)
            line("Id", Int(rows[next].entry.id))
            if rows[next].entry.priority > 0 { line("Prio", Int(rows[next].entry.priority)) }
            next += 1
        }
        /// Streams, ranges, and songs that the index lacks just now.
        func writeOthers(before end: Int) throws {
            while next < end {
                song(try catalog.song(rows[next].entry.reference).limited(to: rows[next].entry.range), showing: shown)
                finishEntry()
            }
        }
        try catalog.songs.withSongs(rows.map { $0.entry.details == nil ? $0.entry.songID : 0 }[...]) {
            offset, uri, tags, facts in
            try writeOthers(before: rows.startIndex + offset)
            song(uri: uri, tags: tags, facts: facts, showing: shown)
            finishEntry()
        }
        try writeOthers(before: rows.endIndex)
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
