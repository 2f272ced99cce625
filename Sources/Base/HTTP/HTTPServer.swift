import CMicroHTTP
import Glibc
import Platform

/// Speaks HTTP through libmicrohttpd, and hands whole requests to the event loop.
/// Each connection has a thread of that library's, so a file on a disk that hangs holds up no other client.
/// It serves the TCP or Unix sockets that it is handed, and runs until `stop` or the end of the process.
@Loop public final class HTTPServer {
    public typealias Handler = @Loop (Request, ResponseWriter) async -> Void

    /// The library's own default.
    public static let usualHeaderLimit: Int = 32 << 10
    private static let stackSize: Int = 256 << 10

    private let dispatcher: RequestDispatcher
    /// Nil once it has stopped.
    private var daemon: OpaquePointer?

    /// `timeout` is how long a connection may be idle, in whole seconds. Zero sets no limit.
    /// `headerLimit` is the memory of each connection, which must hold a request's headers and its parsed query.
    /// With an `identity`, it speaks only TLS.
    public init(
        connectionLimit: Int, headerLimit: Int = usualHeaderLimit, bodyLimit: Int, timeout: TimeSpan,
        identity: TLSIdentity? = nil, handler: @escaping Handler
    ) throws {
        dispatcher = RequestDispatcher(bodyLimit: bodyLimit, handler: handler)
        let context = Unmanaged.passUnretained(dispatcher)
        func start(certificates: UnsafePointer<CChar>?, key: UnsafePointer<CChar>?) -> OpaquePointer? {
            http_start(
                RequestDispatcher.onProgress, RequestDispatcher.onEnd, context.toOpaque(),
                UInt32(clamping: connectionLimit), UInt32(clamping: timeout.wholeSeconds), headerLimit, Self.stackSize,
                certificates, key)
        }
        if let identity {
            daemon = identity.certificates.withCString { certificates in
                identity.key.withCString { start(certificates: certificates, key: $0) }
            }
            guard daemon != nil else { throw TLSIdentity.Unusable() }
        } else {
            daemon = start(certificates: nil, key: nil)
            guard daemon != nil else { throw SystemError(code: errno, action: "start the web server") }
        }
        // The library's reference, which `stop` gives up.
        _ = context.retain()
    }

    public func serve(_ connection: HTTPConnection) throws(SystemError) {
        guard let daemon else { return }
        http_adopt(daemon, try Descriptor.duplicate(connection.socket.number))
    }

    /// Closes every connection and ends the threads. The wait for them is short, unless one is sending a file.
    public func stop() {
        guard let daemon = daemon.take() else { return }
        // The library waits for its threads, so none of them may be waiting for the loop.
        dispatcher.abortAll()
        MHD_stop_daemon(daemon)
        Unmanaged.passUnretained(dispatcher).release()
    }
}
