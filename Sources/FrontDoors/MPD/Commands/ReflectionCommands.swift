import Catalog
import Model
import Platform
import Services

/// What the server says of itself.
enum ReflectionCommands {
    static let all: [Command] = [
        .immediate("commands", 0...0) { call in listCommands(call, allowed: true) },
        .immediate("notcommands", 0...0) { call in listCommands(call, allowed: false) },
        .immediate("config", 0...0, using: ServerControl.self) { server, call in
            let folders = try server.folders()
            if let music = folders.music { call.lines.line("music_directory", music.bytes) }
            call.lines.line("playlist_directory", folders.playlists.bytes)
            call.lines.line("pcre", true)
        },
        .immediate("decoders", 0...0, using: FileReader.self) { files, call in
            for formats in files.supportedFormats {
                call.lines.line("plugin", formats.decoder)
                for suffix in formats.suffixes { call.lines.line("suffix", suffix) }
                for type in formats.mimeTypes { call.lines.line("mime_type", type) }
            }
        },
        .immediate("urlhandlers", 0...0, using: FileReader.self) { files, call in
            for scheme in files.urlSchemes { call.lines.line("handler", scheme + "://") }
        },
        .alone("stats", 0...0, using: LibraryReader.self, showStatistics),
        .immediate("listneighbors", 0...0, using: SourceReader.self) { _, _ in
            throw Failure(.notPossible, "No neighbor plugin configured")
        }.unlisted,
    ]

    @Loop private static func listCommands(_ call: CommandCall, allowed: Bool) {
        for command in Command.all where command.isListed && call.session.caller.has(command.permission) == allowed {
            call.lines.line("command", command.name)
        }
    }

    @Loop private static func showStatistics(_ library: LibraryReader, _ call: CommandCall) async throws {
        let statistics = try await library.statistics()
        let player = try call.use(PlayerReader.self)
        let lines = call.lines
        lines.line("uptime", player.uptime.wholeSeconds)
        lines.line("playtime", player.timePlayed.roundedSeconds)
        lines.line("artists", statistics.artists)
        lines.line("albums", statistics.albums)
        lines.line("songs", statistics.total.songs)
        lines.line("db_playtime", statistics.total.duration.wholeSeconds)
        lines.line("db_update", statistics.updated ?? 0)
    }
}
