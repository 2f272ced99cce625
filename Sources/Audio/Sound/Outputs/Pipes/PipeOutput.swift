import Model
import Platform

/// Writes raw samples to a shell command, which sets the pace by how fast it reads.
struct PipeDriver: Driver {
    static let hasMixer: Bool = false

    private let command: Bytes

    init(name: Bytes, options: inout OutputOptions) throws { command = try options.required("command") }

    func open(_ format: AudioFormat, mixer: Mixer, bell: WakeSignal) throws -> any Device {
        PipeDevice(format: format, command: try ShellCommand(command))
    }
}

private final class PipeDevice: Device {
    private static let pipeBytes: Int = 64 << 10
    private static let patienceSeconds: Double = 5

    let format: AudioFormat
    let queuedFrames: Int = 0
    let isRunning: Bool = false

    private let command: ShellCommand
    private var fullSince: Double?

    init(format: AudioFormat, command: ShellCommand) { (self.format, self.command) = (format, command) }

    var retryInterval: Double? { min(0.1, format.seconds(frames: Self.pipeBytes / 4 / format.frameBytes)) }

    func write(_ bytes: ArraySlice<UInt8>) throws -> Int {
        guard let sent = try? command.input?.offer(frames: bytes, in: format) else {
            throw Failure(.system, "the command has ended")
        }
        fullSince = sent > 0 ? nil : fullSince ?? Time.monotonic
        if let fullSince, Time.monotonic - fullSince > Self.patienceSeconds {
            // It would not see the end of its input either, and each new try would leave one more behind.
            command.kill()
            throw Failure(.system, "the command has stopped reading")
        }
        return sent
    }

    func drain() -> Bool { true }
    func discard() {}
    func setPaused(_ paused: Bool) { fullSince = nil }
}
