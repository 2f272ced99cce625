import Model
import Platform

/// Serves what is playing as an internet radio station.
///
/// The output's thread meters sound into a `Broadcast`, whose thread encodes it for the `Station` on the loop.
struct HTTPDriver: Driver {
    static let hasMixer: Bool = false

    private let broadcast: Broadcast
    private let station: Station

    init(name: Bytes, options: inout OutputOptions) throws {
        let encoding = try StreamEncoding(options: &options)
        let mask = try options.rest["format"].map(AudioFormatMask.init(parsing:)) ?? .any
        let idleFormat =
            try options.flag("always_on") == true ? AudioFormat(rate: 44100, sample: .int16, channels: 2) : nil
        broadcast = Broadcast(name: name, encoding: encoding, idleFormat: idleFormat.map(mask.applied))
        let headers: [(Bytes, Bytes?)] = [
            ("Content-Type", encoding.mediaType), ("icy-name", name), ("icy-genre", options.text("genre")),
            ("icy-url", options.text("website")),
        ]
        station = Station(
            endpoints: try Self.endpoints(&options), broadcast: broadcast,
            headers: headers.compactMap { key, value in value.map { "\(key): \(ICY.printable($0))\r\n" } }.joined(
                by: ""),
            capacity: try options.integer("max_clients", in: 0...1_000_000).flatMap { $0 > 0 ? $0 : nil } ?? .max)
    }

    private static func endpoints(_ options: inout OutputOptions) throws -> [Endpoint] {
        let port = UInt16(try options.integer("port", in: 1...65535) ?? 8000)
        let host = options.text("bind_to_address") ?? "any"
        if host.hasPrefix("/") || host.hasPrefix("@") { return [.unix(FilePath(host))] }
        let addresses = host == "any" ? [.anyIPv4, .anyIPv6] : IPAddress.resolve(host)
        guard !addresses.isEmpty else { throw Failure(.argument, "bind_to_address \"\(host)\" is not an address") }
        return addresses.map { .tcp($0, port: port) }
    }

    @Loop func setEnabled(_ isEnabled: Bool, mixer: Mixer) throws { try station.setOpen(isEnabled) }

    func open(_ format: AudioFormat, mixer: Mixer, bell: WakeSignal) throws -> any Device {
        if let failure = station.failure.value {
            Loop.spawn { try? station.listen() }
            throw failure
        }
        return HTTPDevice(format: broadcast.beginSound(near: format), broadcast: broadcast)
    }
}

private final class HTTPDevice: Device {
    let format: AudioFormat
    private let broadcast: Broadcast
    private var metronome: Metronome

    init(format: AudioFormat, broadcast: Broadcast) {
        (self.format, self.broadcast, metronome) = (format, broadcast, Metronome(format: format, lead: 0.3, beat: 0.1))
    }

    deinit { broadcast.endSound() }

    var queuedFrames: Int { metronome.queuedFrames }
    var isRunning: Bool { queuedFrames > 0 }
    var retryInterval: Double? { min(metronome.beat, metronome.secondsAhead) }

    func write(_ bytes: ArraySlice<UInt8>) -> Int {
        let due = metronome.due(of: bytes)
        broadcast.add(due, in: format)
        metronome.noteSent(bytes: due.count)
        return due.count
    }

    func drain() -> Bool { queuedFrames == 0 }
    func discard() { metronome.cut() }
    func setPaused(_ paused: Bool) {}
    func setTags(_ tags: Tags) { broadcast.setTitle(ICY.block(for: tags)) }
}
