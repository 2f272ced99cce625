import Commands
import HTTP
import Library
import Model
import Platform

/// Serves the web player's page and its three routes.
@Loop public final class WebServer {
    private static let thumbnailEdges: [Int] = [128, 384, 1024]
    /// Besides the largest command list.
    private static let bodyAllowance: Int = 128 << 10

    private let services: Services
    private let origins: OriginCheck
    /// Browsers send a cookie to every port of a host, so each server needs a name of its own.
    private let cookieName: Bytes

    public init(listeners: [Listener], hostNames: [Bytes], services: Services, connectionLimit: Int) throws {
        (self.services, origins) = (services, OriginCheck(configured: hostNames))
        cookieName = "nightjar\(listeners.first?.endpoint.port ?? 0)"
        let limits = services.settings.limits
        let daemon = try Daemon(
            connectionLimit: connectionLimit, bodyLimit: limits.commandListBytes + Self.bodyAllowance,
            timeoutSeconds: limits.connectionTimeoutSeconds, handler: handle)
        for listener in listeners {
            try listener.serve { socket, address in
                if let refusal = address.flatMap({ services.reception.refusal(of: .network($0)) }) {
                    let text = Bytes(refusal.description)
                    let reply: Bytes = "HTTP/1.0 403 Forbidden\r\nContent-Length: \(text.count)\r\n\r\n\(text)"
                    _ = try? socket.offer(reply.array[...])
                } else {
                    do { try daemon.serve(socket) } catch { Log.warnOnce("\(error)") }
                }
            }
        }
    }

    private func handle(_ request: Request, _ exchange: Exchange) async {
        func respond(_ response: Response) { exchange.respond(response.secured) }
        if let refusal = origins.refusal(of: request) { return respond(.text(.forbidden, refusal)) }
        guard let body = request.body else {
            return respond(.text(.contentTooLarge, "The request is larger than max_command_list_size"))
        }
        let methods: [Bytes] = ["/api/mpd", "/api/login"].contains(request.path) ? ["POST"] : ["GET", "HEAD"]
        guard methods.contains(request.method) else {
            return respond(Response(.methodNotAllowed, headers: ["Allow": methods.joined(by: ", ")]))
        }
        let (peer, ticket) = (Peer.network(request.peer), request.cookies[cookieName])
        do {
            switch request.path {
            case "/api/mpd":
                respond(.protocolStream)
                await Conversation(exchange).run(body, from: peer, ticket: ticket, services: services)
            case "/api/login": respond(try await logIn(peer, password: body))
            case "/api/cover": respond(try await cover(request.arguments, for: peer, ticket: ticket))
            default: respond(Page.response(to: request))
            }
        } catch {
            let statuses: [Failure.Kind?: Response.Status] = [
                .password: .forbidden, .permission: .forbidden, .argument: .badRequest,
            ]
            respond(.text(statuses[(error as? Failure)?.kind] ?? .internalError, "\(error)"))
        }
    }

    private func logIn(_ peer: Peer, password: Bytes) async throws -> Response {
        let ticket = try await services.gate.ticket(for: password, from: peer)
        let cookie: Bytes = "\(cookieName)=\(ticket); Max-Age=31536000; HttpOnly; SameSite=Strict"
        return Response(.noContent, headers: ["Set-Cookie": cookie])
    }

    private func cover(_ arguments: [Bytes: Bytes], for peer: Peer, ticket: Bytes?) async throws -> Response {
        guard services.gate.permissions(of: peer, ticket: ticket).contains(.read) else {
            throw Failure(.permission, "you don't have permission to see covers")
        }
        guard let uri = arguments["uri"], let size = (arguments["size"] ?? "384").integer, size > 0 else {
            throw Failure(.argument, "Expected ?uri=SONG and an optional &size=PIXELS")
        }
        let edge = Self.thumbnailEdges.first { $0 >= size } ?? Self.thumbnailEdges.max()
        let caching: [String: Bytes] = ["Cache-Control": "private, max-age=600"]
        // Not 404, which would fill the browser's console on a page of albums without covers.
        guard let picture = try await services.thumbnails.thumbnail(for: uri, edge: edge)?.picture else {
            return Response(.noContent, headers: caching)
        }
        var response = Response(.ok, headers: caching, body: picture.data)
        response.headers["Content-Type"] = picture.mimeType
        return response
    }
}
