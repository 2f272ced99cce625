import Codecs
import Library
import Model
import Platform
import Playback
import Wire

extension Command {
    static let reflectionCommands: [Command] = [
        Command("commands", [], 0...0, .immediate { session, _ in session.listCommands(allowed: true) }),
        Command("notcommands", [], 0...0, .immediate { session, _ in session.listCommands(allowed: false) }),
        Command("config", .admin, 0...0, .immediate { session, _ in try session.showConfiguration() }),
        Command("decoders", .read, 0...0, .immediate { session, _ in session.listDecoders() }),
        Command("urlhandlers", .read, 0...0, .immediate { session, _ in session.listURLHandlers() }),
        Command("stats", .read, 0...0, .alone { session, _ in try await session.showStatistics() }),
        Command(
            "listneighbors", .read, 0...0, isListed: false,
            .immediate { _, _ in throw Failure(.unknown, "No neighbor plugin configured") }),
    ]
}

extension Session {
    fileprivate func listCommands(allowed: Bool) {
        for command in Command.all where command.isListed && permissions.isSuperset(of: command.permission) == allowed {
            lines.line("command", command.name)
        }
    }

    fileprivate func showConfiguration() throws {
        guard peer.isUnixSocket else { throw Failure(.permission, "Command only permitted to local clients") }
        if let root = services.sources.root { lines.line("music_directory", root.path) }
        lines.line("playlist_directory", services.playlists.folder)
        lines.line("pcre", true)
    }

    fileprivate func listDecoders() {
        for decoder in Media.decoders {
            lines.line("plugin", decoder.name)
            for suffix in decoder.suffixes { lines.line("suffix", suffix) }
            for type in decoder.mimeTypes { lines.line("mime_type", type) }
        }
    }

    fileprivate func listURLHandlers() {
        for scheme in (peer.isUnixSocket ? ["file"] : []) + Media.urlSchemes { lines.line("handler", scheme + "://") }
    }

    fileprivate func showStatistics() async throws {
        let statistics = try await services.library.read { try $0.statistics() }
        lines.line("uptime", Int(Time.monotonic - services.startTime))
        lines.line("playtime", Int(saturating: player.secondsPlayed))
        lines.line("artists", statistics.artists)
        lines.line("albums", statistics.albums)
        lines.line("songs", statistics.total.songs)
        lines.line("db_playtime", statistics.total.milliseconds / 1000)
        lines.line("db_update", statistics.updated ?? 0)
    }
}
