import CMicroHTTP
import Platform

/// The way back to one request's client. The connection's thread sleeps while it waits for the handler.
/// Sendable because no other thread uses the library's connection.
public final class ResponseWriter: @unchecked Sendable {
    /// What the handler and the connection's thread share.
    private struct State {
        /// The response, until the library takes it.
        var response: Response?
        var unsent: ArraySlice<UInt8> = []
        /// The call of `write` that waits for `unsent` to be taken.
        var pendingWrite: UnsafeContinuation<Bool, Never>?
        /// Whether the handler has written the whole body.
        var isComplete: Bool = false
        var isAborted: Bool = false
        /// Whether the library is done with the request.
        var hasEnded: Bool = false
    }

    /// The most bytes that the library asks for at a time.
    private static let blockSize: Int = 32 << 10

    private let connection: OpaquePointer
    private let socket: Int32
    private let isForHead: Bool
    private let state: Locked<State> = Locked(State())
    private let wakeSignal: WakeSignal = WakeSignal()

    init(_ connection: OpaquePointer, isForHead: Bool) {
        self.connection = connection
        self.isForHead = isForHead
        socket = http_socket(connection)
    }

    // MARK: The handler's side

    /// Sends a response. One with a body in pieces goes on with `write` and ends with `finish`.
    public func respond(_ response: Response) { changeAndWake { $0.response = response } }

    /// Sends a piece of the body, and waits for as long as the client does not read. Returns false if it has gone.
    public func write(_ piece: Bytes) async -> Bool {
        guard !piece.isEmpty else { return true }
        return await withUnsafeContinuation { continuation in
            changeAndWake { state in
                guard !state.hasEnded, !state.isAborted else { return continuation.resume(returning: false) }
                state.unsent = piece.array[...]
                state.pendingWrite = continuation
            }
        }
    }

    public func finish() { changeAndWake { $0.isComplete = true } }

    /// Breaks off the response. The library closes the connection instead of asking for more.
    public func abort() {
        changeAndWake { state in
            state.isAborted = true
            state.pendingWrite.take()?.resume(returning: false)
        }
    }

    /// Runs `work` as a task of its own, and calls `didLeave` with that task if the client leaves meanwhile.
    /// The library does not notice that while it waits for the handler.
    @Loop public func watchingClient(
        during work: @escaping @Loop () async -> Void, didLeave: @escaping @Loop (Task<Void, Never>) -> Void
    ) async {
        let task = Loop.spawn(work)
        let copy = state.withLock { $0.hasEnded ? nil : try? Descriptor(owning: Descriptor.duplicate(socket)) }
        if let copy { try? Loop.watch(copy) { if $0.hasHungUp { didLeave(task) } } } else { didLeave(task) }
        await task.value
        if let copy { Loop.unwatch(copy) }
    }

    private func changeAndWake(_ edit: (inout State) -> Void) {
        state.withLock(edit)
        wakeSignal.ring()
    }

    // MARK: The connection's thread

    /// Gives the library the response, once there is one.
    func queueResponse() -> MHD_Result {
        waitForHandler { $0.response != nil }
        return state.withLock { $0.isAborted ? nil : $0.response.take() }.map(queue) ?? HTTP_NO
    }

    func didEnd() {
        state.withLock { state in
            state.hasEnded = true
            state.pendingWrite.take()?.resume(returning: false)
        }
    }

    private func queue(_ response: Response) -> MHD_Result {
        guard let handle = makeResponse(with: response.body) else { return HTTP_NO }
        defer { MHD_destroy_response(handle) }
        if response.closesConnection { http_close_after(handle) }
        // The library would send the last chunk after the headers, where the client expects its next response.
        if isForHead, case .pieces(length: nil) = response.body { http_close_after(handle) }
        for (name, value) in response.headers { _ = value.withCString { MHD_add_response_header(handle, name, $0) } }
        return MHD_queue_response(connection, response.status.rawValue, handle)
    }

    private func makeResponse(with body: Response.Body) -> OpaquePointer? {
        switch body {
        case .whole(let bytes):
            return bytes.array.withUnsafeBytes {
                MHD_create_response_from_buffer($0.count, .init(mutating: $0.baseAddress), HTTP_COPY)
            }
        case .pieces(let length):
            return makeStreamedResponse(length: length.map(UInt64.init(clamping:)) ?? HTTP_UNKNOWN_SIZE)
        case .file(let file, let part):
            // The library closes its descriptor.
            guard let copy = try? Descriptor.duplicate(file.number) else { return nil }
            return MHD_create_response_from_fd_at_offset64(UInt64(part.count), copy, UInt64(part.lowerBound))
        }
    }

    private func makeStreamedResponse(length: UInt64) -> OpaquePointer? {
        let read: MHD_ContentReaderCallback = { context, _, buffer, capacity in
            guard let context else { return HTTP_END_OF_STREAM }
            let writer = Unmanaged<ResponseWriter>.fromOpaque(context).takeUnretainedValue()
            return writer.fill(UnsafeMutableRawBufferPointer(start: buffer, count: capacity))
        }
        let release: MHD_ContentReaderFreeCallback = { context in
            if let context { Unmanaged<ResponseWriter>.fromOpaque(context).release() }
        }
        let context = Unmanaged.passRetained(self).toOpaque()
        return MHD_create_response_from_callback(length, Self.blockSize, read, context, release)
    }

    /// Returns how many bytes of the body it copied, or one of the library's marks for the end.
    private func fill(_ buffer: UnsafeMutableRawBufferPointer) -> Int {
        waitForHandler { !$0.unsent.isEmpty || $0.isComplete }
        return state.withLock { state in
            guard !state.isAborted else { return HTTP_END_WITH_ERROR }
            let piece = state.unsent.prefix(buffer.count)
            guard !piece.isEmpty else { return HTTP_END_OF_STREAM }
            piece.withUnsafeBytes(buffer.copyMemory)
            state.unsent = state.unsent.dropFirst(piece.count)
            if state.unsent.isEmpty { state.pendingWrite.take()?.resume(returning: true) }
            return piece.count
        }
    }

    /// Sleeps until the state is ready, or aborted. That time does not count as the client's silence.
    private func waitForHandler(until isReady: (State) -> Bool) {
        let timeout = http_swap_timeout(connection, 0)
        while !state.withLock({ $0.isAborted || isReady($0) }) { wakeSignal.wait() }
        _ = http_swap_timeout(connection, timeout)
    }
}
