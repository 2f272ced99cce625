import CMicroHTTP
import Glibc
import Platform

/// Speaks HTTP through libmicrohttpd, on a thread of that library's, and hands whole requests to the event loop.
/// It runs until the process ends. Sendable because the library lets any thread add a connection.
public final class HTTPServer: @unchecked Sendable {
    public typealias Handler = @Loop (Request, ResponseWriter) async -> Void

    /// A request, from its headers to its end. Only the daemon's thread touches it.
    private final class Progress {
        var request: Request
        var exchange: ResponseWriter?

        init(_ request: Request) { self.request = request }
    }

    private let bodyLimit: Int
    private let handler: Handler
    private var daemon: OpaquePointer?

    public init(connectionLimit: Int, bodyLimit: Int, timeoutSeconds: Int, handler: @escaping Handler) throws {
        (self.bodyLimit, self.handler) = (bodyLimit, handler)
        daemon = http_start(
            { context, connection, path, method, _, upload, uploadSize, slot in
                guard let context, let connection, let path, let method, let uploadSize, let slot else {
                    return HTTP_NO
                }
                guard let known = slot.pointee else {
                    guard let request = Request(connection, method: method, path: path) else { return HTTP_NO }
                    slot.pointee = Unmanaged.passRetained(Progress(request)).toOpaque()
                    return HTTP_YES
                }
                let piece = Bytes(Array(UnsafeRawBufferPointer(start: upload, count: uploadSize.pointee)))
                uploadSize.pointee = 0
                return Unmanaged<HTTPServer>.fromOpaque(context).takeUnretainedValue()
                    .advance(Unmanaged<Progress>.fromOpaque(known).takeUnretainedValue(), by: piece, on: connection)
            },
            { _, _, slot, _ in
                guard let known = slot?.pointee.take() else { return }
                Unmanaged<Progress>.fromOpaque(known).takeRetainedValue().exchange?.didEnd()
            },
            Unmanaged.passRetained(self).toOpaque(), UInt32(clamping: connectionLimit),
            UInt32(clamping: timeoutSeconds))
        guard daemon != nil else { throw SystemError(code: errno, action: "start the web server") }
    }

    public func serve(_ socket: Descriptor) throws(SystemError) {
        http_adopt(daemon, try Descriptor.duplicate(socket.number))
    }

    private func advance(_ progress: Progress, by piece: Bytes, on connection: OpaquePointer) -> MHD_Result {
        guard piece.isEmpty else {
            progress.request.body? += piece
            if progress.request.body?.count ?? 0 > bodyLimit { progress.request.body = nil }
            return HTTP_YES
        }
        if let exchange = progress.exchange { return exchange.queueResponse() }
        let (request, exchange) = (progress.request, ResponseWriter(connection))
        (progress.request.body, progress.exchange) = (nil, exchange)
        Loop.spawn { await self.handler(request, exchange) }
        return exchange.queueResponse()
    }
}

extension Request {
    fileprivate init?(_ connection: OpaquePointer, method: UnsafePointer<CChar>, path: UnsafePointer<CChar>) {
        guard let peer = http_peer(connection).flatMap({ IPAddress(socketAddress: $0) }) else { return nil }
        func values(_ kind: MHD_ValueKind) -> [Bytes: Bytes] {
            var found: [Bytes: Bytes] = [:]
            withUnsafeMutablePointer(to: &found) { found in
                let collect: MHD_KeyValueIterator = { found, _, name, value in
                    guard let found, let name, let value else { return HTTP_YES }
                    found.assumingMemoryBound(to: [Bytes: Bytes].self).pointee[Bytes(cString: name).lowercasedASCII] =
                        Bytes(cString: value)
                    return HTTP_YES
                }
                _ = MHD_get_connection_values(connection, kind, collect, found)
            }
            return found
        }
        self.init(
            method: Bytes(cString: method), path: Bytes(cString: path), peer: peer, headers: values(HTTP_HEADERS),
            arguments: values(HTTP_ARGUMENTS), cookies: values(HTTP_COOKIES))
    }
}
