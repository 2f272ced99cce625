import Platform

/// The answer to a request.
public struct Response: Sendable {
    /// The status codes that are in use.
    public enum Status: UInt32, Sendable {
        case ok = 200
        case noContent = 204
        case partialContent = 206
        case notModified = 304
        case badRequest = 400
        case forbidden = 403
        case notFound = 404
        case methodNotAllowed = 405
        case contentTooLarge = 413
        case rangeNotSatisfiable = 416
        case internalError = 500
        case serviceUnavailable = 503
    }

    /// What follows the headers.
    public enum Body: Sendable {
        case whole(Bytes)
        /// It is given to `ResponseWriter.write`. A length must be met exactly.
        case pieces(length: Int?)
        /// The kernel sends it straight from the file.
        case file(Descriptor, part: Range<Int>)
    }

    let status: Status
    public var headers: [String: Bytes]
    let body: Body
    /// Whether the body is sent without chunks and the connection is closed after it, as in HTTP/1.0.
    /// Radio players need this even when they ask in HTTP/1.1.
    public var closesConnection: Bool = false

    public init(_ status: Status, headers: [String: Bytes] = [:], body: Body = .whole(Bytes())) {
        self.status = status
        self.headers = headers
        self.body = body
    }
}
