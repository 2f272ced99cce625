import HTTP
import Model
import Platform
import Services
import Subsonic

/// Serves the web player's files and its routes below `/api/`.
/// What comes for `/rest/` goes to the door for Subsonic apps.
@Loop public final class WebServer {
    /// How long a browser keeps a login: one year.
    private static let cookieLifetime: TimeSpan = .seconds(365 * 24 * 60 * 60)
    /// How much a request's body may hold besides the largest command list.
    private static let bodyAllowance: Int = 128 << 10
    /// Apps reorder a playlist with one query that names every song twice. This is enough for 5,000 songs.
    /// The library clears all of it for each request, so it is also what a connection costs.
    private static let headerLimit: Int = 864 << 10
    /// How far a response is made ahead of what its client has taken.
    private static let unsentLimit: Int = 128 << 10

    private let backend: Backend
    private let endpoints: [Endpoint]
    private let isEncrypted: Bool
    private let origins: OriginCheck
    /// The name of the login cookie. It has the port in it, because browsers send a cookie to every port of a host.
    private let cookieName: Bytes

    public init(
        listeners: [Listener], hostNames: [Bytes], identity: TLSIdentity?, backend: Backend, connectionLimit: Int
    ) throws {
        endpoints = listeners.map(\.endpoint)
        isEncrypted = identity != nil
        self.backend = backend
        origins = OriginCheck(configured: hostNames)
        cookieName = "nightjar\(listeners.first?.endpoint.port ?? 0)"
        let limits = backend.settings.limits
        let server = try HTTPServer(
            connectionLimit: connectionLimit, headerLimit: Self.headerLimit,
            bodyLimit: limits.commandListBytes + Self.bodyAllowance,
            timeout: limits.connectionTimeout, identity: identity, handler: handle)
        for listener in listeners {
            try listener.serve { socket, address in self.admit(HTTPConnection(socket), from: address, to: server) }
        }
    }

    /// Hands a new connection to the server.
    /// Unless it could have a key, a stranger is refused before the library reads anything that it sends.
    private func admit(_ connection: HTTPConnection, from address: IPAddress?, to server: HTTPServer) {
        if backend.keyRing.isEmpty, let address, let refusal = backend.peerFilter.refusal(of: .network(address)) {
            // Over TLS, there is no way to tell it why.
            if !isEncrypted { connection.refuse(with: .forbidden, text: Bytes(refusal.description)) }
            return
        }
        connection.limitUnsent(to: Self.unsentLimit)
        do { try server.serve(connection) } catch { Log.warnOnce("\(error)") }
    }

    private func handle(_ request: Request, _ writer: ResponseWriter) async {
        // The player is served over the network only.
        guard let address = request.peer else { return writer.abort() }
        let peer: Peer = .network(address)
        if SubsonicDoor.isDoor(for: request) {
            return await SubsonicDoor(backend: backend).handle(request, from: peer, writer)
        }
        @Sendable func respond(_ response: Response) { writer.respond(response.withSecurityHeaders) }
        if let refusal = refusal(of: request, from: peer) { return respond(refusal) }

        let ticket = request.cookies[cookieName]
        let body = request.body ?? Bytes()
        switch request.path {
        case "/api/mpd":
            respond(.protocolStream)
            await HTTPSession(writer).run(body, from: peer, ticket: ticket, backend: backend)
        case "/api/login":
            respond(await .orRefusal { try await logIn(peer, password: body) })
        case "/api/addresses":
            respond(await .orRefusal { try addresses(for: Caller(peer: peer, ticket: ticket, backend: backend)) })
        case "/api/cover", "/api/stream":
            let caller = Caller(peer: peer, ticket: ticket, backend: backend)
            let routes = MediaRoutes(request: request, caller: caller, writer: writer)
            await writer.watchingClient {
                if request.path == "/api/cover" { await routes.sendCover() } else { await routes.sendSong() }
            } didLeave: { task in
                task.cancel()
            }
        default:
            respond(StaticFiles.response(to: request))
        }
    }

    /// The answer to a request that comes from a stranger or another site, is too large or has the wrong method.
    private func refusal(of request: Request, from peer: Peer) -> Response? {
        if let refusal = backend.peerFilter.refusal(of: peer) { return .text(.forbidden, refusal.description) }
        if let reason = origins.refusal(of: request) { return .text(.forbidden, reason) }
        guard request.body != nil else {
            return .text(.contentTooLarge, "The request is larger than max_command_list_size")
        }
        let takesBody = request.path == "/api/mpd" || request.path == "/api/login"
        let methods: [Bytes] = takesBody ? ["POST"] : ["GET", "HEAD"]
        guard methods.contains(request.method) else {
            return Response(.methodNotAllowed, headers: ["Allow": methods.joined(by: ", ")])
        }
        return nil
    }

    private func logIn(_ peer: Peer, password: Bytes) async throws -> Response {
        let ticket = try await backend.authenticator.ticket(for: password, from: peer)
        let lifetime = Self.cookieLifetime.wholeSeconds
        let cookie: Bytes = "\(cookieName)=\(ticket); Max-Age=\(lifetime); HttpOnly; SameSite=Strict"
        return Response(.noContent, headers: ["Set-Cookie": isEncrypted ? cookie + "; Secure" : cookie])
    }

    /// The addresses at which other machines of the network reach this port, one to a line.
    private func addresses(for caller: Caller) throws -> Response {
        try caller.require(.read, for: "addresses")
        let reachable = Subnet.attached.map(\.address).filter { $0.isIPv4 && !$0.isLoopback }
        let lines = endpoints.flatMap { endpoint -> [String] in
            guard case .tcp(let bound, let port) = endpoint else { return [] }
            return reachable.filter { bound == .anyIPv4 || bound == $0 }.map {
                "\(isEncrypted ? "https" : "http")://\($0):\(port)"
            }
        }
        return .text(.ok, lines.joined(separator: "\n"))
    }
}
