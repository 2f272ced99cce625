import Model
import Platform
import Playback
import Scanning
import Services

/// The player's status, transport, options and volume.
enum PlaybackCommands {
    static let all: [Command] = [
        .immediate("status", 0...0, using: PlayerReader.self, showStatus),
        .immediate("currentsong", 0...0, using: PlayerReader.self) { player, call in
            guard let position = player.queue.current, let song = try player.currentSong() else { return }
            call.lines.song(song, showing: call.session.shownTags)
            call.lines.place(of: QueueRow(position: position, entry: player.queue.entries[position]))
        },
        .immediate("clearerror", 0...0, using: PlayerControl.self) { player, _ in player.clearError() },

        .immediate("play", 0...1, using: PlayerControl.self) { player, call in try player.play(at: optionalNumber(call))
        },
        .immediate("playid", 0...1, using: PlayerControl.self) { player, call in
            guard let number = try optionalNumber(call) else { return try player.play() }
            try player.play(EntryID(anyNumber: number))
        },
        .immediate("pause", 0...1, using: PlayerControl.self) { player, call in
            guard let isPaused = try call[optional: 0]?.asBoolean() else { return player.togglePause() }
            player.setPaused(isPaused)
        },
        .immediate("stop", 0...0, using: PlayerControl.self) { player, _ in player.stop() },
        .immediate("next", 0...0, using: PlayerControl.self) { player, _ in try player.next() },
        .immediate("previous", 0...0, using: PlayerControl.self) { player, _ in try player.previous() },
        .immediate("seek", 2...2, using: PlayerControl.self) { player, call in
            try player.seek(at: call[0].asUnsigned(), to: call[1].asTime())
        },
        .immediate("seekid", 2...2, using: PlayerControl.self) { player, call in
            try player.seek(in: call[0].asEntryID(), to: call[1].asTime())
        },
        .immediate("seekcur", 1...1, using: PlayerControl.self) { player, call in
            let time: TimeSpan = .seconds(try call[0].asNumber())
            let isRelative = call[0].hasPrefix("+") || call[0].hasPrefix("-")
            if isRelative { try player.seek(by: time) } else { try player.seek(to: time) }
        },

        option("repeat") { options, value in options.repeats = try value.asBoolean() },
        option("random") { options, value in options.isRandom = try value.asBoolean() },
        option("single") { options, value in options.single = try value.asChoice(of: "single mode") },
        option("consume") { options, value in options.consume = try value.asChoice(of: "consume mode") },
        option("crossfade") { options, value in options.crossfade = .seconds(try value.asUnsigned()) },
        option("mixrampdb") { options, value in options.mixRampDecibels = try value.asNumber() },
        option("mixrampdelay") { options, value in
            let delay: TimeSpan = value.lowercasedASCII == "nan" ? .zero : .seconds(try value.asNumber())
            options.mixRampDelay = delay > .zero ? delay : nil
        },
        option("replay_gain_mode") { options, value in options.replayGain = try value.asChoice(of: "replay gain mode")
        },
        .immediate("replay_gain_status", 0...0, using: PlayerReader.self) { player, call in
            call.lines.line("replay_gain_mode", word: player.status.options.replayGain)
        },

        .immediate("getvol", 0...0, using: PlayerReader.self, showVolume),
        .immediate("setvol", 1...1, using: PlayerControl.self) { player, call in
            try player.setVolume(call[0].asUnsigned(upTo: 100))
        },
        .immediate("volume", 1...1, using: PlayerControl.self) { player, call in
            try player.changeVolume(by: call[0].asInteger(in: -100...100))
        },
    ]

    /// The one argument, if there is one. Old clients send -1 for none.
    @Loop private static func optionalNumber(_ call: CommandCall) throws -> Int? {
        let number = try call[optional: 0]?.asInteger()
        return number == -1 ? nil : number
    }

    /// A command that sets one option from its one argument.
    private static func option(_ name: Bytes, _ set: @escaping @Sendable (inout PlaybackOptions, Bytes) throws -> Void)
        -> Command
    {
        .immediate(name, 1...1, using: PlayerControl.self) { player, call in
            try player.changeOptions { try set(&$0, call[0]) }
        }
    }

    @Loop private static func showVolume(_ player: PlayerReader, _ call: CommandCall) {
        if let volume = player.volume { call.lines.line("volume", volume) }
    }

    @Loop private static func showStatus(_ player: PlayerReader, _ call: CommandCall) {
        let status = player.status
        let options = status.options
        let lines = call.lines
        showVolume(player, call)
        lines.line("repeat", options.repeats)
        lines.line("random", options.isRandom)
        lines.line("single", word: options.single)
        lines.line("consume", word: options.consume)
        lines.line("partition", status.partition.bytes)
        lines.line("playlist", Int(status.queueVersion))
        lines.line("playlistlength", status.queueLength)
        lines.line("mixrampdb", options.mixRampDecibels)
        lines.line("state", word: status.playback)
        lines.line("lastloadedplaylist", status.lastPlaylist.shown)
        if options.crossfade > .zero { lines.line("xfade", options.crossfade.wholeSeconds) }
        if let delay = options.mixRampDelay { lines.line("mixrampdelay", delay.seconds) }
        if let current = status.current {
            lines.line("song", current.position)
            lines.line("songid", current.id)
        }
        if let progress = status.progress {
            lines.line("time", "\(progress.elapsed.roundedSeconds):\(progress.duration?.roundedSeconds ?? 0)" as Bytes)
            lines.line("elapsed", progress.elapsed)
            lines.line("bitrate", progress.bitrate)
            if let duration = progress.duration { lines.line("duration", duration) }
            if let format = progress.format { lines.line("audio", format) }
        }
        if let job = player.runningScan { lines.line("updating_db", job.number) }
        if let error = status.error { lines.line("error", text: error) }
        if let next = status.next {
            lines.line("nextsong", next.position)
            lines.line("nextsongid", next.id)
        }
    }
}
