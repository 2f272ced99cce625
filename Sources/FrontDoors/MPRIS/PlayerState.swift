import DBus
import Platform

/// The replies to `status` and `currentsong`, in the terms of MPRIS.
struct PlayerState {
    private static let textTags: [Bytes: Bytes] = ["xesam:album": "Album", "xesam:contentCreated": "Date"]
    private static let listTags: [Bytes: Bytes] = [
        "xesam:artist": "Artist", "xesam:albumArtist": "AlbumArtist", "xesam:genre": "Genre",
        "xesam:composer": "Composer", "xesam:comment": "Comment",
    ]
    private static let numberTags: [Bytes: Bytes] = ["xesam:trackNumber": "Track", "xesam:discNumber": "Disc"]

    let fields: LocalClient.Fields
    let mayControl: Bool
    private let time: Double = Time.monotonic

    init(fields: LocalClient.Fields, mayControl: Bool) { (self.fields, self.mayControl) = (fields, mayControl) }

    subscript(key: Bytes) -> Bytes? { fields[key]?.first }

    var isPlaying: Bool { self["state"] == "play" }
    var isStopped: Bool { self["state"] == "stop" }
    var hasNext: Bool { !isStopped && self["nextsong"] != nil }
    var canSeek: Bool { !isStopped && length != nil }
    /// Both in microseconds.
    var position: Int { microseconds("elapsed") ?? 0 }
    var length: Int? { microseconds("duration") }

    var trackID: Bytes {
        self["songid"].map { "/org/nightjar/queue/\($0)" } ?? "/org/mpris/MediaPlayer2/TrackList/NoTrack"
    }

    /// Whether playback is elsewhere than a client would reckon from the earlier state.
    func hasJumped(since earlier: PlayerState) -> Bool {
        let played = earlier.isPlaying ? Int(saturating: (time - earlier.time) * 1e6) : 0
        let expected = trackID == earlier.trackID ? earlier.position + played : 0
        return !isStopped && abs(position - expected) > 250_000
    }

    /// All that change with a signal, which `Position` does not.
    func properties(cover: Bytes?) -> [Bytes: BusValue] {
        let loop: Bytes = self["repeat"] != "1" ? "None" : self["single"] == "1" ? "Track" : "Playlist"
        let hasSongs = self["playlistlength"] != "0"
        return [
            "PlaybackStatus": .text(isPlaying ? "Playing" : isStopped ? "Stopped" : "Paused"),
            "LoopStatus": .text(loop), "Shuffle": .flag(self["random"] == "1"),
            "Volume": .number((self["volume"]?.number ?? 100) / 100), "Metadata": .properties(metadata(cover: cover)),
            "Rate": .number(1), "MinimumRate": .number(1), "MaximumRate": .number(1),
            "CanControl": .flag(mayControl), "CanPlay": .flag(mayControl && hasSongs),
            "CanPause": .flag(mayControl && hasSongs), "CanSeek": .flag(mayControl && canSeek),
            "CanGoNext": .flag(mayControl && hasNext), "CanGoPrevious": .flag(mayControl && !isStopped),
        ]
    }

    private func metadata(cover: Bytes?) -> [Bytes: BusValue] {
        var metadata: [Bytes: BusValue] = ["mpris:trackid": .path(trackID)]
        guard let uri = self["file"] else { return metadata }
        metadata["mpris:length"] = length.map(BusValue.int64)
        metadata["mpris:artUrl"] = cover.map { .text("file://" + $0.percentEncoded) }
        metadata["xesam:title"] = .text(self["Title"] ?? self["Name"] ?? uri.fileName)
        metadata["xesam:url"] = uri.urlScheme == nil ? nil : .text(uri)
        for (key, tag) in Self.textTags { metadata[key] = self[tag].map(BusValue.text) }
        for (key, tag) in Self.listTags { metadata[key] = fields[tag].map(BusValue.texts) }
        for (key, tag) in Self.numberTags {
            metadata[key] = self[tag]?.leadingInteger.map { .int32(Int32(clamping: $0)) }
        }
        return metadata
    }

    private func microseconds(_ key: Bytes) -> Int? { self[key]?.number.map { Int(saturating: ($0 * 1e6).rounded()) } }
}
