import Model
import Platform

/// Serves what is playing as an internet radio station.
///
/// The output's thread meters sound into a `StreamSource`. An `EncoderThread` encodes that for the `StreamServer`,
/// which runs on the loop and gives each `StreamClient` its copy.
struct HTTPDriver: Driver {
    static let hasMixer: Bool = false
    private static let defaultPort: Int = 8000
    private static let mostClients: Int = 1_000_000

    private let source: StreamSource
    private let server: StreamServer

    init(name: Bytes, options: inout OutputOptions) throws {
        let encoding = try StreamEncoding(options: &options)
        source = StreamSource(name: name, encoding: encoding, idleFormat: try Self.idleFormat(&options))
        let headers: [String: Bytes?] = [
            "Content-Type": encoding.mediaType, "icy-name": name, "icy-genre": options.text("genre"),
            "icy-url": options.text("website"),
        ]
        server = StreamServer(
            ports: try OutputPorts(options: &options, defaultPort: Self.defaultPort), source: source,
            headers: headers.compactMapValues { $0.map(ICY.printable) },
            listenerLimit: try options.nonzeroInteger("max_clients", upTo: Self.mostClients) ?? .max)
    }

    /// The format of the silence before the first song. Nil without `always_on`.
    private static func idleFormat(_ options: inout OutputOptions) throws -> AudioFormat? {
        let mask = try options.format()
        let isAlwaysOn = try options.flag("always_on") ?? false
        return isAlwaysOn ? mask.applied(to: .cd) : nil
    }

    @Loop func setEnabled(_ isEnabled: Bool, mixer: Mixer) throws { try server.setEnabled(isEnabled) }

    func open(_ format: AudioFormat, mixer: Mixer, wakeSignal: WakeSignal) throws -> any Device {
        try server.ports.check()
        return HTTPDevice(format: source.deviceDidOpen(near: format), source: source)
    }
}

/// Passes sound to a `StreamSource` in real time.
private final class HTTPDevice: Device {
    private static let writeInterval: TimeSpan = .milliseconds(100)
    private static let lead: TimeSpan = .milliseconds(300)

    let format: AudioFormat
    private let source: StreamSource
    private var limiter: RateLimiter

    init(format: AudioFormat, source: StreamSource) {
        self.format = format
        self.source = source
        limiter = RateLimiter(format: format, lead: Self.lead, interval: Self.writeInterval)
    }

    deinit { source.deviceDidClose() }

    var handover: Handover { Handover(format: format, codec: source.encoding.name, isLossy: source.encoding.isLossy) }
    var queuedFrames: Int { limiter.queuedFrames }
    var isRunning: Bool { queuedFrames > 0 }
    var retryInterval: TimeSpan? { min(Self.writeInterval, .seconds(limiter.secondsAhead)) }

    func write(_ bytes: ArraySlice<UInt8>) -> Int {
        let due = limiter.due(of: bytes)
        source.add(due, in: format)
        limiter.noteSent(bytes: due.count)
        return due.count
    }

    func drain() -> Bool { queuedFrames == 0 }
    func discard() { limiter.discard() }
    func setPaused(_ paused: Bool) {}
    func setTags(_ tags: Tags) { source.setTitle(ICY.block(for: tags)) }
}
