import Model
import Platform

/// Writes raw samples to a named pipe in real time, whether or not anyone reads them.
struct FIFODriver: Driver {
    static let hasMixer: Bool = false

    private let path: Bytes
    /// Stays open between songs, so that a reader never sees the end of the file.
    private let held: Locked<Descriptor?> = Locked(nil)

    init(name: Bytes, options: inout OutputOptions) throws { path = try options.required("path") }

    /// Readers look for the FIFO when they start, and some switch the output on themselves.
    @Loop func setEnabled(_ isEnabled: Bool, mixer: Mixer) throws { _ = try connect() }

    func open(_ format: AudioFormat, mixer: Mixer, bell: WakeSignal) throws -> any Device {
        FIFODevice(format: format, pipe: try connect())
    }

    private func connect() throws -> Descriptor {
        do { try Files.makeFIFO(FilePath(path)) } catch { if !error.isExistingFile { throw error } }
        guard Files.kind(FilePath(path)) == .fifo else { throw Failure(.system, "\(path) is not a FIFO") }
        let pipe = try Descriptor(path: FilePath(path), mode: .readWrite)
        held.value = pipe
        return pipe
    }
}

private final class FIFODevice: Device {
    let format: AudioFormat
    private let pipe: Descriptor
    private var metronome: Metronome

    init(format: AudioFormat, pipe: Descriptor) {
        // A visualiser draws what has just arrived, so it needs many small writes.
        (self.format, self.pipe, metronome) = (format, pipe, Metronome(format: format, lead: 0.12, beat: 0.02))
    }

    var queuedFrames: Int { metronome.queuedFrames }
    var isRunning: Bool { queuedFrames > 0 }
    var retryInterval: Double? { metronome.beat }

    func write(_ bytes: ArraySlice<UInt8>) throws -> Int {
        let due = metronome.due(of: bytes)
        var sent = try pipe.offer(frames: due, in: format)
        // A reader has until the sound is about to be late. Taking whole frames keeps its place within a frame.
        if sent < due.count, metronome.secondsAhead < 2 * metronome.beat {
            var stale = Bytes()
            _ = try pipe.receive(into: &stale, limit: (48 << 10) / format.frameBytes * format.frameBytes)
            sent += try pipe.offer(frames: due.dropFirst(sent), in: format)
        }
        metronome.noteSent(bytes: sent)
        return sent
    }

    func drain() -> Bool { queuedFrames == 0 }
    func discard() { metronome.cut() }
    func setPaused(_ paused: Bool) {}
}
