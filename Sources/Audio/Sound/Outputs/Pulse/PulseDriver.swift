import Model
import Platform

/// Plays through PulseAudio, or through PipeWire's server for it. It serves the types `pulse` and `pipewire`.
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
        sink = options.text("sink") ?? options.text("target")
        role = options.text("media_role") ?? role
        volumeScale = try options.number("scale_volume", in: 0.5...5) ?? volumeScale
    }

    func open(_ format: AudioFormat, mixer: Mixer, wakeSignal: WakeSignal) throws -> any Device {
        try PulseDevice(self, format: format, mixer: mixer, wakeSignal: wakeSignal)
    }
}

extension Output {
    /// Why no sound server would play this output just now. Nil if one answers, or it needs none. It may wait.
    public func checkSoundServer() -> SoundServerFault? {
        guard let driver = driver as? PulseDriver else { return nil }
        do {
            try PulseConnection.probe(server: driver.server, waitingUpTo: PulseDriver.checkTime)
            return nil
        } catch {
            let pipeWireSocket = Process.environment("XDG_RUNTIME_DIR").map { FilePath($0) / "pipewire-0" }
            let isPipeWireAlone = plugin == "pipewire" && pipeWireSocket.flatMap(Files.kind) == .socket
            let message =
                isPipeWireAlone
                ? "the output \"\(name)\" needs PipeWire's server for PulseAudio; install and start pipewire-pulse"
                : "no sound server answers (\(error)); the output \"\(name)\" will play once one does"
            return SoundServerFault(description: message, isLasting: isPipeWireAlone)
        }
    }
}

/// Why an output has no sound server.
public struct SoundServerFault: CustomStringConvertible, Sendable {
    public let description: String
    /// False if the server may only not have started yet.
    public let isLasting: Bool
}
