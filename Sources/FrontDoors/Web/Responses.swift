import HTTP
import Model
import Platform

extension Response {
    private static let plainText: Bytes = "text/plain; charset=utf-8"
    /// Headers that keep a browser from running foreign code in the page, and other sites from embedding it.
    private static let securityHeaders: [String: Bytes] = [
        "Content-Security-Policy": [
            "default-src 'none'", "script-src 'self'", "style-src 'self'", "img-src 'self' blob:",
            "media-src 'self' blob:", "connect-src 'self'", "manifest-src 'self'",
            "base-uri 'none'", "form-action 'none'", "frame-ancestors 'none'", "require-trusted-types-for 'script'",
        ].joined(by: "; "),
        "Cross-Origin-Resource-Policy": "same-origin",
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    ]

    /// The start of a stream of MPD replies.
    /// The last header keeps a reverse proxy from holding back the replies to `idle`.
    static let protocolStream: Response = Response(
        .ok, headers: ["Content-Type": plainText, "Cache-Control": "no-store", "X-Accel-Buffering": "no"],
        body: .pieces(length: nil))

    static func text(_ status: Status, _ message: String) -> Response {
        Response(status, headers: ["Content-Type": plainText], body: .whole("\(message)\n"))
    }

    init(refusing error: any Error) {
        let status: Status =
            switch (error as? Failure)?.kind {
            case .password, .permission: .forbidden
            case .argument: .badRequest
            case .missing: .notFound
            default: error is Unresponsive ? .serviceUnavailable : .internalError
            }
        self = .text(status, "\(error)")
    }

    static func orRefusal(_ make: () async throws -> Response) async -> Response {
        do { return try await make() } catch { return Response(refusing: error) }
    }

    var withSecurityHeaders: Response {
        var response = self
        response.headers.merge(Self.securityHeaders) { _, required in required }
        return response
    }
}
