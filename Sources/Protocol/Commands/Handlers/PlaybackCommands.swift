import Library
import Model
import Platform
import Playback
import Sound
import Wire

extension Command {
    static let playbackCommands: [Command] = [
        Command("status", .read, 0...0, .immediate { session, _ in session.showStatus() }),
        Command("currentsong", .read, 0...0, .immediate { session, _ in try session.showCurrentSong() }),
        Command("clearerror", .player, 0...0, .immediate { session, _ in session.player.clearError() }),

        Command("play", .player, 0...1, .immediate { try $0.player.play(optionalNumber($1)) }),
        Command(
            "playid", .player, 0...1,
            .immediate { try $0.player.play(optionalNumber($1).map($0.player.queue.position)) }),
        Command(
            "pause", .player, 0...1,
            .immediate { $0.player.setPaused(try $1.first?.asBoolean() ?? ($0.player.state == .play)) }),
        Command("stop", .player, 0...0, .immediate { session, _ in session.player.stop() }),
        Command("next", .player, 0...0, .immediate { session, _ in try session.player.next() }),
        Command("previous", .player, 0...0, .immediate { session, _ in try session.player.previous() }),
        Command("seek", .player, 2...2, .immediate { try $0.player.seek($1[0].asUnsigned(), to: $1[1].asSeconds()) }),
        Command("seekid", .player, 2...2, .immediate { try $0.seek(id: $1[0].asUnsigned(), to: $1[1].asSeconds()) }),
        Command("seekcur", .player, 1...1, .immediate { try $0.seekCurrent($1[0]) }),

        option("repeat") { $0.repeats = try $1.asBoolean() },
        option("random") { $0.isRandom = try $1.asBoolean() },
        option("single") { $0.single = try $1.asChoice(of: "single mode") },
        option("consume") { $0.consume = try $1.asChoice(of: "consume mode") },
        option("crossfade") { $0.crossfadeSeconds = try $1.asUnsigned() },
        option("mixrampdb") { $0.mixRampDecibels = try $1.asNumber() },
        option("mixrampdelay") { options, argument in
            let seconds = argument.lowercasedASCII == "nan" ? 0 : try argument.asNumber()
            options.mixRampDelay = seconds > 0 ? seconds : nil
        },
        option("replay_gain_mode") { $0.replayGain = try $1.asChoice(of: "replay gain mode") },
        Command(
            "replay_gain_status", .read, 0...0,
            .immediate { session, _ in
                session.lines.line("replay_gain_mode", word: session.player.options.replayGain)
            }),

        Command("getvol", .read, 0...0, .immediate { session, _ in session.showVolume() }),
        Command(
            "setvol", .player, 1...1,
            .immediate { try $0.services.partitions.setVolume($1[0].asUnsigned(upTo: 100), of: $0.player) }),
        Command("volume", .player, 1...1, .immediate { try $0.changeVolume(by: $1[0].asInteger(in: -100...100)) }),
    ]

    /// Old clients send -1 for "none".
    private static func optionalNumber(_ arguments: [Bytes]) throws -> Int? {
        try arguments.first.map { try $0.asInteger() }.flatMap { $0 == -1 ? nil : $0 }
    }

    private static func option(_ name: Bytes, _ set: @escaping @Sendable (inout PlaybackOptions, Bytes) throws -> Void)
        -> Command
    {
        Command(
            name, .player, 1...1,
            .immediate { session, arguments in
                var options = session.player.options
                try set(&options, arguments[0])
                session.player.changeOptions { $0 = options }
            })
    }
}

extension Session {
    fileprivate func showStatus() {
        let options = player.options
        showVolume()
        lines.line("repeat", options.repeats)
        lines.line("random", options.isRandom)
        lines.line("single", word: options.single)
        lines.line("consume", word: options.consume)
        lines.line("partition", player.name)
        lines.line("playlist", Int(player.queue.version))
        lines.line("playlistlength", player.queue.count)
        lines.line("mixrampdb", options.mixRampDecibels)
        lines.line("state", word: player.state)
        lines.line("lastloadedplaylist", player.lastPlaylist.withoutCredentials)
        if options.crossfadeSeconds > 0 { lines.line("xfade", options.crossfadeSeconds) }
        if let delay = options.mixRampDelay { lines.line("mixrampdelay", delay) }
        if let position = player.queue.current {
            lines.line("song", position)
            lines.line("songid", Int(player.queue.entries[position].id))
        }
        if player.state != .stop { showProgress() }
        if let job = services.importer.currentJobID { lines.line("updating_db", job) }
        if let error = player.error { lines.line("error", text: error) }
        if let position = player.nextPosition {
            lines.line("nextsong", position)
            lines.line("nextsongid", Int(player.queue.entries[position].id))
        }
    }

    private func showProgress() {
        let (progress, duration) = (player.progress, player.duration)
        let elapsed = progress?.elapsed ?? 0
        lines.line("time", "\(Int(saturating: elapsed)):\(Int(saturating: duration ?? 0))" as Bytes)
        lines.line("elapsed", milliseconds: Int(saturating: elapsed * 1000))
        lines.line("bitrate", progress?.bitrate ?? 0)
        if let duration { lines.line("duration", milliseconds: Int(saturating: duration * 1000)) }
        if let format = player.format { lines.line("audio", format) }
    }

    fileprivate func showVolume() {
        if let volume = services.partitions.volume(of: player) { lines.line("volume", volume) }
    }

    fileprivate func showCurrentSong() throws {
        guard let position = player.queue.current else { return }
        let entry = player.queue.entries[position]
        try services.library.readBlocking { try lines.entries([(position, entry)], from: $0, showing: shownTags) }
    }

    fileprivate func seek(id: Int, to seconds: Double) throws {
        try player.seek(player.queue.position(ofID: id), to: seconds)
    }

    fileprivate func seekCurrent(_ time: Bytes) throws {
        try player.seekCurrent(to: time.asNumber(), isRelative: time.hasPrefix("+") || time.hasPrefix("-"))
    }

    fileprivate func changeVolume(by change: Int) throws {
        guard let old = services.partitions.volume(of: player) else { throw Failure(.system, "No mixer") }
        let new = (old + change).clamped(to: 0...100)
        if new != old { try services.partitions.setVolume(new, of: player) }
    }
}
