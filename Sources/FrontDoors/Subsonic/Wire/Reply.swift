import HTTP
import Model
import Platform

/// The way back to an app. A long document is sent in pieces as it is written, so that it is never held whole.
@Loop final class Reply {
    private static let protocolVersion: Bytes = "1.16.1"
    /// Any page may call the door, since nothing but a key opens it. No browser may run what it sends.
    private static let commonHeaders: [String: Bytes] = [
        "Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "*",
        "Content-Security-Policy": "default-src 'none'; media-src 'self'", "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
    ]

    var format: Document.Format = .xml

    let writer: ResponseWriter

    private var document: Document?
    private var hasResponded: Bool = false

    init(_ writer: ResponseWriter) { self.writer = writer }

    // MARK: Documents

    /// Begins the reply's one payload, and returns the document in which that is open.
    func open(_ payload: StaticString) -> Document {
        let document = envelope()
        document.open(payload)
        return document
    }

    /// The document of a success, for a payload that is no object.
    func envelope() -> Document { begin(status: "ok") }

    /// Sends what has been written, and waits for as long as the app does not read. Throws if it has gone.
    func flush() async throws {
        guard let document else { return }
        if !hasResponded { respond(documentResponse(.pieces(length: nil))) }
        guard await writer.write(document.takeOutput()) else { throw CancellationError() }
    }

    /// Ends a success. Without a payload or other response, that is the bare envelope.
    func finish() async throws {
        guard document != nil || !hasResponded else { return writer.finish() }
        let document = document ?? envelope()
        document.closeAll()
        guard hasResponded else { return respond(documentResponse(.whole(document.takeOutput()))) }
        try await flush()
        writer.finish()
    }

    /// Takes the place of all that has been written. If a part has been sent, the app sees the transfer break.
    func refuse(with refusal: Refusal) {
        guard !hasResponded else { return writer.abort() }
        let document = begin(status: "failed")
        document.object("error") {
            document.integer("code", refusal.code.rawValue)
            document.text("message", Bytes(refusal.message))
        }
        document.closeAll()
        respond(documentResponse(.whole(document.takeOutput())))
    }

    private func begin(status: Bytes) -> Document {
        let document = Document(format, root: "subsonic-response", namespace: "http://subsonic.org/restapi")
        document.text("status", status)
        document.text("version", Self.protocolVersion)
        document.text("type", Bytes(Product.name))
        document.text("serverVersion", Bytes(Product.version))
        document.flag("openSubsonic", true)
        self.document = document
        return document
    }

    private func documentResponse(_ body: Response.Body) -> Response {
        Response(.ok, headers: ["Content-Type": format.mediaType, "Cache-Control": "no-store"], body: body)
    }

    // MARK: Anything else

    func respond(_ response: Response) {
        var response = response
        response.headers.merge(Self.commonHeaders) { _, common in common }
        hasResponded = true
        writer.respond(response)
    }
}
