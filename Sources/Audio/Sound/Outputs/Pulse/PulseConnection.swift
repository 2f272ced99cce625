import CPulse
import Model
import Platform

/// A connection to a sound server, with libpulse's thread. Callbacks run on that thread and hold its lock.
final class PulseConnection {
    let context: OpaquePointer
    private let loop: OpaquePointer
    fileprivate let bell: WakeSignal

    /// Rings `bell` whenever the connection's state changes.
    init(server: Bytes?, bell: WakeSignal) throws {
        guard let loop = pa_threaded_mainloop_new() else { throw Failure(.system, "cannot set up libpulse") }
        guard let context = pa_context_new(pa_threaded_mainloop_get_api(loop), "Nightjar") else {
            pa_threaded_mainloop_free(loop)
            throw Failure(.system, "cannot set up libpulse")
        }
        (self.loop, self.context, self.bell) = (loop, context, bell)
        pa_context_set_state_callback(
            context, { _, bell in ring(bell) }, Unmanaged.passUnretained(bell).toOpaque())
        try check(withOptionalCString(server) { pa_context_connect(context, $0, PA_CONTEXT_NOAUTOSPAWN, nil) })
        pa_threaded_mainloop_set_name(loop, "pulse")
        guard pa_threaded_mainloop_start(loop) == 0 else { throw Failure(.system, "no thread is left for libpulse") }
    }

    deinit {
        pa_threaded_mainloop_stop(loop)
        pa_context_set_state_callback(context, nil, nil)
        pa_context_disconnect(context)
        pa_context_unref(context)
        pa_threaded_mainloop_free(loop)
    }

    /// Throws unless the server answers in time.
    static func probe(server: Bytes? = nil, seconds: Double) throws {
        let (bell, deadline) = (WakeSignal(), Time.monotonic + seconds)
        let connection = try PulseConnection(server: server, bell: bell)
        while try !connection.withLock(connection.isReady) {
            guard bell.wait(seconds: deadline - Time.monotonic) else { throw Failure(.system, "Timeout") }
        }
    }

    func withLock<Result>(_ body: () throws -> Result) rethrows -> Result {
        pa_threaded_mainloop_lock(loop)
        defer { pa_threaded_mainloop_unlock(loop) }
        return try body()
    }

    var lastError: Failure {
        Failure(.system, pa_strerror(pa_context_errno(context)).map { String(cString: $0) } ?? "")
    }

    func check(_ status: Int32) throws { if status < 0 { throw lastError } }

    func isReady() throws -> Bool {
        let state = pa_context_get_state(context)
        if state == PA_CONTEXT_FAILED || state == PA_CONTEXT_TERMINATED { throw lastError }
        return state == PA_CONTEXT_READY
    }
}

/// An output's connection between two streams, so that the next one starts sooner.
final class SpareConnection: Sendable {
    /// Safe because the connection has one owner at a time, and changes hands under the lock.
    private struct Slot: @unchecked Sendable { var connection: PulseConnection? }

    private let slot: Locked<Slot> = Locked(Slot())

    func keep(_ connection: PulseConnection) { slot.withLock { $0.connection = connection } }

    /// Nil unless it still works, and rings this bell.
    func take(for bell: WakeSignal) -> PulseConnection? {
        guard let connection = slot.withLock({ Slot(connection: $0.connection.take()) }).connection,
            connection.bell === bell, (try? connection.withLock(connection.isReady)) == true
        else { return nil }
        return connection
    }
}

func withOptionalCString<Result>(_ text: Bytes?, _ body: (UnsafePointer<CChar>?) -> Result) -> Result {
    guard let text else { return body(nil) }
    return text.withCString(body)
}

/// Lets a request run on without us. False if it could not be sent.
@discardableResult
func detach(operation: OpaquePointer?) -> Bool {
    if let operation { pa_operation_unref(operation) }
    return operation != nil
}

/// For callbacks whose argument is an unretained `WakeSignal`.
func ring(_ bell: UnsafeMutableRawPointer?) {
    if let bell { Unmanaged<WakeSignal>.fromOpaque(bell).takeUnretainedValue().ring() }
}
