import Artwork
import HTTP
import Model
import Platform
import Services

/// Serves the web player's page and its three routes.
@Loop public final class WebServer {
    private static let thumbnailEdges: [Int] = [128, 384, 1024]
    /// How much a request's body may hold besides the largest command list.
    private static let bodyAllowance: Int = 128 << 10

    private let backend: Backend
    private let origins: OriginCheck
    /// Browsers send a cookie to every port of a host, so each server needs a name of its own.
    private let cookieName: Bytes

    public init(listeners: [Listener], hostNames: [Bytes], backend: Backend, connectionLimit: Int) throws {
        self.backend = backend
        origins = OriginCheck(configured: hostNames)
        cookieName = "nightjar\(listeners.first?.endpoint.port ?? 0)"
        let limits = backend.settings.limits
        let server = try HTTPServer(
            connectionLimit: connectionLimit, bodyLimit: limits.commandListBytes + Self.bodyAllowance,
            timeoutSeconds: limits.connectionTimeout.wholeSeconds, handler: handle)
        for listener in listeners {
            try listener.serve { socket, address in self.admit(socket, from: address, to: server) }
        }
    }

    /// A stranger is refused before the library reads anything that it sends.
    private func admit(_ socket: Descriptor, from address: IPAddress?, to server: HTTPServer) {
        if let refusal = address.flatMap({ backend.peerFilter.refusal(of: .network($0)) }) {
            let text = Bytes(refusal.description)
            let reply: Bytes = "HTTP/1.0 403 Forbidden\r\nContent-Length: \(text.count)\r\n\r\n\(text)"
            _ = try? socket.offer(reply.array[...])
            return
        }
        do { try server.serve(socket) } catch { Log.warnOnce("\(error)") }
    }

    private func handle(_ request: Request, _ writer: ResponseWriter) async {
        func respond(_ response: Response) { writer.respond(response.secured) }
        if let refusal = origins.refusal(of: request) { return respond(.text(.forbidden, refusal)) }
        guard let body = request.body else {
            return respond(.text(.contentTooLarge, "The request is larger than max_command_list_size"))
        }
        let methods: [Bytes] = ["/api/mpd", "/api/login"].contains(request.path) ? ["POST"] : ["GET", "HEAD"]
        guard methods.contains(request.method) else {
            return respond(Response(.methodNotAllowed, headers: ["Allow": methods.joined(by: ", ")]))
        }
        let peer: Peer = .network(request.peer)
        let ticket = request.cookies[cookieName]
        do {
            switch request.path {
            case "/api/mpd":
                respond(.protocolStream)
                await HTTPSession(writer).run(body, from: peer, ticket: ticket, backend: backend)
            case "/api/login":
                respond(try await logIn(peer, password: body))
            case "/api/cover":
                respond(try await cover(request.arguments, for: Caller(peer: peer, ticket: ticket, backend: backend)))
            default:
                respond(StaticFiles.response(to: request))
            }
        } catch {
            respond(.text(Self.status(for: error), "\(error)"))
        }
    }

    private static func status(for error: any Error) -> Response.Status {
        switch (error as? Failure)?.kind {
        case .password, .permission: .forbidden
        case .argument: .badRequest
        default: .internalError
        }
    }

    private func logIn(_ peer: Peer, password: Bytes) async throws -> Response {
        let ticket = try await backend.authenticator.ticket(for: password, from: peer)
        let cookie: Bytes = "\(cookieName)=\(ticket); Max-Age=31536000; HttpOnly; SameSite=Strict"
        return Response(.noContent, headers: ["Set-Cookie": cookie])
    }

    private func cover(_ arguments: [Bytes: Bytes], for caller: Caller) async throws -> Response {
        let files = try caller.use(FileReader.self, for: "covers")
        guard let uri = arguments["uri"], let size = (arguments["size"] ?? "384").integer, size > 0 else {
            throw Failure(.argument, "Expected ?uri=SONG and an optional &size=PIXELS")
        }
        let edge = Self.thumbnailEdges.first { $0 >= size } ?? Self.thumbnailEdges.max()
        let caching: [String: Bytes] = ["Cache-Control": "private, max-age=600"]
        guard let picture = try await files.thumbnail(of: URI(uri), edge: edge)?.picture else {
            // Not 404, which would fill the browser's console on a page of albums without covers.
            return Response(.noContent, headers: caching)
        }
        var response = Response(.ok, headers: caching, body: picture.data)
        response.headers["Content-Type"] = picture.mimeType
        return response
    }
}
