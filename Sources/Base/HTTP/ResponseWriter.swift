import CMicroHTTP
import Platform

/// The way back to one request's client. Whenever the daemon's thread would have to wait for the event loop, it
/// suspends the connection instead. Sendable because other threads use the connection only while it is suspended,
/// and the library never frees one in that state.
public final class ResponseWriter: @unchecked Sendable {
    private struct State {
        var response: Response?
        var unsent: ArraySlice<UInt8> = []
        var writer: UnsafeContinuation<Bool, Never>?
        var isSuspended: Bool = false
        var isComplete: Bool = false
        var hasEnded: Bool = false
    }

    private static let blockSize: Int = 32 << 10

    private let connection: OpaquePointer
    private let socket: Int32
    private let state: Locked<State> = Locked(State())

    init(_ connection: OpaquePointer) { (self.connection, socket) = (connection, http_socket(connection)) }

    /// A response without a body goes on with `write` and ends with `finish`.
    public func respond(_ response: Response) { change { $0.response = response } }

    /// Waits for as long as the client does not read. Returns false if it has gone.
    public func write(_ piece: Bytes) async -> Bool {
        guard !piece.isEmpty else { return true }
        return await withUnsafeContinuation { writer in
            change { state in
                guard !state.hasEnded else { return writer.resume(returning: false) }
                (state.unsent, state.writer) = (piece.array[...], writer)
            }
        }
    }

    public func finish() { change { $0.isComplete = true } }

    /// For watching only: the library does not notice a client that leaves a suspended connection.
    public func copyOfSocket() -> Descriptor? {
        state.withLock { $0.hasEnded ? nil : try? Descriptor(owning: Descriptor.duplicate(socket)) }
    }

    private func change(_ edit: (inout State) -> Void) {
        state.withLock { state in
            edit(&state)
            if exchange(&state.isSuspended, with: false) { MHD_resume_connection(connection) }
        }
    }

    // The rest runs on the daemon's thread.

    func queueResponse() -> MHD_Result {
        let ready: Response? = state.withLock { state in
            if state.response == nil { suspend(&state) }
            return state.response.take()
        }
        guard let ready else { return HTTP_YES }
        guard let response = ready.body.map(Self.response) ?? streamedResponse() else { return HTTP_NO }
        defer { MHD_destroy_response(response) }
        for (name, value) in ready.headers { _ = value.withCString { MHD_add_response_header(response, name, $0) } }
        return MHD_queue_response(connection, ready.status.rawValue, response)
    }

    func didEnd() {
        state.withLock { state in
            state.hasEnded = true
            state.writer.take()?.resume(returning: false)
        }
    }

    private static func response(with body: Bytes) -> OpaquePointer? {
        body.array.withUnsafeBytes {
            MHD_create_response_from_buffer($0.count, .init(mutating: $0.baseAddress), HTTP_COPY)
        }
    }

    private func streamedResponse() -> OpaquePointer? {
        MHD_create_response_from_callback(
            HTTP_UNKNOWN_SIZE, Self.blockSize,
            { context, _, buffer, capacity in
                guard let context else { return HTTP_END_OF_STREAM }
                return Unmanaged<ResponseWriter>.fromOpaque(context).takeUnretainedValue()
                    .fill(UnsafeMutableRawBufferPointer(start: buffer, count: capacity))
            },
            Unmanaged.passRetained(self).toOpaque(),
            { context in context.map { Unmanaged<ResponseWriter>.fromOpaque($0) }?.release() })
    }

    private func fill(_ buffer: UnsafeMutableRawBufferPointer) -> Int {
        state.withLock { state in
            let piece = state.unsent.prefix(buffer.count)
            guard !piece.isEmpty else {
                guard !state.isComplete else { return HTTP_END_OF_STREAM }
                suspend(&state)
                return 0
            }
            piece.withUnsafeBytes(buffer.copyMemory)
            state.unsent = state.unsent.dropFirst(piece.count)
            if state.unsent.isEmpty { state.writer.take()?.resume(returning: true) }
            return piece.count
        }
    }

    private func suspend(_ state: inout State) {
        if !exchange(&state.isSuspended, with: true) { MHD_suspend_connection(connection) }
    }
}
