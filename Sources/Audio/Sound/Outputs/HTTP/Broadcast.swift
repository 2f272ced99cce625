import Model
import Platform

/// Encodes one unbroken stream out of songs, pauses and seeks, for as long as anyone listens.
final class Broadcast: Sendable {
    /// How long sound may be late, or the device closed, before it counts as a pause or a stop.
    private static let graceSeconds: Double = 0.4
    private static let silenceSeconds: Double = 0.2
    /// An encoder that cannot keep up loses sound instead of gathering it.
    private static let backlogSeconds: Double = 5

    private struct State {
        /// Nil while there is nothing to hear. A stream cannot change its format, so songs are converted to it.
        var format: AudioFormat?
        var samples: [UInt8] = []
        var title: Bytes = ICY.unchanged
        var devices: Int = 0
        var closedAt: Double = 0
        var hasAudience: Bool = false
        /// Counts the times that an audience has formed.
        var audience: Int = 0
        var isEncoding: Bool = false
    }

    private let name: Bytes
    private let encoding: StreamEncoding
    /// The format of the silence before the first song, with `always_on`.
    private let idleFormat: AudioFormat?
    private let state: Locked<State> = Locked(State())
    private let bell: WakeSignal = WakeSignal()

    init(name: Bytes, encoding: StreamEncoding, idleFormat: AudioFormat?) {
        (self.name, self.encoding, self.idleFormat) = (name, encoding, idleFormat.map(encoding.format(near:)))
    }

    // MARK: The device's side

    /// Returns the format to write in.
    func beginSound(near wanted: AudioFormat) -> AudioFormat {
        state.withLock { state in
            let format = (state.hasAudience ? state.format : nil) ?? encoding.format(near: wanted)
            (state.format, state.devices) = (format, state.devices + 1)
            return format
        }
    }

    func endSound() {
        state.withLock { ($0.devices, $0.closedAt) = ($0.devices - 1, Time.monotonic) }
    }

    func add(_ samples: ArraySlice<UInt8>, in format: AudioFormat) {
        let limit = format.frames(seconds: Self.backlogSeconds) * format.frameBytes
        state.withLock { state in
            guard state.hasAudience, state.format == format, state.samples.count < limit, !samples.isEmpty else {
                return
            }
            state.samples += samples
            bell.ring()
        }
    }

    func setTitle(_ block: Bytes) { state.withLock { $0.title = block } }

    // MARK: The station's side

    /// `station` gets a new stream, which starts with its header.
    func noteFirstListener(at station: Station) {
        let needsThread = state.withLock { state in
            if state.devices == 0 { state.format = idleFormat }
            (state.hasAudience, state.audience, state.samples) = (true, state.audience + 1, [])
            defer { state.isEncoding = true }
            return !state.isEncoding
        }
        bell.ring()
        if needsThread, !Thread.start(named: "encoder", { self.run(for: station) }) {
            state.withLock { $0.isEncoding = false }
        }
    }

    func noteLastListenerLeft() {
        state.withLock { ($0.hasAudience, $0.samples) = (false, []) }
        bell.ring()
    }

    @Loop private func isCurrent(_ audience: Int) -> Bool {
        state.withLock { $0.hasAudience && $0.audience == audience }
    }

    // MARK: The encoder's thread

    /// Returns what there is to do, or nil once nobody listens.
    private func takeWork() -> (state: State, hasStopped: Bool)? {
        state.withLock { state in
            state.isEncoding = state.hasAudience
            guard state.hasAudience else { return nil }
            let hasStopped =
                idleFormat == nil && state.devices == 0 && Time.monotonic > state.closedAt + Self.graceSeconds
            defer {
                state.samples = []
                if hasStopped { state.format = nil }
            }
            return (state, hasStopped)
        }
    }

    private func run(for station: Station) {
        var stream: (encoder: any StreamEncoder, audience: Int)?
        /// When listeners have played all that they were sent.
        var end: Double = 0
        var isSilent = false
        while let (work, hasStopped) = takeWork() {
            func tell(_ news: @escaping @Loop () -> Void) {
                Loop.spawn { [audience = work.audience] in if self.isCurrent(audience) { news() } }
            }
            if stream?.audience != work.audience { stream = nil }
            guard let format = work.format else {
                bell.wait()
                continue
            }
            do {
                let encoder = try stream?.encoder ?? encoding.makeEncoder(for: format)
                let now = Time.monotonic
                if stream == nil {
                    tell { [header = encoder.header] in station.begin(header: header) }
                    (stream, end, isSilent) = ((encoder, work.audience), now, false)
                }
                // Players give up on a stream that sends nothing, so a pause is filled with silence.
                var samples = work.samples
                isSilent = samples.isEmpty && (isSilent || now > end + Self.graceSeconds)
                if isSilent {
                    end = max(end, now - Self.backlogSeconds)
                    let frames = format.frames(seconds: max(0, now + Self.silenceSeconds - end))
                    samples = [UInt8](repeating: 0, count: frames * format.frameBytes)
                } else if !samples.isEmpty {
                    end = max(end, now)
                }
                end += format.seconds(frames: samples.count / format.frameBytes)
                let piece = try encoder.encode(samples) + (hasStopped ? encoder.finish() : Bytes())
                if !piece.isEmpty { tell { [title = work.title] in station.send(piece, title: title) } }
                if hasStopped {
                    stream = nil
                    tell { station.end() }
                }
                bell.wait(seconds: Self.silenceSeconds)
            } catch {
                Log.warnOnce("the output \"\(name)\" cannot serve its listeners: \(error)")
                stream = nil
                tell { station.end() }
                bell.wait(seconds: Self.silenceSeconds)
            }
        }
    }
}
