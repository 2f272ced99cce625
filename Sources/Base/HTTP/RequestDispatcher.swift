import CMicroHTTP
import Platform

/// Gathers each request on its connection's thread, and starts its handler on the event loop.
final class RequestDispatcher: Sendable {
    /// A request, from its headers to the end of its response. Only its connection's thread touches it.
    private final class Exchange {
        /// Nil once the handler has it.
        var request: Request?
        var writer: ResponseWriter?
        /// How much it has of `State.largeBodyBytes`.
        var largeBodyBytes: Int = 0

        init(_ request: Request) { self.request = request }
    }

    /// The responses that are under way.
    private struct State {
        var writers: [ObjectIdentifier: ResponseWriter] = [:]
        /// What the requests under way have gathered beyond the size of a small body.
        var largeBodyBytes: Int = 0
        var isStopping: Bool = false
    }

    /// A body up to this size is always taken.
    private static let smallBodySize: Int = 64 << 10
    /// How many bodies of the largest size there may be at once. No client has been checked while they are gathered.
    private static let largestBodiesAtOnce: Int = 8

    /// The library calls this for the headers, for each piece of the body, and then until a response is queued.
    /// `slot` keeps the `Exchange` from call to call.
    static let onProgress: MHD_AccessHandlerCallback = { context, connection, path, method, _, upload, size, slot in
        guard let context, let connection, let path, let method, let size, let slot else { return HTTP_NO }
        guard let stored = slot.pointee else {
            let exchange = Exchange(Request(on: connection, method: method, path: path))
            slot.pointee = Unmanaged.passRetained(exchange).toOpaque()
            return HTTP_YES
        }
        let dispatcher = Unmanaged<RequestDispatcher>.fromOpaque(context).takeUnretainedValue()
        let exchange = Unmanaged<Exchange>.fromOpaque(stored).takeUnretainedValue()
        guard size.pointee > 0 else { return dispatcher.answer(exchange, on: connection) }

        let piece = Bytes(Array(UnsafeRawBufferPointer(start: upload, count: size.pointee)))
        dispatcher.gather(piece, for: exchange)
        size.pointee = 0
        return HTTP_YES
    }

    /// The library calls this when a response has been sent or its connection has broken.
    static let onEnd: MHD_RequestCompletedCallback = { context, _, slot, _ in
        guard let context, let stored = slot?.pointee.take() else { return }
        let dispatcher = Unmanaged<RequestDispatcher>.fromOpaque(context).takeUnretainedValue()
        let exchange = Unmanaged<Exchange>.fromOpaque(stored).takeRetainedValue()
        dispatcher.state.withLock { $0.largeBodyBytes -= exchange.largeBodyBytes }
        guard let writer = exchange.writer else { return }
        writer.didEnd()
        dispatcher.state.withLock { $0.writers[ObjectIdentifier(writer)] = nil }
    }

    private let bodyLimit: Int
    private let handler: HTTPServer.Handler
    private let state: Locked<State> = Locked(State())

    init(bodyLimit: Int, handler: @escaping HTTPServer.Handler) {
        self.bodyLimit = bodyLimit
        self.handler = handler
    }

    /// Breaks off every response and refuses new ones, so that no connection waits for the loop afterwards.
    func abortAll() {
        let writers = state.withLock { state in
            state.isStopping = true
            return Array(state.writers.values)
        }
        for writer in writers { writer.abort() }
    }

    private func gather(_ piece: Bytes, for exchange: Exchange) {
        guard let size = exchange.request?.body.map({ $0.count + piece.count }) else { return }
        let excess = max(0, size - Self.smallBodySize)
        let fits = state.withLock { state in
            state.largeBodyBytes -= exchange.largeBodyBytes
            let fits = size <= bodyLimit && state.largeBodyBytes + excess <= Self.largestBodiesAtOnce * bodyLimit
            exchange.largeBodyBytes = fits ? excess : 0
            state.largeBodyBytes += exchange.largeBodyBytes
            return fits
        }
        if fits { exchange.request?.body? += piece } else { exchange.request?.body = nil }
    }

    private func answer(_ exchange: Exchange, on connection: OpaquePointer) -> MHD_Result {
        if let request = exchange.request.take() { exchange.writer = startHandler(for: request, on: connection) }
        return exchange.writer?.queueResponse() ?? HTTP_NO
    }

    /// Returns nil if the server is stopping.
    private func startHandler(for request: Request, on connection: OpaquePointer) -> ResponseWriter? {
        let writer = ResponseWriter(connection, isForHead: request.method == "HEAD")
        let isAccepted = state.withLock { state in
            guard !state.isStopping else { return false }
            state.writers[ObjectIdentifier(writer)] = writer
            return true
        }
        guard isAccepted else { return nil }
        Loop.spawn { await self.handler(request, writer) }
        return writer
    }
}
