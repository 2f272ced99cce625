import CMicroHTTP
import Platform

/// What a client has asked for.
public struct Request: Sendable {
    /// A name and a value of a query or a form, both decoded.
    public typealias Field = (name: Bytes, value: Bytes)

    public let method: Bytes
    public let path: Bytes
    /// The client's address. One on a Unix socket has none.
    public let peer: IPAddress?
    /// The connection that the request came on.
    public let connection: HTTPConnection.ID
    /// The headers by their names in lower case, as are the cookies.
    public let headers: [Bytes: Bytes]
    public let cookies: [Bytes: Bytes]
    /// In the client's order. A name may come several times.
    public let query: [Field]
    /// Nil if it is over the server's limit.
    public internal(set) var body: Bytes? = Bytes()

    /// Copies what the library has parsed. The body follows.
    init(on connection: OpaquePointer, method: UnsafePointer<CChar>, path: UnsafePointer<CChar>) {
        self.method = Bytes(cString: method)
        self.path = Bytes(cString: path).percentDecoded
        self.connection = HTTPConnection.ID(socket: http_socket(connection))
        peer = http_peer(connection).flatMap { IPAddress(socketAddress: $0) }
        headers = Self.byName(Self.fields(of: HTTP_HEADERS, on: connection))
        cookies = Self.byName(Self.fields(of: HTTP_COOKIES, on: connection))
        query = Self.fields(of: HTTP_ARGUMENTS, on: connection).map { ($0.percentDecoded, $1.percentDecoded) }
    }

    /// The query's values by their names in lower case.
    public var arguments: [Bytes: Bytes] { Self.byName(query) }

    private static func byName(_ fields: [Field]) -> [Bytes: Bytes] {
        Dictionary(fields.map { ($0.name.lowercasedASCII, $0.value) }) { _, last in last }
    }

    private static func fields(of kind: MHD_ValueKind, on connection: OpaquePointer) -> [Field] {
        let collect: MHD_KeyValueIterator = { context, _, name, value in
            guard let context, let name, let value else { return HTTP_YES }
            let field = (Bytes(cString: name), Bytes(cString: value))
            context.assumingMemoryBound(to: [Field].self).pointee.append(field)
            return HTTP_YES
        }
        var fields: [Field] = []
        withUnsafeMutablePointer(to: &fields) { _ = MHD_get_connection_values(connection, kind, collect, $0) }
        return fields
    }
}

extension Bytes {
    /// The fields of the form that this body is. Nil if it has more than `limit`.
    public func formFields(limit: Int) -> [Request.Field]? {
        let pieces = array.split(separator: UInt8(ascii: "&"), maxSplits: limit)
        guard pieces.count <= limit else { return nil }
        return pieces.compactMap { Bytes($0).replacing("+", with: " ").cut(at: "=") }.map { name, value in
            (name.percentDecoded, value.percentDecoded)
        }
    }
}
