import HTTP
import Model
import Platform
import Services

/// Answers the OpenSubsonic requests that come to the web port. It trusts no address and no cookie, only a key.
@Loop public struct SubsonicDoor {
    private static let pathPrefix: Bytes = "/rest/"
    private static let httpMethods: [Bytes] = ["GET", "HEAD", "POST", "OPTIONS"]
    /// The methods that the protocol keeps for its administrators, which no app is.
    private static let administration: Set<Bytes> = [
        "getUsers", "createUser", "updateUser", "deleteUser", "changePassword", "createInternetRadioStation",
        "updateInternetRadioStation", "deleteInternetRadioStation",
    ]

    private let backend: Backend

    public init(backend: Backend) { self.backend = backend }

    public static func isDoor(for request: Request) -> Bool { request.path.hasPrefix(pathPrefix) }

    public func handle(_ request: Request, from peer: Peer, _ writer: ResponseWriter) async {
        let reply = Reply(writer)
        guard request.method != "OPTIONS", Self.httpMethods.contains(request.method) else {
            return reply.respond(Self.allowance(request.method == "OPTIONS" ? .noContent : .methodNotAllowed))
        }
        let path = request.path.part(from: Self.pathPrefix.count)
        let name = path.hasSuffix(".view") ? path.withoutSuffix : path
        let kind = Method.byName[name]?.kind
        await writer.watchingClient {
            do {
                try await answer(name, request, from: peer, reply: reply)
                try await reply.finish()
            } catch {
                if kind == .media { reply.format = .xml }
                reply.refuse(with: Refusal(for: error))
            }
        } didLeave: { task in
            if kind != .change { task.cancel() }
        }
    }

    private func answer(_ name: Bytes, _ request: Request, from peer: Peer, reply: Reply) async throws {
        var parameters = Parameters(request.query)
        if parameters["f"] == "json" { reply.format = .json }
        if request.body?.isEmpty != true { parameters = try await WorkerPool.files.run { try Parameters(of: request) } }
        switch parameters.text("f") {
        case nil, "xml": break
        case "json": reply.format = .json
        default: throw Refusal(.other, "The format must be xml or json")
        }
        if name == SystemMethods.extensionsMethod { return SystemMethods.listExtensions(in: reply) }

        let caller = try logIn(parameters, from: peer)
        guard let method = Method.byName[name] else {
            throw Refusal(
                Self.administration.contains(name) ? .notAuthorized : .other, "This server has no such method")
        }
        Log.debug("\(peer): \(caller.keyName ?? "") asks for \(name)")
        try await method.run(Call(method: name, request: request, parameters: parameters, caller: caller, reply: reply))
    }

    /// Nothing of a login is logged, since people put the key into the field for the name.
    private func logIn(_ parameters: Parameters, from peer: Peer) throws -> Caller {
        let login = try AppLogin(parameters)
        if let caller = Caller(app: peer, login: login, backend: backend) { return caller }
        Log.debug("\(peer): an app has a wrong name or key")
        if case .secret = login { throw Refusal(.wrongKey, "Wrong API key") }
        throw Refusal(.wrongPassword, "Wrong name or password. The password is a key, which keyadd makes")
    }

    /// Tells a browser what another site's page may send.
    private static func allowance(_ status: Response.Status) -> Response {
        let methods = httpMethods.joined(by: ", ")
        return Response(
            status,
            headers: [
                "Allow": methods, "Access-Control-Allow-Methods": methods,
                "Access-Control-Allow-Headers": "*, Authorization", "Access-Control-Max-Age": "86400",
            ])
    }
}

extension AppLogin {
    private static let hexPrefix: Bytes = "enc:"

    fileprivate init(_ parameters: Parameters) throws {
        let (name, password, token) = (parameters.text("u"), parameters.text("p"), parameters.text("t"))
        let conflict = Refusal(.conflictingLogins, "The request logs in in several ways at once")
        if let secret = parameters.text("apiKey") {
            guard name == nil, password == nil, token == nil else { throw conflict }
            self = .secret(secret)
        } else if let token {
            guard password == nil else { throw conflict }
            self = .token(name: try parameters.required("u"), token: token, salt: try parameters.required("s"))
        } else {
            let (name, password) = (try parameters.required("u"), try parameters.required("p"))
            self = .password(
                name: name, secret: password.removing(prefix: Self.hexPrefix).map(Self.decoded) ?? password)
        }
    }

    /// What is not hexadecimal becomes a zero, which no secret has.
    private static func decoded(_ digits: Bytes) -> Bytes {
        Bytes(
            stride(from: 0, to: digits.count, by: 2).map { UInt8(digits.part(from: $0, count: 2).text, radix: 16) ?? 0 }
        )
    }
}
