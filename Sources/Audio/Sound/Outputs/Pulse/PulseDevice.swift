import CPulse
import Model
import Platform

/// One playback stream. Its state is shared with libpulse's thread, under the connection's lock.
final class PulseDevice: Device {
    /// The server asks for this much at a time, which sets how often we wake. It holds two such periods besides
    /// the sink's own buffer, and a change of software volume is heard only after those.
    private static let periodSeconds: Double = 0.4
    private static let softwareVolumePeriodSeconds: Double = 0.15
    private static let sinkSeconds: Double = 0.1
    /// A stream starts once the server has this much.
    private static let startSeconds: Double = 0.2

    let format: AudioFormat
    let retryInterval: Double? = nil

    private let driver: PulseDriver
    private let mixer: Mixer
    private let bell: WakeSignal
    private let connection: PulseConnection
    private let volume: PulseVolume
    private var stream: OpaquePointer?
    private var isOpen: Bool = false
    private var isPaused: Bool = false
    private var draining: OpaquePointer?

    /// Both count frames since the last discard.
    private var written: Int = 0
    private var measured: (heard: Int, time: Double, isRunning: Bool) = (0, 0, false)
    private var measuring: OpaquePointer?

    init(_ driver: PulseDriver, format: AudioFormat, mixer: Mixer, bell: WakeSignal) throws {
        (self.driver, self.format, self.mixer, self.bell) = (driver, format.forPulse, mixer, bell)
        connection = try driver.spare.take(for: bell) ?? PulseConnection(server: driver.server, bell: bell)
        volume = PulseVolume(
            context: connection.context, mixer: mixer, channels: format.channels, scale: driver.volumeScale)
    }

    deinit {
        connection.withLock {
            Self.cancel(&draining)
            Self.cancel(&measuring)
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

    private var handle: UnsafeMutableRawPointer { Unmanaged.passUnretained(self).toOpaque() }

    private static func from(_ handle: UnsafeMutableRawPointer?) -> PulseDevice? {
        handle.map { Unmanaged.fromOpaque($0).takeUnretainedValue() }
    }

    private static func cancel(_ operation: inout OpaquePointer?) {
        guard let operation = operation.take() else { return }
        if pa_operation_get_state(operation) == PA_OPERATION_RUNNING { pa_operation_cancel(operation) }
        pa_operation_unref(operation)
    }

    // MARK: Opening

    func isReady() throws -> Bool { try connection.withLock { try readyStream() != nil } }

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
        var (specification, map) = (format.pulseSpecification, format.pulseChannelMap)
        let properties = PulseProperties(driver, tags: Tags())
        guard let stream = pa_stream_new_with_proplist(connection.context, nil, &specification, &map, properties.list)
        else { throw connection.lastError }
        self.stream = stream
        let bell = Unmanaged.passUnretained(bell).toOpaque()
        pa_stream_set_state_callback(stream, { _, bell in ring(bell) }, bell)
        pa_stream_set_write_callback(stream, { _, _, bell in ring(bell) }, bell)
        pa_stream_set_started_callback(stream, { _, handle in PulseDevice.from(handle)?.measure() }, handle)
        pa_stream_set_suspended_callback(stream, { _, handle in PulseDevice.from(handle)?.measure() }, handle)

        let period = mixer.kind == .software ? Self.softwareVolumePeriodSeconds : Self.periodSeconds
        var buffer = pa_buffer_attr(
            maxlength: .max, tlength: format.pulseBytes(seconds: 2 * period + Self.sinkSeconds),
            prebuf: format.pulseBytes(seconds: Self.startSeconds), minreq: format.pulseBytes(seconds: period),
            fragsize: .max)
        let levels = mixer.hardwareVolume.map { [volume.levels(percent: $0)] }
        try connection.check(
            withOptionalCString(driver.sink) {
                pa_stream_connect_playback(stream, $0, &buffer, PA_STREAM_NOFLAGS, levels, nil)
            })
        return stream
    }

    // MARK: Playing

    var batchBytes: Int {
        connection.withLock { isOpen ? max(0, stream.map(pa_stream_writable_size) ?? 0) : 0 }
    }

    func write(_ bytes: ArraySlice<UInt8>) throws -> Int {
        try connection.withLock {
            guard let stream = try readyStream() else { return 0 }
            Self.cancel(&draining)
            let frames = min(bytes.count, pa_stream_writable_size(stream)) / format.frameBytes
            guard frames > 0 else { return 0 }
            let count = frames * format.frameBytes
            try connection.check(
                bytes.withUnsafeBytes { pa_stream_write(stream, $0.baseAddress, count, nil, 0, PA_SEEK_RELATIVE) })
            // A stream that ran dry stands still until the server says that it has started again.
            if measured.isRunning, heardFrames == written { measured = (written, 0, false) }
            written += frames
            if measuring == nil, !measured.isRunning || Time.monotonic - measured.time > 5 { measure() }
            return count
        }
    }

    func drain() throws -> Bool {
        try connection.withLock {
            guard let stream = try readyStream() else { return true }
            let bell = Unmanaged.passUnretained(bell).toOpaque()
            draining = draining ?? pa_stream_drain(stream, { _, _, bell in ring(bell) }, bell)
            guard let draining else { throw connection.lastError }
            return pa_operation_get_state(draining) != PA_OPERATION_RUNNING
        }
    }

    func discard() {
        withOpenStream { stream in
            Self.cancel(&draining)
            Self.cancel(&measuring)
            detach(operation: pa_stream_flush(stream, nil, nil))
            (written, measured) = (0, (0, Time.monotonic, false))
        }
    }

    func setPaused(_ paused: Bool) {
        withOpenStream { stream in
            guard paused != isPaused else { return }
            isPaused = paused
            measured = (heardFrames, Time.monotonic, false)
            detach(operation: pa_stream_cork(stream, paused ? 1 : 0, nil, nil))
            measure()
        }
    }

    func setVolume(_ percent: Int) { connection.withLock { volume.set(percent) } }

    func setTags(_ tags: Tags) {
        withOpenStream { stream in
            let properties = PulseProperties(driver, tags: tags)
            detach(operation: pa_stream_proplist_update(stream, PA_UPDATE_REPLACE, properties.list, nil, nil))
        }
    }

    private func withOpenStream(_ body: (OpaquePointer) -> Void) {
        connection.withLock { if isOpen, let stream { body(stream) } }
    }

    // MARK: Timing, which libpulse could keep only with a timer that also runs while paused

    var queuedFrames: Int { connection.withLock { written - heardFrames } }
    var isRunning: Bool { connection.withLock { measured.isRunning } }

    private var heardFrames: Int {
        let since = measured.isRunning ? format.frames(seconds: Time.monotonic - measured.time) : 0
        return (measured.heard + since).clamped(to: 0...written)
    }

    private func measure() {
        Self.cancel(&measuring)
        guard let stream else { return }
        measuring = pa_stream_update_timing_info(
            stream, { _, _, handle in PulseDevice.from(handle)?.noteTiming() }, handle)
    }

    private func noteTiming() {
        detach(operation: measuring.take())
        guard let timing = pa_stream_get_timing_info(stream)?.pointee, timing.read_index_corrupt == 0,
            timing.write_index_corrupt == 0
        else { return }
        let isRunning = timing.playing != 0 && !isPaused
        let buffered = Int(clamping: max(0, timing.write_index &- timing.read_index)) / format.frameBytes
        let inSink = isRunning ? format.frames(seconds: Double(timing.sink_usec) / 1e6) : 0
        measured = (written - buffered - inSink, Time.monotonic, isRunning)
        bell.ring()
    }
}
