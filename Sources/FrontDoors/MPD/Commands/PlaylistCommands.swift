import Model
import Platform
import Playlists
import Services

/// Stored and smart playlists, and playlist files.
enum PlaylistCommands {
    static let all: [Command] = [
        .alone("listplaylists", 0...0, using: PlaylistReader.self, listStored),
        .alone("listplaylist", 1...2, using: PlaylistReader.self) { playlists, call in
            try await list(playlists, call, as: .uri)
        },
        .alone("listplaylistinfo", 1...2, using: PlaylistReader.self) { playlists, call in
            try await list(playlists, call, as: .full)
        },
        .alone("searchplaylist", 2...Command.many, using: PlaylistReader.self, search),
        .alone("playlistlength", 1...1, using: PlaylistReader.self) { playlists, call in
            let length = try await playlists.length(of: URI(call[0]))
            call.lines.line("songs", length.songs)
            call.lines.line("playtime", length.duration.roundedSeconds)
        },

        .alone("save", 1...2, using: PlaylistEditor.self) { playlists, call in
            try await playlists.saveQueue(as: call[0], mode: call[optional: 1]?.asChoice(of: "save mode") ?? .create)
        },
        .alone("playlistadd", 2...3, using: PlaylistEditor.self) { playlists, call in
            try await playlists.add(.songOrFolder(call[1].asFolder), to: call[0], at: call[optional: 2]?.asUnsigned())
        },
        .alone("searchaddpl", 2...Command.many, using: PlaylistEditor.self) { playlists, call in
            var rest = Array(call.arguments.dropFirst())
            let position = try rest.takeOption("position")?.asUnsigned()
            try await playlists.add(.query(rest.asQuery(folding: call.searchFolding)), to: call[0], at: position)
        },
        .alone("playlistclear", 1...1, using: PlaylistEditor.self) { playlists, call in
            try await playlists.clear(call[0])
        },
        .alone("playlistdelete", 2...2, using: PlaylistEditor.self) { playlists, call in
            try await playlists.remove(call[1].asRange(), from: call[0])
        },
        .alone("playlistmove", 3...3, using: PlaylistEditor.self) { playlists, call in
            try await playlists.move(call[1].asClosedRange(), to: call[2].asUnsigned(), in: call[0])
        },
        .alone("rename", 2...2, using: PlaylistEditor.self) { playlists, call in
            try await playlists.rename(call[0], to: call[1])
        },
        .alone("rm", 1...1, using: PlaylistEditor.self) { playlists, call in try await playlists.delete(call[0]) },

        .alone("smartsave", 2...Command.many, using: PlaylistEditor.self, saveSmart),
        .alone("smartinfo", 0...1, using: PlaylistReader.self, describeSmart),
    ]

    /// `NAME FILTER [sort TYPE] [window START:END]`
    @Loop private static func saveSmart(_ playlists: PlaylistEditor, _ call: CommandCall) async throws {
        var rest = Array(call.arguments.dropFirst())
        let window = try rest.takeOption("window")?.asRange()
        let sort = rest.takeOption("sort")
        try await playlists.save(
            SmartPlaylist(name: call[0], filter: FilterText(parsing: rest), sort: sort, window: window))
    }

    /// `[NAME]`
    @Loop private static func describeSmart(_ playlists: PlaylistReader, _ call: CommandCall) async throws {
        let shown =
            try await call.arguments.isEmpty ? playlists.smartPlaylists() : [playlists.smartPlaylist(named: call[0])]
        try await call.reply.stream(shown) { playlist in
            call.lines.line("playlist", playlist.name)
            call.lines.line("filter", playlist.filter.text)
            if let sort = playlist.sort { call.lines.line("sort", sort) }
            guard let window = playlist.window else { return }
            let end = window.upperBound == Bytes.openEnd ? "" : "\(window.upperBound)"
            call.lines.line("window", text: "\(window.lowerBound):\(end)")
        }
    }

    @Loop static func listStored(_ playlists: PlaylistReader, _ call: CommandCall) async throws {
        try await call.reply.stream(playlists.storedPlaylists()) { playlist in
            call.lines.line("playlist", playlist.name)
            call.lines.line("Last-Modified", time: playlist.modified)
        }
    }

    /// `NAME [START:END]`
    @Loop private static func list(_ playlists: PlaylistReader, _ call: CommandCall, as detail: SongDetail) async throws
    {
        let songs = try await playlists.songs(in: URI(call[0]), window: call.range(at: 1))
        try await call.songs.write(songs, song: \.self) { [shownTags = call.session.shownTags] _, song, lines in
            lines.song(song, as: detail, showing: shownTags)
        }
    }

    /// `NAME FILTER [window START:END]`
    @Loop private static func search(_ playlists: PlaylistReader, _ call: CommandCall) async throws {
        var rest = Array(call.arguments.dropFirst())
        let window = try rest.takeWindow()
        let query = SongQuery(filter: try FilterParser.parse(rest, folding: call.searchFolding), window: window)
        let songs = try await playlists.songs(in: URI(call[0]))
        let positions = try await call.use(LibraryReader.self).positions(
            matching: query, in: QueueEntries(songs.map(QueueEntry.init)))
        let found = positions.lazy.map { (position: $0, song: songs[$0]) }
        try await call.songs.write(found, song: \.song) { [shownTags = call.session.shownTags] item, song, lines in
            lines.song(song, showing: shownTags)
            lines.line("Pos", item.position)
        }
    }
}
