import Model
import Platform

/// Writes raw samples to a shell command, which sets the pace by how fast it reads.
struct PipeDriver: Driver {
    static let hasMixer: Bool = false

    private let command: Bytes

    init(name: Bytes, options: inout OutputOptions) throws { command = try options.required("command") }

    func open(_ format: AudioFormat, mixer: Mixer, wakeSignal: WakeSignal) throws -> any Device {
        PipeDevice(format: format, command: try ShellCommand(command))
    }
}

/// A running command.
private final class PipeDevice: Device {
    /// What a pipe holds on Linux.
    private static let pipeBytes: Int = 64 << 10
    private static let longestRetryInterval: TimeSpan = .milliseconds(100)
    /// A command that reads nothing for this long is killed.
    private static let readTimeout: TimeSpan = .seconds(5)

    let format: AudioFormat
    let queuedFrames: Int = 0
    let isRunning: Bool = false

    private let command: ShellCommand
    /// Since when the pipe has taken nothing.
    private var fullSince: Instant?

    init(format: AudioFormat, command: ShellCommand) {
        self.format = format
        self.command = command
    }

    var retryInterval: TimeSpan? {
        let quarterOfPipe = format.seconds(frames: Self.pipeBytes / 4 / format.frameBytes)
        return min(.seconds(quarterOfPipe), Self.longestRetryInterval)
    }

    func write(_ bytes: ArraySlice<UInt8>) throws -> Int {
        let sent = try? command.input?.offer(frames: bytes, in: format)
        guard let sent else { throw Failure(.system, "the command has ended") }
        fullSince = sent > 0 ? nil : fullSince ?? .now
        if let fullSince, Instant.now - fullSince > Self.readTimeout {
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
