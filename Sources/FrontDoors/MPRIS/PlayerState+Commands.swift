import DBus
import Platform

/// The commands that MPRIS's requests stand for. As its specification asks, one that cannot apply has no effect.
extension PlayerState {
    func commands(for method: Bytes, _ arguments: [BusValue]) throws -> [Bytes] {
        let staying: [Bytes] = isPlaying ? [] : ["pause 1"]
        switch (method, arguments.first, arguments.dropFirst().first) {
        case ("Play", nil, _): return ["play"]
        case ("Pause", nil, _): return ["pause 1"]
        case ("PlayPause", nil, _): return [isPlaying ? "pause 1" : "play"]
        case ("Stop", nil, _): return ["stop"]
        case ("Next", nil, _): return hasNext ? ["next"] + staying : []
        case ("Previous", nil, _): return isStopped ? [] : ["previous"] + staying
        case ("Seek", .int64(let offset), nil):
            guard canSeek, let length else { return [] }
            return offset > length - position ? ["next"] + staying : [Self.seek(to: max(0, position + offset))]
        case ("SetPosition", .path(let track), .int64(let target)):
            return canSeek && track == trackID && target >= 0 && target <= length ?? 0 ? [Self.seek(to: target)] : []
        case ("OpenUri", .text(let uri), nil):
            let location =
                (uri.removing(prefix: "file://localhost") ?? uri.removing(prefix: "file://"))?.percentDecoded ?? uri
            return ["addid \(LocalClient.quoted(location))", "play \(self["playlistlength"] ?? "0")"]
        default: throw SessionBus.Refusal("UnknownMethod", "There is no method \(method) with these arguments")
        }
    }

    func commands(setting property: Bytes, to value: BusValue) throws -> [Bytes] {
        switch (property, value) {
        case ("Shuffle", .flag(let isOn)): ["random \(isOn ? 1 : 0)"]
        case ("LoopStatus", .text("None")): ["repeat 0", "single 0"]
        case ("LoopStatus", .text("Track")): ["repeat 1", "single 1"]
        case ("LoopStatus", .text("Playlist")): ["repeat 1", "single 0"]
        case ("Volume", .number(let volume)):
            ["setvol \(Int(saturating: (volume * 100).rounded()).clamped(to: 0...100))"]
        case ("Rate", .number(let rate)): rate == 0 ? ["pause 1"] : []
        default: throw SessionBus.Refusal("InvalidArgs", "\(property) cannot be set to this value")
        }
    }

    private static func seek(to microseconds: Int) -> Bytes { "seekcur \(String(Double(microseconds) / 1e6))" }
}
