import DBus
import Model
import Platform
import Playback
import Services

/// The properties of MPRIS's player interface.
@Loop final class MPRISProperties {
    private static let textTags: [Bytes: Tag] = ["xesam:album": .album, "xesam:contentCreated": .date]
    private static let numberTags: [Bytes: Tag] = ["xesam:trackNumber": .track, "xesam:discNumber": .disc]
    private static let listTags: [Bytes: Tag] = [
        "xesam:artist": .artist,
        "xesam:albumArtist": .albumArtist,
        "xesam:genre": .genre,
        "xesam:composer": .composer,
        "xesam:comment": .comment,
    ]

    /// The song whose cover has been asked for, and that cover's file once it is there.
    var cover: (song: URI, path: FilePath?)?

    private let caller: Caller
    private let player: PlayerReader

    init(caller: Caller, player: PlayerReader) {
        self.caller = caller
        self.player = player
    }

    var all: [BusInterface.Property] {
        [
            .init("PlaybackStatus", "s") { [player] in .text(player.status.playbackStatus) },
            .init("LoopStatus", "s", set: setLoopStatus) { [player] in .text(player.status.loopStatus) },
            .init("Shuffle", "b", set: setShuffle) { [player] in .flag(player.status.options.isRandom) },
            .init("Volume", "d", set: setVolume) { [player] in .number(Double(player.volume ?? 100) / 100) },
            .init("Metadata", "a{sv}") { .properties(try self.metadata()) },
            .init("Position", "x", isAnnounced: false) { [player] in
                .int64(player.status.progress?.elapsed.microseconds ?? 0)
            },
            .init("Rate", "d", set: setRate) { .number(1) },
            .init("MinimumRate", "d") { .number(1) },
            .init("MaximumRate", "d") { .number(1) },
            ability("CanControl") { _ in true },
            ability("CanPlay") { $0.queueLength > 0 },
            ability("CanPause") { $0.queueLength > 0 },
            ability("CanSeek") { $0.progress?.duration != nil },
            ability("CanGoNext") { $0.canGoNext },
            ability("CanGoPrevious") { $0.playback != .stop },
        ]
    }

    /// A flag that is off for a desktop which may not control the player.
    private func ability(_ name: String, _ isPossible: @escaping @Sendable (PlayerStatus) -> Bool)
        -> BusInterface.Property
    {
        .init(name, "b") { [caller, player] in .flag(caller.has(PlayerControl.permission) && isPossible(player.status))
        }
    }

    private func metadata() throws -> [Bytes: BusValue] {
        let status = player.status
        var metadata: [Bytes: BusValue] = ["mpris:trackid": .path(status.trackID)]
        guard let song = try player.currentSong() else { return metadata }
        let tags = song.tags
        let shownURI = URI(song.uri.shown)
        metadata["xesam:title"] = .text(tags[.title] ?? tags[.name] ?? shownURI.fileName)
        if song.isRemote { metadata["xesam:url"] = .text(shownURI.bytes) }
        if let duration = status.progress?.duration ?? song.duration {
            metadata["mpris:length"] = .int64(duration.microseconds)
        }
        if cover?.song == song.uri, let path = cover?.path {
            metadata["mpris:artUrl"] = .text("file://" + path.bytes.percentEncoded)
        }
        for (key, tag) in Self.textTags { metadata[key] = tags[tag].map(BusValue.text) }
        for (key, tag) in Self.numberTags {
            metadata[key] = tags[tag]?.leadingInteger.map { .int32(Int32(clamping: $0)) }
        }
        for (key, tag) in Self.listTags where tags[tag] != nil { metadata[key] = .texts(tags.values(tag)) }
        return metadata
    }

    // MARK: Setting

    private func setLoopStatus(_ value: BusValue) async throws {
        guard case .text(let status) = value, ["None", "Track", "Playlist"].contains(status) else {
            throw BusError("InvalidArgs", "LoopStatus is None, Track or Playlist")
        }
        try await change("LoopStatus") { control in
            control.changeOptions { options in
                options.repeats = status != "None"
                options.single = status == "Track" ? .on : .off
            }
        }
    }

    private func setShuffle(_ value: BusValue) async throws {
        try await change("Shuffle") { control in control.changeOptions { $0.isRandom = value == .flag(true) } }
    }

    private func setVolume(_ value: BusValue) async throws {
        guard case .number(let fraction) = value else { return }
        try await change("Volume") { try $0.setVolume(Int(saturating: fraction * 100).clamped(to: 0...100)) }
    }

    /// Only one rate plays. The specification has a rate of zero pause.
    private func setRate(_ value: BusValue) async throws {
        if value == .number(0) { try await change("Rate") { $0.setPaused(true) } }
    }

    /// Returns once the change is saved.
    private func change(_ property: Bytes, _ make: @Loop (PlayerControl) throws -> Void) async throws {
        let control = try caller.use(PlayerControl.self, for: property)
        try await caller.commit { try make(control) }
    }
}

/// A player's status in the terms of MPRIS.
extension PlayerStatus {
    var canGoNext: Bool { playback != .stop && next != nil }

    var trackID: Bytes {
        current.map { "/org/nightjar/queue/\($0.id.number)" } ?? "/org/mpris/MediaPlayer2/TrackList/NoTrack"
    }

    fileprivate var playbackStatus: Bytes {
        switch playback {
        case .play: "Playing"
        case .pause: "Paused"
        case .stop: "Stopped"
        }
    }

    fileprivate var loopStatus: Bytes {
        guard options.repeats else { return "None" }
        return options.single == .on ? "Track" : "Playlist"
    }
}
