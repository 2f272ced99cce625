import Library
import Model
import Platform
import Repositories
import Text
import Wire

extension Command {
    static let databaseCommands: [Command] = [
        Command("find", .read, 1...many, .alone { try await $0.show($0.query($1, isSearch: false)) }),
        Command(
            "search", .read, 1...many, .alone { try await $0.show($0.query($1, isSearch: true)) }),
        Command("count", .read, 1...many, .alone { try await $0.count($1, isSearch: false) }),
        Command("searchcount", .read, 1...many, .alone { try await $0.count($1, isSearch: true) }),
        Command("list", .read, 1...many, .alone { try await $0.list($1) }),
        Command("lsinfo", .read, 0...1, .alone { try await $0.browse(rooted($1)) }),
        Command("listall", .read, 0...1, .alone { try await $0.listTree(rooted($1), withDetails: false) }),
        Command("listallinfo", .read, 0...1, .alone { try await $0.listTree(rooted($1), withDetails: true) }),
        Command("update", .control, 0...1, .immediate { try $0.update(rooted($1), rereadingAll: false) }),
        Command("rescan", .control, 0...1, .immediate { try $0.update(rooted($1), rereadingAll: true) }),
    ]

    /// Old clients call the root `/`.
    static func rooted(_ arguments: [Bytes]) -> Bytes { arguments.first.flatMap { $0 == "/" ? nil : $0 } ?? "" }
}

extension Session {
    fileprivate func show(_ query: SongQuery) async throws {
        // MPD loses the format of songs that it sorts, and `search_style "mpd"` promises its very replies.
        let dropsFormat = query.order != nil && services.settings.searchFolding == .caseless
        let detail: SongDetail = dropsFormat ? .withoutFormat : .full
        // A second transaction would cost as much as writing an album.
        let unwritten: [SongID] = try await services.library.read { [lines, shownTags] catalog in
            let ids = try catalog.find(query)
            guard ids.count <= Catalog.fewRows else { return ids }
            try lines.songs(ids[...], from: catalog, as: detail, showing: shownTags)
            return []
        }
        try await stream(songs: unwritten, as: detail)
    }

    fileprivate func update(_ uri: Bytes, rereadingAll: Bool) throws {
        lines.line("updating_db", try services.importer.update([uri], rereadingAll: rereadingAll))
    }

    fileprivate func count(_ arguments: [Bytes], isSearch: Bool) async throws {
        var arguments = arguments
        let group = try arguments.takeOption("group")?.asTag()
        var query = SongQuery(filter: .everything)
        if !arguments.isEmpty { query.filter = try FilterParser.parse(arguments, folding: folding(isSearch: isSearch)) }
        guard let group else {
            return lines.count(
                try await services.library.read { [query] in try $0.select(query.filter, isOrdered: false).total() })
        }
        let (values, counts) = try await services.library.read { [query] in
            try $0.select(query.filter, isOrdered: false).totals(by: group)
        }
        try await reply.stream(counts.enumerated()) { rank, count in
            guard count.songs > 0 else { return }
            values.withValue(rank) { lines.line(rawTag: group.rawValue, $0) }
            lines.count(count)
        }
    }

    fileprivate func list(_ arguments: [Bytes]) async throws {
        var rest = Array(arguments.dropFirst())
        let window = try rest.takeWindow()
        if ["file", "filename"].contains(arguments[0].lowercasedASCII) {
            let filter = rest.isEmpty ? .everything : try FilterParser.parse(rest, folding: .exact)
            return try await stream(songs: find(SongQuery(filter: filter, window: window)), as: .uri)
        }
        let listed = try arguments[0].asTag()
        if rest.count == 1, !rest[0].hasPrefix("(") {
            guard listed == .album else { throw Failure(.argument, "should be \"Album\" for 3 arguments") }
            rest.insert("artist", at: 0)
        }
        // The last group is the outermost.
        var tags: [Tag] = []
        while let group = try rest.takeOption("group")?.asTag() {
            guard group != listed, !tags.contains(group) else { throw Failure(.argument, "Conflicting group") }
            tags.append(group)
        }
        let filter = rest.isEmpty ? .everything : try FilterParser.parse(rest, folding: .exact)
        let listing = try await services.library.read { [tags] in
            try $0.select(filter, isOrdered: false).list(tags + [listed], window: window)
        }
        try await reply.stream(listing.lines) { line in
            let level = listing.levels[Int(line.level)]
            level.values.withValue(Int(line.rank)) { lines.line(rawTag: level.tag.rawValue, $0) }
        }
    }

    fileprivate func browse(_ argument: Bytes) async throws {
        let uri: Bytes
        switch try location(argument) {
        case .library(let path): uri = path
        case .file, .remote:
            for case .other(let song) in try await songs(at: argument, expandingFolders: false) {
                lines.song(song, showing: shownTags)
            }
            return
        }
        let (folder, children): (Folder, [Folder]) = try await services.library.read { catalog in
            guard let folder = try catalog.folder(at: uri) else {
                var lone = Folder(path: uri, modified: 0)
                lone.songs = try catalog.songIDs(at: uri)
                return (lone, [])
            }
            return (folder, try catalog.subfolders(of: uri))
        }
        try await stream(songs: folder.songs)
        lines.playlists(of: folder, withTimes: true)
        try await reply.stream(children) { lines.directory($0, withTime: true) }
        if uri.isEmpty && !hidesPlaylistsInRoot { try? await listStoredPlaylists() }
    }

    fileprivate func listTree(_ uri: Bytes, withDetails: Bool) async throws {
        let detail: SongDetail = withDetails ? .full : .uri
        if try await services.library.read({ try $0.folder(at: uri) }) == nil {
            return try await stream(songs: services.library.read { try $0.songIDs(at: uri) }, as: detail)
        }
        var cursor: TreeCursor? = TreeCursor(root: uri)
        while let start = cursor {
            cursor = try await services.library.read { [lines, shownTags] catalog in
                try catalog.walk(from: start, songLimit: Self.batchLength) { folder, part in
                    if part.lowerBound == 0 && !folder.path.isEmpty { lines.directory(folder, withTime: withDetails) }
                    try lines.songs(folder.songs[part], from: catalog, as: detail, showing: shownTags)
                    if part.upperBound == folder.songs.count { lines.playlists(of: folder, withTimes: withDetails) }
                }
            }
            try await reply.flushIfFull()
        }
    }
}

extension ReplyBuffer {
    func count(_ count: SongCount) {
        line("songs", count.songs)
        line("playtime", count.milliseconds / 1000)
    }
}
