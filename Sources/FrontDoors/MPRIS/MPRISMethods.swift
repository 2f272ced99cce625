import DBus
import Model
import Platform
import Playback
import Services

/// The methods of MPRIS's player interface. As its specification asks, one that cannot apply has no effect.
@Loop struct MPRISMethods {
    let caller: Caller
    let player: PlayerReader

    var all: [BusInterface.Method] {
        [
            transport("Play") { control, _ in try control.play() },
            transport("Pause") { control, _ in control.setPaused(true) },
            transport("PlayPause") { control, _ in
                if player.status.playback == .play { control.setPaused(true) } else { try control.play() }
            },
            transport("Stop") { control, _ in control.stop() },
            transport("Next") { control, _ in if player.status.canGoNext { try keepingPause(control, control.next) } },
            transport("Previous") { control, _ in
                if player.status.playback != .stop { try keepingPause(control, control.previous) }
            },
            transport("Seek", "x", seek),
            transport("SetPosition", "ox", setPosition),
            BusInterface.Method("OpenUri", "s", run: open),
        ]
    }

    /// A method that makes one change to the player, and answers once that is saved.
    private func transport(
        _ name: String, _ signature: String = "", _ change: @escaping @Loop (PlayerControl, [BusValue]) throws -> Void
    ) -> BusInterface.Method {
        BusInterface.Method(name, signature) { arguments in
            let control = try caller.use(PlayerControl.self, for: Bytes(name))
            try await caller.commit { try change(control, arguments) }
        }
    }

    /// Going to another song does not end a pause in MPRIS, as it does in MPD.
    private func keepingPause(_ control: PlayerControl, _ goToSong: @Loop () throws -> Void) throws {
        let wasPaused = player.status.playback == .pause
        try goToSong()
        if wasPaused { control.setPaused(true) }
    }

    /// The argument is an offset in microseconds, of any size. One beyond the end goes to the next song.
    private func seek(_ control: PlayerControl, _ arguments: [BusValue]) throws {
        guard case .int64(let microseconds) = arguments.first, let progress = player.status.progress,
            let duration = progress.duration
        else { return }
        let offset: TimeSpan = .microseconds(microseconds)
        if offset > duration - progress.elapsed { return try keepingPause(control, control.next) }
        try control.seek(to: progress.elapsed + offset)
    }

    /// The arguments are the track that the desktop takes to be playing, and a time in microseconds.
    private func setPosition(_ control: PlayerControl, _ arguments: [BusValue]) throws {
        let status = player.status
        guard arguments.first == .path(status.trackID), case .int64(let microseconds) = arguments.last,
            let duration = status.progress?.duration, (0...duration.microseconds).contains(microseconds)
        else { return }
        try control.seek(to: .microseconds(microseconds))
    }

    private func open(_ arguments: [BusValue]) async throws {
        guard case .text(let url) = arguments.first else { return }
        let path = url.removing(prefix: "file://localhost") ?? url.removing(prefix: "file://")
        let starter = try caller.use(MusicStarter.self, for: "OpenUri")
        let music = try await caller.use(QueueAdder.self, for: "OpenUri").lookUp(
            .song(URI(path?.percentDecoded ?? url)))
        try await caller.commit { try starter.appendAndPlay(music) }
    }
}
