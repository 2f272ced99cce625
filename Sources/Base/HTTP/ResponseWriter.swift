import CMicroHTTP
import Platform

/// The way back to one request's client. Whenever the library's thread would have to wait for the event loop, it
/// suspends the connection instead. Sendable because other threads use the connection only while it is suspended,
/// and the library never frees one in that state.
public final class ResponseWriter: @unchecked Sendable {
    /// What the handler and the library's thread share.
    private struct State {
        /// The response, until the library takes it.
        var response: Response?
        var unsent: ArraySlice<UInt8> = []
        /// The call of `write` that waits for `unsent` to be taken.
        var pendingWrite: UnsafeContinuation<Bool, Never>?
        var isSuspended: Bool = false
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
    private let state: Locked<State> = Locked(State())

    init(_ connection: OpaquePointer) {
        self.connection = connection
        socket = http_socket(connection)
    }

    // MARK: The handler's side

    /// Sends a response. One without a body goes on with `write` and ends with `finish`.
    public func respond(_ response: Response) { changeAndResume { $0.response = response } }

    /// Sends a piece of the body, and waits for as long as the client does not read. Returns false if it has gone.
    public func write(_ piece: Bytes) async -> Bool {
        guard !piece.isEmpty else { return true }
        return await withUnsafeContinuation { continuation in
            changeAndResume { state in
                guard !state.hasEnded else { return continuation.resume(returning: false) }
                state.unsent = piece.array[...]
                state.pendingWrite = continuation
            }
        }
    }

    public func finish() { changeAndResume { $0.isComplete = true } }

    /// Breaks off the response. The library closes the connection instead of asking for more.
    public func abort() { changeAndResume { $0.isAborted = true } }

    /// Runs `work` as a task of its own, and calls `didLeave` with that task if the client leaves meanwhile.
    /// The library does not notice that while a connection is suspended.
    @Loop public func watchingClient(
        during work: @escaping @Loop () async -> Void, didLeave: @escaping @Loop (Task<Void, Never>) -> Void
    ) async {
        let task = Loop.spawn(work)
        let copy = state.withLock { $0.hasEnded ? nil : try? Descriptor(owning: Descriptor.duplicate(socket)) }
        if let copy { try? Loop.watch(copy) { if $0.hasHungUp { didLeave(task) } } } else { didLeave(task) }
        await task.value
        if let copy { Loop.unwatch(copy) }
    }

    private func changeAndResume(_ edit: (inout State) -> Void) {
        state.withLock { state in
            edit(&state)
            guard state.isSuspended else { return }
            state.isSuspended = false
            MHD_resume_connection(connection)
        }
    }

    // MARK: The library's thread

    /// Gives the library the response, or suspends the connection until there is one.
    func queueResponse() -> MHD_Result {
        let (response, isAborted) = state.withLock { state in
            let mustWait = state.response == nil && !state.isAborted
            if mustWait { suspend(&state) }
            return (state.response.take(), state.isAborted)
        }
        guard !isAborted else { return HTTP_NO }
        return response.map(queue) ?? HTTP_YES
    }

    func didEnd() {
        state.withLock { state in
            state.hasEnded = true
            state.pendingWrite.take()?.resume(returning: false)
        }
    }

    private func queue(_ response: Response) -> MHD_Result {
        guard let handle = response.body.map(Self.makeResponse) ?? makeStreamedResponse() else { return HTTP_NO }
        defer { MHD_destroy_response(handle) }
        if response.closesConnection { http_close_after(handle) }
        for (name, value) in response.headers { _ = value.withCString { MHD_add_response_header(handle, name, $0) } }
        return MHD_queue_response(connection, response.status.rawValue, handle)
    }

    private static func makeResponse(with body: Bytes) -> OpaquePointer? {
        body.array.withUnsafeBytes { bytes in
            MHD_create_response_from_buffer(bytes.count, .init(mutating: bytes.baseAddress), HTTP_COPY)
        }
    }

    private func makeStreamedResponse() -> OpaquePointer? {
        let read: MHD_ContentReaderCallback = { context, _, buffer, capacity in
            guard let context else { return HTTP_END_OF_STREAM }
            let writer = Unmanaged<ResponseWriter>.fromOpaque(context).takeUnretainedValue()
            return writer.fill(UnsafeMutableRawBufferPointer(start: buffer, count: capacity))
        }
        let release: MHD_ContentReaderFreeCallback = { context in
            if let context { Unmanaged<ResponseWriter>.fromOpaque(context).release() }
        }
        let context = Unmanaged.passRetained(self).toOpaque()
        return MHD_create_response_from_callback(HTTP_UNKNOWN_SIZE, Self.blockSize, read, context, release)
    }

    /// Returns how many bytes of the body it copied, or one of the library's marks for the end.
    private func fill(_ buffer: UnsafeMutableRawBufferPointer) -> Int {
        state.withLock { state in
            guard !state.isAborted else { return HTTP_END_WITH_ERROR }
            let piece = state.unsent.prefix(buffer.count)
            guard !piece.isEmpty else {
                guard !state.isComplete else { return HTTP_END_OF_STREAM }
                suspend(&state)
                return 0
            }
            piece.withUnsafeBytes(buffer.copyMemory)
            state.unsent = state.unsent.dropFirst(piece.count)
            if state.unsent.isEmpty { state.pendingWrite.take()?.resume(returning: true) }
            return piece.count
        }
    }

    private func suspend(_ state: inout State) {
        guard !state.isSuspended else { return }
        state.isSuspended = true
        MHD_suspend_connection(connection)
    }
}
