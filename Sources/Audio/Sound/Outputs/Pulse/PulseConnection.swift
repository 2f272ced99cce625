import CPulse
import Model
import Platform

/// A connection to a sound server, with libpulse's thread. Callbacks run on that thread and hold its lock.
final class PulseConnection {
    let context: OpaquePointer
    private let loop: OpaquePointer
    let wakeSignal: WakeSignal

    /// Rings `wakeSignal` whenever the connection's state changes.
    init(server: Bytes?, wakeSignal: WakeSignal) throws {
        guard let loop = pa_threaded_mainloop_new() else { throw Failure(.system, "cannot set up libpulse") }
        guard let context = pa_context_new(pa_threaded_mainloop_get_api(loop), "Nightjar") else {
            pa_threaded_mainloop_free(loop)
            throw Failure(.system, "cannot set up libpulse")
        }
        self.loop = loop
        self.context = context
        self.wakeSignal = wakeSignal
        pa_context_set_state_callback(
            context, { _, userData in WakeSignal.from(userData)?.ring() }, wakeSignal.userData)
        try check(withOptionalCString(server) { pa_context_connect(context, $0, PA_CONTEXT_NOAUTOSPAWN, nil) })
        pa_threaded_mainloop_set_name(loop, "pulse")
        let status = pa_threaded_mainloop_start(loop)
        guard status == 0 else { throw Failure(.system, "no thread is left for libpulse") }
    }

    deinit {
        pa_threaded_mainloop_stop(loop)
        pa_context_set_state_callback(context, nil, nil)
        pa_context_disconnect(context)
        pa_context_unref(context)
        pa_threaded_mainloop_free(loop)
    }

    /// Throws unless the server answers in time.
    static func probe(server: Bytes? = nil, waitingUpTo limit: TimeSpan) throws {
        let wakeSignal = WakeSignal()
        let deadline = Instant.now + limit
        let connection = try PulseConnection(server: server, wakeSignal: wakeSignal)
        while try !connection.withLock(connection.isReady) {
            let hasNews = wakeSignal.wait(upTo: deadline - .now)
            guard hasNews else { throw Failure(.system, "Timeout") }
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

    /// False while it is connecting. Throws once it has failed.
    func isReady() throws -> Bool {
        let state = pa_context_get_state(context)
        if state == PA_CONTEXT_FAILED || state == PA_CONTEXT_TERMINATED { throw lastError }
        return state == PA_CONTEXT_READY
    }
}
