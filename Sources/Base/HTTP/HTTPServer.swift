import CMicroHTTP
import Glibc
import Platform

/// Speaks HTTP through libmicrohttpd, on a thread of that library's, and hands whole requests to the event loop.
/// It serves the TCP or Unix sockets that it is handed, and runs until `stop` or the end of the process.
@Loop public final class HTTPServer {
    public typealias Handler = @Loop (Request, ResponseWriter) async -> Void

    private let dispatcher: RequestDispatcher
    /// Nil once it has stopped.
    private var daemon: OpaquePointer?

    /// `timeout` is how long a connection may be idle, in whole seconds. Zero sets no limit.
    public init(connectionLimit: Int, bodyLimit: Int, timeout: TimeSpan, handler: @escaping Handler) throws {
        dispatcher = RequestDispatcher(bodyLimit: bodyLimit, handler: handler)
        let context = Unmanaged.passUnretained(dispatcher)
        daemon = http_start(
            RequestDispatcher.onProgress, RequestDispatcher.onEnd, context.toOpaque(),
            UInt32(clamping: connectionLimit), UInt32(clamping: timeout.wholeSeconds))
        guard daemon != nil else { throw SystemError(code: errno, action: "start the web server") }
        // The library's reference, which `stop` gives up.
        _ = context.retain()
    }

    public func serve(_ connection: HTTPConnection) throws(SystemError) {
        guard let daemon else { return }
        http_adopt(daemon, try Descriptor.duplicate(connection.socket.number))
    }

    /// Closes every connection and ends the thread. That thread never blocks, so the wait for it is short.
    public func stop() {
        guard let daemon = daemon.take() else { return }
        // The library must not be stopped while a connection is suspended.
        dispatcher.abortAll()
        MHD_stop_daemon(daemon)
        Unmanaged.passUnretained(dispatcher).release()
    }
}
