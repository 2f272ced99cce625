import Model
import Platform

/// The sound of an `httpd` output that waits to be encoded. The output's thread adds to it, the server says whether
/// anyone listens, and an `EncoderThread` takes from it for as long as someone does.
final class StreamSource: Sendable {
    /// What the encoder's thread has to do next.
    struct Work {
        /// The number of the audience that it is for.
        let audience: Int
        /// Nil while there is nothing to hear.
        let format: AudioFormat?
        let samples: [UInt8]
        let titleBlock: Bytes
        /// Whether playback has stopped, so that the stream ends after these samples.
        let isLast: Bool
    }

    /// What the lock guards.
    private struct State {
        /// Nil while there is nothing to hear. A stream cannot change its format, so songs are converted to it.
        var format: AudioFormat?
        var samples: [UInt8] = []
        var titleBlock: Bytes = ICY.unchanged
        var openDevices: Int = 0
        var lastClosed: Instant = .now
        var hasListeners: Bool = false
        /// Counts the times that a first listener has come. Each such audience gets a new stream.
        var audience: Int = 0
        var hasEncoderThread: Bool = false
    }

    /// How long sound may be late, or the device closed, before it counts as a pause or a stop.
    static let graceTime: TimeSpan = .milliseconds(400)
    /// The most sound that may wait. An encoder that cannot keep up loses sound instead of gathering it.
    static let longestBacklog: TimeSpan = .seconds(5)

    /// The output's name.
    let name: Bytes
    let encoding: StreamEncoding
    /// Wakes the encoder's thread.
    let wakeSignal: WakeSignal = WakeSignal()

    /// The format of the silence before the first song, with `always_on`.
    private let idleFormat: AudioFormat?
    private let state: Locked<State> = Locked(State())

    init(name: Bytes, encoding: StreamEncoding, idleFormat: AudioFormat?) {
        self.name = name
        self.encoding = encoding
        self.idleFormat = idleFormat.map(encoding.format(near:))
    }

    // MARK: The device's side

    /// Returns the format to write in.
    func deviceDidOpen(near wanted: AudioFormat) -> AudioFormat {
        state.withLock { state in
            let formatOnAir = state.hasListeners ? state.format : nil
            let format = formatOnAir ?? encoding.format(near: wanted)
            state.format = format
            state.openDevices += 1
            return format
        }
    }

    func deviceDidClose() {
        state.withLock { state in
            state.openDevices -= 1
            state.lastClosed = .now
        }
    }

    func add(_ samples: ArraySlice<UInt8>, in format: AudioFormat) {
        guard !samples.isEmpty else { return }
        let backlogLimit = format.frames(seconds: Self.longestBacklog.seconds) * format.frameBytes
        state.withLock { state in
            let isWanted = state.hasListeners && state.format == format
            guard isWanted, state.samples.count < backlogLimit else { return }
            state.samples += samples
            wakeSignal.ring()
        }
    }

    func setTitle(_ block: Bytes) { state.withLock { $0.titleBlock = block } }

    // MARK: The server's side

    /// Starts a new stream for `server`, which gets its header first.
    func noteFirstListener(at server: StreamServer) {
        let needsThread = state.withLock { state in
            if state.openDevices == 0 { state.format = idleFormat }
            state.hasListeners = true
            state.audience += 1
            state.samples = []
            let needsThread = !state.hasEncoderThread
            state.hasEncoderThread = true
            return needsThread
        }
        wakeSignal.ring()
        guard needsThread else { return }
        let hasStarted = Thread.start(named: "encoder") { EncoderThread(source: self, server: server).run() }
        if !hasStarted { state.withLock { $0.hasEncoderThread = false } }
    }

    func noteLastListenerLeft() {
        state.withLock { state in
            state.hasListeners = false
            state.samples = []
        }
        wakeSignal.ring()
    }

    /// Whether what was encoded for an audience still has listeners.
    @Loop func isListening(audience: Int) -> Bool { state.withLock { $0.hasListeners && $0.audience == audience } }

    // MARK: The encoder's side

    /// Returns what there is to do, or nil once nobody listens. The thread must end then.
    func takeWork() -> Work? {
        state.withLock { state in
            state.hasEncoderThread = state.hasListeners
            guard state.hasListeners else { return nil }
            let isAlwaysOn = idleFormat != nil
            let hasStopped = state.openDevices == 0 && Instant.now - state.lastClosed > Self.graceTime
            let work = Work(
                audience: state.audience, format: state.format, samples: state.samples, titleBlock: state.titleBlock,
                isLast: hasStopped && !isAlwaysOn)
            state.samples = []
            if work.isLast { state.format = nil }
            return work
        }
    }
}
