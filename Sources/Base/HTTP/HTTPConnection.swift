import CMicroHTTP
import Glibc
import Platform

/// A client's socket. An `HTTPServer` works on a copy of it, so whoever accepted it can still watch it or cut it off.
public struct HTTPConnection: Sendable {
    /// Tells which connection a request came on.
    public struct ID: Hashable, Sendable {
        private let inode: UInt64

        init(socket: Int32) { inode = http_socket_inode(socket) }
    }

    public let socket: Descriptor

    public init(_ socket: Descriptor) { self.socket = socket }

    public var id: ID { ID(socket: socket.number) }

    /// Answers a client that has no request to respond to. The connection must be closed afterwards.
    public func refuse(with status: Response.Status, text: Bytes = "") {
        let phrase = Bytes(cString: MHD_get_reason_phrase_for(status.rawValue))
        let reply: Bytes = "HTTP/1.0 \(status.rawValue) \(phrase)\r\nContent-Length: \(text.count)\r\n\r\n\(text)"
        _ = try? socket.offer(reply.array[...])
    }

    /// Has a response be made no further ahead of what the client has taken than this many bytes.
    public func limitUnsent(to count: Int) { http_limit_unsent(socket.number, Int32(clamping: count)) }

    /// Ends the connection for the client and for the server.
    public func shutDown() { shutdown(socket.number, Int32(SHUT_RDWR)) }
}
