import Model
import Platform

/// Plays through PulseAudio, or through PipeWire's server for it.
struct PulseDriver: Driver {
    static let hasMixer: Bool = true
    /// How long the check at the start waits for the server.
    fileprivate static let checkTime: TimeSpan = .seconds(3)

    let name: Bytes
    let spare: SpareConnection = SpareConnection()
    private(set) var server: Bytes?
    private(set) var sink: Bytes?
    private(set) var role: Bytes = "music"
    /// The stream's volume at 100%, as a part of PulseAudio's normal one.
    private(set) var volumeScale: Double = 1

    init(name: Bytes) { self.name = name }

    init(name: Bytes, options: inout OutputOptions) throws {
        self.name = name
        server = options.text("server")
        sink = options.text("sink")
        role = options.text("media_role") ?? role
        volumeScale = try options.number("scale_volume", in: 0.5...5) ?? volumeScale
    }

    func open(_ format: AudioFormat, mixer: Mixer, wakeSignal: WakeSignal) throws -> any Device {
        try PulseDevice(self, format: format, mixer: mixer, wakeSignal: wakeSignal)
    }
}

extension Output {
    /// Logs a warning if this is a `pulse` output whose server does not answer. It returns at once.
    public func checkSoundServer() {
        guard let driver = driver as? PulseDriver else { return }
        Thread.start(named: "probe") { [name] in
            do {
                try PulseConnection.probe(server: driver.server, waitingUpTo: PulseDriver.checkTime)
            } catch {
                Log.warning("no sound server answers (\(error)); the output \"\(name)\" will play once one does")
            }
        }
    }
}
