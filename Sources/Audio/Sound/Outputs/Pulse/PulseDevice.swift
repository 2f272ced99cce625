import CPulse
import Model
import Platform

/// One playback stream. Its state is shared with libpulse's thread, under the connection's lock.
final class PulseDevice: Device, PulseCallbackTarget {
    /// How far the stream had played at some moment.
    private struct Timing {
        var heardFrames: Int = 0
        var isRunning: Bool = false
        let moment: Instant = .now
    }

    /// The server asks for this much at a time, which sets how often we wake. It holds two such periods besides
    /// the sink's own buffer, and a change of software volume is heard only after those.
    private static let periodSeconds: Double = 0.4
    private static let softwareVolumePeriodSeconds: Double = 0.15
    private static let sinkSeconds: Double = 0.1
    /// A stream starts once the server has this much.
    private static let startSeconds: Double = 0.2
    /// How long a running stream's position is estimated before the server is asked again.
    private static let timingLifetime: TimeSpan = .seconds(5)

    let format: AudioFormat
    let retryInterval: TimeSpan? = nil
    private(set) var underrunCount: Int = 0

    private let driver: PulseDriver
    private let mixer: Mixer
    private let wakeSignal: WakeSignal
    private let connection: PulseConnection
    private let volume: PulseVolume
    private var stream: OpaquePointer?
    /// Whether the stream has ever been ready.
    private var isOpen: Bool = false
    private var isPaused: Bool = false
    private var drainRequest: OpaquePointer?

    /// The frames written since the last discard. `timing` counts from there too.
    private var writtenFrames: Int = 0
    private var timing: Timing = Timing()
    private var timingRequest: OpaquePointer?

    init(_ driver: PulseDriver, format: AudioFormat, mixer: Mixer, wakeSignal: WakeSignal) throws {
        self.driver = driver
        self.format = format.forPulse
        self.mixer = mixer
        self.wakeSignal = wakeSignal
        connection =
            try driver.spare.take(for: wakeSignal) ?? PulseConnection(server: driver.server, wakeSignal: wakeSignal)
        volume = PulseVolume(
            context: connection.context, mixer: mixer, channels: format.channels, scale: driver.volumeScale)
    }

    deinit {
        connection.withLock {
            PulseOperation.cancel(drainRequest.take())
            PulseOperation.cancel(timingRequest.take())
            volume.stopFollowing()
            guard let stream else { return }
            pa_stream_set_state_callback(stream, nil, nil)
            pa_stream_set_write_callback(stream, nil, nil)
            pa_stream_set_started_callback(stream, nil, nil)
            pa_stream_set_suspended_callback(stream, nil, nil)
            pa_stream_disconnect(stream)
            pa_stream_unref(stream)
        }
        if isOpen { driver.spare.keep(connection) }
    }

    // MARK: Opening

    func isReady() throws -> Bool { try connection.withLock { try readyStream() != nil } }

    /// Takes the next step in opening. Nil until the stream can be written to.
    private func readyStream() throws -> OpaquePointer? {
        guard try connection.isReady() else { return nil }
        let stream = try stream ?? connectStream()
        let state = pa_stream_get_state(stream)
        if state == PA_STREAM_FAILED || state == PA_STREAM_TERMINATED { throw streamError }
        guard state == PA_STREAM_READY else { return nil }
        if !isOpen, mixer.kind == .hardware { volume.follow(stream: pa_stream_get_index(stream)) }
        isOpen = true
        return stream
    }

    private var streamError: Failure {
        guard pa_context_errno(connection.context) == PA_ERR_NOENTITY.rawValue else { return connection.lastError }
        return Failure(.system, driver.sink.map { "there is no sink \"\($0)\"" } ?? "the sound server has no sink")
    }

    private func connectStream() throws -> OpaquePointer {
        var specification = format.pulseSpecification
        var map = format.pulseChannelMap
        let properties = PulseProperties(driver, tags: Tags())
        let stream = pa_stream_new_with_proplist(connection.context, nil, &specification, &map, properties.list)
        guard let stream else { throw connection.lastError }
        self.stream = stream
        setCallbacks(of: stream)

        var attributes = bufferAttributes
        let chosenVolume = mixer.kind == .hardware ? mixer.chosenVolume : nil
        let levels = chosenVolume.map { [volume.levels(percent: $0)] }
        let status = withOptionalCString(driver.sink) { sink in
            pa_stream_connect_playback(stream, sink, &attributes, PA_STREAM_NOFLAGS, levels, nil)
        }
        try connection.check(status)
        return stream
    }

    private func setCallbacks(of stream: OpaquePointer) {
        let onState: pa_stream_notify_cb_t = { _, userData in WakeSignal.from(userData)?.ring() }
        let onRoom: pa_stream_request_cb_t = { _, _, userData in WakeSignal.from(userData)?.ring() }
        let onStartOrHalt: pa_stream_notify_cb_t = { _, userData in PulseDevice.from(userData)?.requestTiming() }
        pa_stream_set_state_callback(stream, onState, wakeSignal.userData)
        pa_stream_set_write_callback(stream, onRoom, wakeSignal.userData)
        pa_stream_set_started_callback(stream, onStartOrHalt, userData)
        pa_stream_set_suspended_callback(stream, onStartOrHalt, userData)
    }

    private var bufferAttributes: pa_buffer_attr {
        let period = mixer.kind == .software ? Self.softwareVolumePeriodSeconds : Self.periodSeconds
        let serverDefault = UInt32.max
        return pa_buffer_attr(
            maxlength: serverDefault, tlength: format.pulseBytes(seconds: 2 * period + Self.sinkSeconds),
            prebuf: format.pulseBytes(seconds: Self.startSeconds), minreq: format.pulseBytes(seconds: period),
            fragsize: serverDefault)
    }

    // MARK: Playing

    var batchBytes: Int {
        connection.withLock {
            guard isOpen, let stream else { return 0 }
            return max(0, pa_stream_writable_size(stream))
        }
    }

    func write(_ bytes: ArraySlice<UInt8>) throws -> Int {
        try connection.withLock {
            guard let stream = try readyStream() else { return 0 }
            if hasRunDry, drainRequest == nil { underrunCount += 1 }
            // PipeWire reads on past the end of a drained stream, and would skip as much of what comes next.
            if let drainRequest, !PulseOperation.isRunning(drainRequest) { flush(stream) }
            PulseOperation.cancel(drainRequest.take())
            let frames = min(bytes.count, pa_stream_writable_size(stream)) / format.frameBytes
            guard frames > 0 else { return 0 }
            let count = frames * format.frameBytes
            try connection.check(
                bytes.withUnsafeBytes { pa_stream_write(stream, $0.baseAddress, count, nil, 0, PA_SEEK_RELATIVE) })
            noteWritten(frames: frames)
            return count
        }
    }

    func drain() throws -> Bool {
        try connection.withLock {
            guard let stream = try readyStream() else { return true }
            let onDone: pa_stream_success_cb_t = { _, _, userData in WakeSignal.from(userData)?.ring() }
            if drainRequest == nil { drainRequest = pa_stream_drain(stream, onDone, wakeSignal.userData) }
            guard let drainRequest else { throw connection.lastError }
            return !PulseOperation.isRunning(drainRequest)
        }
    }

    func discard() { withOpenStream(flush) }

    private func flush(_ stream: OpaquePointer) {
        PulseOperation.cancel(drainRequest.take())
        PulseOperation.cancel(timingRequest.take())
        PulseOperation.release(pa_stream_flush(stream, nil, nil))
        writtenFrames = 0
        timing = Timing()
    }

    func setPaused(_ paused: Bool) {
        withOpenStream { stream in
            guard paused != isPaused else { return }
            isPaused = paused
            timing = Timing(heardFrames: heardFrames)
            PulseOperation.release(pa_stream_cork(stream, paused ? 1 : 0, nil, nil))
            requestTiming()
        }
    }

    func setVolume(_ percent: Int) { connection.withLock { volume.set(percent) } }

    func setTags(_ tags: Tags) {
        withOpenStream { stream in
            let properties = PulseProperties(driver, tags: tags)
            PulseOperation.release(pa_stream_proplist_update(stream, PA_UPDATE_REPLACE, properties.list, nil, nil))
        }
    }

    private func withOpenStream(_ body: (OpaquePointer) -> Void) {
        connection.withLock { if isOpen, let stream { body(stream) } }
    }

    // MARK: Timing, which libpulse could keep only with a timer that also runs while paused

    var handover: Handover { Handover(format: format, unseenPart: .soundServer) }
    var queuedFrames: Int { connection.withLock { writtenFrames - heardFrames } }
    var isRunning: Bool { connection.withLock { timing.isRunning } }

    private var heardFrames: Int {
        let framesSince = timing.isRunning ? format.frames(seconds: (Instant.now - timing.moment).seconds) : 0
        return (timing.heardFrames + framesSince).clamped(to: 0...writtenFrames)
    }

    private var hasRunDry: Bool { timing.isRunning && writtenFrames > 0 && heardFrames == writtenFrames }

    private func noteWritten(frames: Int) {
        // A stream that ran dry stands still until the server says that it has started again.
        if hasRunDry { timing = Timing(heardFrames: writtenFrames) }
        writtenFrames += frames
        let isTimingStale = !timing.isRunning || Instant.now - timing.moment > Self.timingLifetime
        if isTimingStale, timingRequest == nil { requestTiming() }
    }

    private func requestTiming() {
        PulseOperation.cancel(timingRequest.take())
        guard let stream else { return }
        let onAnswer: pa_stream_success_cb_t = { _, _, userData in PulseDevice.from(userData)?.noteTiming() }
        timingRequest = pa_stream_update_timing_info(stream, onAnswer, userData)
    }

    private func noteTiming() {
        PulseOperation.release(timingRequest.take())
        guard let report = pa_stream_get_timing_info(stream)?.pointee else { return }
        let isValid = report.read_index_corrupt == 0 && report.write_index_corrupt == 0
        guard isValid else { return }
        let isRunning = report.playing != 0 && !isPaused
        let framesInServer = Int(clamping: max(0, report.write_index &- report.read_index)) / format.frameBytes
        let sinkDelay = TimeSpan.microseconds(Int(clamping: report.sink_usec))
        let framesInSink = isRunning ? format.frames(seconds: sinkDelay.seconds) : 0
        timing = Timing(heardFrames: writtenFrames - framesInServer - framesInSink, isRunning: isRunning)
        wakeSignal.ring()
    }
}
