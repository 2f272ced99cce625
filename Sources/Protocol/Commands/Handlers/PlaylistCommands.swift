import Library
import Model
import Platform
import Playback
import Wire

extension Command {
    static let playlistCommands: [Command] = [
        Command("listplaylists", .read, 0...0, .alone { session, _ in try await session.listStoredPlaylists() }),
        Command("listplaylist", .read, 1...2, .alone { try await $0.showPlaylist($1, withDetails: false) }),
        Command("listplaylistinfo", .read, 1...2, .alone { try await $0.showPlaylist($1, withDetails: true) }),
        Command("searchplaylist", .read, 2...many, .alone { try await $0.searchPlaylist($1) }),
        Command("playlistlength", .read, 1...1, .alone { try await $0.measurePlaylist($1[0]) }),

        edit("save", 1...2) { session, playlists, arguments in
            let mode: StoredPlaylists.SaveMode = try arguments[optional: 1]?.asChoice(of: "save mode") ?? .create
            let locations = try await session.locations(of: session.player.queue.entries.map(\.reference))
            try await playlists.save(locations, as: arguments[0], mode: mode)
        },
        edit("playlistadd", 2...3) { session, playlists, arguments in
            let position = try arguments[optional: 2]?.asUnsigned()
            // A bad position is reported before a missing song, as MPD does.
            if position != nil { try await playlists.insert([], into: arguments[0], at: position) }
            guard session.peer.isUnixSocket || !rooted([arguments[1]]).isAbsolutePath else {
                throw Failure.noSuchDirectory
            }
            let songs = try await session.songs(at: arguments[1], expandingFolders: true)
            try await playlists.insert(session.locations(of: songs), into: arguments[0], at: position)
        },
        edit("searchaddpl", 2...many) { session, playlists, arguments in
            var rest = Array(arguments.dropFirst())
            let position = try rest.takeOption("position")?.asUnsigned()
            let songs = try await session.find(session.query(rest, isSearch: true)).map(SongReference.library)
            try await playlists.insert(session.locations(of: songs), into: arguments[0], at: position)
        },
        edit("playlistclear", 1...1) { try await $1.save([], as: $2[0], mode: .replace) },
        edit("playlistdelete", 2...2) { try await $1.remove($2[1].asRange(), from: $2[0]) },
        edit("playlistmove", 3...3) { _, playlists, arguments in
            let (range, position) = (try arguments[1].asClosedRange(), try arguments[2].asUnsigned())
            if !range.isEmpty && range.lowerBound != position {
                try await playlists.move(range, to: position, in: arguments[0])
            }
        },
        edit("rename", 2...2) { session, playlists, arguments in
            try await playlists.rename(arguments[0], to: arguments[1])
            try await session.services.stickers.playlist(arguments[0], became: arguments[1])
        },
        edit("rm", 1...1) { session, playlists, arguments in
            try await playlists.delete(arguments[0])
            try await session.services.stickers.playlist(arguments[0], became: nil)
        },
    ]

    private static func edit(
        _ name: Bytes, _ argumentCounts: ClosedRange<Int>,
        _ body: @escaping @Loop (Session, StoredPlaylists, [Bytes]) async throws -> Void
    ) -> Command {
        Command(
            name, .control, argumentCounts,
            .alone { session, arguments in
                try await body(session, session.services.playlists, arguments)
                session.services.events.announce(.storedPlaylist)
            })
    }
}

extension Session {
    func listStoredPlaylists() async throws {
        try await reply.stream(services.playlists.all()) { playlist in
            lines.line("playlist", playlist.name)
            lines.line("Last-Modified", time: playlist.modified)
        }
    }

    /// How a stored playlist names these songs.
    fileprivate func locations(of songs: [SongReference]) async throws -> [Bytes] {
        let sources = services.settings.savesAbsolutePaths ? services.sources : nil
        return try await services.library.read { catalog in
            try catalog.expect(rows: songs.count)
            return try songs.map { reference in
                let song = try catalog.song(reference)
                return song.id == nil ? song.uri : sources?.source(of: song.uri)?.path(of: song.uri) ?? song.uri
            }
        }
    }

    fileprivate func showPlaylist(_ arguments: [Bytes], withDetails: Bool) async throws {
        let items = try await openPlaylist(arguments[0], window: (arguments[optional: 1] ?? "-1").asRange())
        try await stream(items) { [shownTags] item, catalog, lines in
            let song = try item.song(in: catalog)
            if withDetails {
                lines.song(song, showing: shownTags)
            } else {
                lines.line("file", uri: song.uri.withoutCredentials)
            }
        }
    }

    fileprivate func searchPlaylist(_ arguments: [Bytes]) async throws {
        var rest = Array(arguments.dropFirst())
        let window = try rest.takeWindow()
        let query = SongQuery(filter: try FilterParser.parse(rest, folding: folding(isSearch: true)), window: window)
        let items = try await openPlaylist(arguments[0])
        let positions = try await services.library.read { catalog in
            try catalog.positions(matching: query, in: items.map { QueueEntry($0.reference) })
        }
        try await stream(positions) { [shownTags] position, catalog, lines in
            lines.song(try items[position].song(in: catalog), showing: shownTags)
            lines.line("Pos", position)
        }
    }

    fileprivate func measurePlaylist(_ name: Bytes) async throws {
        let items = try await openPlaylist(name)
        let milliseconds = try await services.library.read { catalog in
            try catalog.expect(rows: items.count)
            return try items.reduce(0) { try $0 + ($1.song(in: catalog).duration ?? 0) }
        }
        lines.line("songs", items.count)
        lines.line("playtime", (milliseconds + 500) / 1000)
    }

    private func openPlaylist(_ name: Bytes, window: Range<Int> = 0..<Bytes.openEnd) async throws -> [ResolvedItem] {
        try await services.playlistReader.open(name, window: window, mayNameFiles: peer.isUnixSocket)
    }
}

extension ResolvedItem {
    /// A missing song is shown by its name alone.
    fileprivate var reference: SongReference {
        switch self {
        case .found(let reference): reference
        case .missing(let name): .other(Song(uri: name))
        }
    }

    fileprivate func song(in catalog: Catalog) throws -> Song { try catalog.song(reference) }
}
