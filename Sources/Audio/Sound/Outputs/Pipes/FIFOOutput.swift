import Model
import Platform

/// Writes raw samples to a named pipe in real time, whether or not anyone reads them.
struct FIFODriver: Driver {
    static let hasMixer: Bool = false

    private let path: FilePath
    /// The pipe stays open between songs, so that a reader never sees the end of the file.
    private let heldPipe: Locked<Descriptor?> = Locked(nil)

    init(name: Bytes, options: inout OutputOptions) throws { path = FilePath(try options.required("path")) }

    /// Creates the FIFO even if the output is off: readers look for it when they start, and some switch it on.
    @Loop func setEnabled(_ isEnabled: Bool, mixer: Mixer) throws { _ = try openPipe() }

    func open(_ format: AudioFormat, mixer: Mixer, wakeSignal: WakeSignal) throws -> any Device {
        FIFODevice(format: format, pipe: try openPipe())
    }

    private func openPipe() throws -> Descriptor {
        do { try Files.makeFIFO(path) } catch { if !error.isExistingFile { throw error } }
        guard Files.kind(path) == .fifo else { throw Failure(.system, "\(path) is not a FIFO") }
        let pipe = try Descriptor(path: path, mode: .readWrite)
        heldPipe.value = pipe
        return pipe
    }
}

/// An open FIFO. When it is full, the oldest sound makes way.
private final class FIFODevice: Device {
    /// A visualiser draws what has just arrived, so it needs many small writes.
    private static let writeInterval: TimeSpan = .milliseconds(20)
    private static let lead: TimeSpan = .milliseconds(120)
    /// How much is dropped from a full pipe: three quarters of what it holds.
    private static let dropBytes: Int = 48 << 10

    let format: AudioFormat
    private let pipe: Descriptor
    private var limiter: RateLimiter

    init(format: AudioFormat, pipe: Descriptor) {
        self.format = format
        self.pipe = pipe
        limiter = RateLimiter(format: format, lead: Self.lead, interval: Self.writeInterval)
    }

    var queuedFrames: Int { limiter.queuedFrames }
    var isRunning: Bool { queuedFrames > 0 }
    var retryInterval: TimeSpan? { Self.writeInterval }

    func write(_ bytes: ArraySlice<UInt8>) throws -> Int {
        let due = limiter.due(of: bytes)
        var sent = try pipe.offer(frames: due, in: format)
        // A reader has until the sound is about to be late.
        let isAboutToBeLate = limiter.secondsAhead < 2 * Self.writeInterval.seconds
        if sent < due.count, isAboutToBeLate {
            try dropOldestSound()
            sent += try pipe.offer(frames: due.dropFirst(sent), in: format)
        }
        limiter.noteSent(bytes: sent)
        return sent
    }

    /// Drops whole frames, which keeps a reader's place within a frame.
    private func dropOldestSound() throws {
        var dropped = Bytes()
        _ = try pipe.receive(into: &dropped, limit: Self.dropBytes / format.frameBytes * format.frameBytes)
    }

    func drain() -> Bool { queuedFrames == 0 }
    func discard() { limiter.discard() }
    func setPaused(_ paused: Bool) {}
}
