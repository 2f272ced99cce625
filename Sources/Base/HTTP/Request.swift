import CMicroHTTP
import Platform

/// What a client has asked for.
public struct Request: Sendable {
    public let method: Bytes
    public let path: Bytes
    /// The client's address. One on a Unix socket has none.
    public let peer: IPAddress?
    /// The connection that the request came on.
    public let connection: HTTPConnection.ID
    /// The headers by their names in lower case, as are the arguments and the cookies.
    public let headers: [Bytes: Bytes]
    public let arguments: [Bytes: Bytes]
    public let cookies: [Bytes: Bytes]
    /// Nil if it is over the server's limit.
    public private(set) var body: Bytes? = Bytes()

    /// Copies what the library has parsed. The body follows.
    init(on connection: OpaquePointer, method: UnsafePointer<CChar>, path: UnsafePointer<CChar>) {
        self.method = Bytes(cString: method)
        self.path = Bytes(cString: path)
        self.connection = HTTPConnection.ID(socket: http_socket(connection))
        peer = http_peer(connection).flatMap { IPAddress(socketAddress: $0) }
        headers = Self.values(of: HTTP_HEADERS, on: connection)
        arguments = Self.values(of: HTTP_ARGUMENTS, on: connection)
        cookies = Self.values(of: HTTP_COOKIES, on: connection)
    }

    mutating func appendToBody(_ piece: Bytes, limit: Int) {
        body? += piece
        let size = body?.count ?? 0
        if size > limit { body = nil }
    }

    private static func values(of kind: MHD_ValueKind, on connection: OpaquePointer) -> [Bytes: Bytes] {
        let collect: MHD_KeyValueIterator = { context, _, name, value in
            guard let context, let name, let value else { return HTTP_YES }
            let values = context.assumingMemoryBound(to: [Bytes: Bytes].self)
            values.pointee[Bytes(cString: name).lowercasedASCII] = Bytes(cString: value)
            return HTTP_YES
        }
        var values: [Bytes: Bytes] = [:]
        withUnsafeMutablePointer(to: &values) { _ = MHD_get_connection_values(connection, kind, collect, $0) }
        return values
    }
}
