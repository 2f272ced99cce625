import Platform

public struct Request: Sendable {
    public let method: Bytes
    public let path: Bytes
    public let peer: IPAddress
    /// Each by its name in lower case.
    public let headers: [Bytes: Bytes]
    public let arguments: [Bytes: Bytes]
    public let cookies: [Bytes: Bytes]
    /// Nil if it is over the daemon's limit.
    public internal(set) var body: Bytes? = Bytes()
}

public struct Response: Sendable {
    public enum Status: UInt32, Sendable {
        case ok = 200
        case noContent = 204
        case notModified = 304
        case badRequest = 400
        case forbidden = 403
        case notFound = 404
        case methodNotAllowed = 405
        case contentTooLarge = 413
        case internalError = 500
    }

    public let status: Status
    public var headers: [String: Bytes]
    /// Nil if it follows in pieces.
    public let body: Bytes?

    public init(_ status: Status, headers: [String: Bytes] = [:], body: Bytes? = Bytes()) {
        (self.status, self.headers, self.body) = (status, headers, body)
    }
}
