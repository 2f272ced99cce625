import Catalog
import Model
import Platform
import Scanning
import Services
import Text

/// Searching, browsing, updating and correcting the library.
enum DatabaseCommands {
    static let all: [Command] = [
        .alone("find", 1...Command.many, using: LibraryReader.self) { _, call in
            try await find(call, folding: .exact)
        },
        .alone("search", 1...Command.many, using: LibraryReader.self) { _, call in
            try await find(call, folding: call.searchFolding)
        },
        .alone("count", 1...Command.many, using: LibraryReader.self) { library, call in
            try await count(library, call, folding: .exact)
        },
        .alone("searchcount", 1...Command.many, using: LibraryReader.self) { library, call in
            try await count(library, call, folding: call.searchFolding)
        },
        .alone("list", 1...Command.many, using: LibraryReader.self, list),
        .alone("lsinfo", 0...1, using: LibraryReader.self, browse),
        .alone("listall", 0...1, using: LibraryReader.self) { library, call in
            try await listTree(library, call, as: .uri)
        },
        .alone("listallinfo", 0...1, using: LibraryReader.self) { library, call in
            try await listTree(library, call, as: .full)
        },
        .immediate("update", 0...1, using: LibraryUpdater.self) { updater, call in
            call.lines.line("updating_db", try updater.update(call.folderOrRoot, rereadingAll: false).number)
        },
        .immediate("rescan", 0...1, using: LibraryUpdater.self) { updater, call in
            call.lines.line("updating_db", try updater.update(call.folderOrRoot, rereadingAll: true).number)
        },
        .alone("tagset", 3...3, using: TagCorrector.self) { corrector, call in
            try await corrector.set(call[1].asTag(), to: call[2], in: .uri(call[0].asFolder))
        },
        .alone("tagreset", 1...2, using: TagCorrector.self) { corrector, call in
            try await corrector.reset(call[optional: 1]?.asTag(), in: .uri(call[0].asFolder))
        },
        .alone("findtagset", 3...3, using: TagCorrector.self) { corrector, call in
            let filter = try FilterParser.parse([call[0]], folding: .exact)
            try await corrector.set(call[1].asTag(), to: call[2], in: .filter(filter))
        },
        .alone("findtagreset", 1...2, using: TagCorrector.self) { corrector, call in
            let filter = try FilterParser.parse([call[0]], folding: .exact)
            try await corrector.reset(call[optional: 1]?.asTag(), in: .filter(filter))
        },
    ]

    @Loop private static func find(_ call: CommandCall, folding: Folding) async throws {
        let query = try call.arguments.asQuery(folding: folding)
        // MPD loses the format of songs that it sorts, and `search_style "mpd"` promises its very replies.
        let dropsFormat = query.order != nil && call.session.settings.searchFolding == .caseless
        try await call.songs.write(matching: query, as: dropsFormat ? .withoutFormat : .full)
    }

    /// `[FILTER] [group TAG]`
    @Loop private static func count(_ library: LibraryReader, _ call: CommandCall, folding: Folding) async throws {
        var rest = call.arguments
        let group = try rest.takeOption("group")?.asTag()
        let filter = try rest.asOptionalFilter(folding: folding)
        let lines = call.lines
        guard let group else { return lines.count(try await library.count(filter)) }
        let (values, counts) = try await library.count(filter, by: group)
        try await call.reply.stream(counts.enumerated()) { rank, count in
            guard count.songs > 0 else { return }
            values.withValue(rank) { lines.line(rawTag: group.rawValue, $0) }
            lines.count(count)
        }
    }

    /// `TAG [FILTER] [group TAG]... [window START:END]`
    @Loop private static func list(_ library: LibraryReader, _ call: CommandCall) async throws {
        var rest = Array(call.arguments.dropFirst())
        let window = try rest.takeWindow()
        if ["file", "filename"].contains(call[0].lowercasedASCII) {
            let query = SongQuery(filter: try rest.asOptionalFilter(folding: .exact), window: window)
            return try await call.songs.write(matching: query, as: .uri)
        }
        let listed = try call[0].asTag()
        // Old clients send `list album ARTIST`.
        let isBareArtist = rest.count == 1 && !rest[0].hasPrefix("(")
        if isBareArtist {
            guard listed == .album else { throw Failure(.argument, "should be \"Album\" for 3 arguments") }
            rest.insert("artist", at: 0)
        }
        // The last group is the outermost.
        var groups: [Tag] = []
        while let group = try rest.takeOption("group")?.asTag() {
            guard group != listed, !groups.contains(group) else { throw Failure(.argument, "Conflicting group") }
            groups.append(group)
        }
        let filter = try rest.asOptionalFilter(folding: .exact)
        let listing = try await library.list(groups + [listed], matching: filter, window: window)
        let lines = call.lines
        try await call.reply.stream(listing.lines) { line in
            let level = listing.levels[Int(line.level)]
            level.values.withValue(Int(line.rank)) { lines.line(rawTag: level.tag.rawValue, $0) }
        }
    }

    @Loop private static func browse(_ library: LibraryReader, _ call: CommandCall) async throws {
        switch try await library.browse(call.folderOrRoot) {
        case .song(let reference):
            call.lines.song(try library.song(reference), showing: call.session.shownTags)
        case .folder(let folder, let subfolders):
            try await call.songs.write(folder.songs)
            call.lines.playlists(of: folder, withTimes: true)
            try await call.reply.stream(subfolders) { call.lines.directory($0, withTime: true) }
            guard folder.uri.isRoot, !call.session.hidesPlaylistsInRoot else { return }
            // A playlist folder that cannot be read must not hide the library.
            try? await PlaylistCommands.listStored(call.use(PlaylistReader.self), call)
        }
    }

    @Loop private static func listTree(_ library: LibraryReader, _ call: CommandCall, as detail: SongDetail)
        async throws
    {
        let uri = call.folderOrRoot
        guard try library.folder(at: uri) != nil else {
            return try await call.songs.write([library.songID(at: uri)], as: detail)
        }
        let lines = call.lines
        let shownTags = call.session.shownTags
        let showsTimes = detail == .full
        var next: TreeCursor? = TreeCursor(root: uri)
        while let cursor = next {
            next = try await library.walk(from: cursor, songLimit: SongWriter.batchLength) { folder, part, lookup in
                guard !lines.isBatchFull else { return nil }
                if part.lowerBound == 0 && !folder.uri.isRoot { lines.directory(folder, withTime: showsTimes) }
                let count = try lines.songs(folder.songs[part], from: lookup, as: detail, showing: shownTags)
                if part.lowerBound + count == folder.songs.count { lines.playlists(of: folder, withTimes: showsTimes) }
                return count
            }
            try await call.reply.flushIfFull()
        }
    }
}
