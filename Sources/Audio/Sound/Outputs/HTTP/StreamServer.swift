import HTTP
import Platform

/// The sockets of an `httpd` output, and the clients on them. An `HTTPServer` speaks the protocol. It has threads,
/// so it exists only while a client is connected.
@Loop final class StreamServer {
    /// How long a client that is not listening may take to send its request, or to read the end of its response.
    private static let clientTimeout: TimeSpan = .seconds(10)
    /// How many connections may be open that have never listened. The oldest makes way.
    private static let visitorLimit: Int = 64
    private static let commonHeaders: [String: Bytes] = [
        "Cache-Control": "no-cache, no-store", "Access-Control-Allow-Origin": "*",
    ]

    nonisolated let ports: OutputPorts

    private let source: StreamSource
    /// The headers that describe the stream.
    private let headers: [String: Bytes]
    private let listenerLimit: Int
    private var http: HTTPServer?
    /// Every open connection, the oldest first.
    private var clients: [StreamClient] = []
    /// Nil until the stream begins.
    private var streamHeader: Bytes?

    nonisolated init(ports: OutputPorts, source: StreamSource, headers: [String: Bytes], listenerLimit: Int) {
        self.ports = ports
        self.source = source
        self.headers = headers
        self.listenerLimit = listenerLimit
    }

    private var listeners: [StreamClient] { clients.filter { $0.stage == .listening } }

    func setEnabled(_ isEnabled: Bool) throws {
        if isEnabled { return try ports.open { self.accept(HTTPConnection($0)) } }
        ports.close()
        for client in clients { drop(client) }
    }

    // MARK: The stream

    func beginStream(header: Bytes) {
        streamHeader = header
        send(header, titleBlock: ICY.unchanged)
    }

    func send(_ piece: Bytes, titleBlock: Bytes) {
        for listener in listeners {
            if listener.isLagging { drop(listener) } else { listener.send(piece, titleBlock: titleBlock) }
        }
    }

    func endStream() {
        for listener in listeners {
            listener.finishListening()
            setDeadline(for: listener)
        }
        noteLastListenerLeft()
    }

    private func noteLastListenerLeft() {
        streamHeader = nil
        source.noteLastListenerLeft()
    }

    // MARK: Connections

    private func accept(_ connection: HTTPConnection) {
        let client = StreamClient(connection)
        clients.append(client)
        setDeadline(for: client)
        let visitors = clients.filter { $0.stage == .connecting || $0.stage == .answered }
        if visitors.count > Self.visitorLimit { drop(visitors[0]) }
        do {
            try watchForDeparture(of: client)
            try runningHTTPServer().serve(connection)
        } catch {
            Log.warnOnce("the output \"\(source.name)\" cannot serve a listener: \(error)")
            drop(client)
        }
    }

    private func runningHTTPServer() throws -> HTTPServer {
        if let http { return http }
        // The limits on connections and their times are kept here, where it is known who listens.
        let started = try HTTPServer(connectionLimit: .max, bodyLimit: 0, timeout: .zero, handler: handle)
        http = started
        return started
    }

    /// The HTTP server does not notice a listener that leaves while there is no sound to send.
    private func watchForDeparture(of client: StreamClient) throws(SystemError) {
        try Loop.watch(client.connection.socket) { readiness in
            // Any other client may have closed only its sending side, and still wait for the response.
            let hasListenerLeft = client.stage == .listening && readiness.hasHungUp
            if hasListenerLeft || readiness.isBroken { self.drop(client) }
        }
    }

    private func setDeadline(for client: StreamClient) {
        client.deadline = Loop.after(Self.clientTimeout) {
            if client.stage == .connecting { client.connection.refuse(with: .badRequest) }
            self.drop(client)
        }
    }

    private func drop(_ client: StreamClient) {
        guard let index = clients.firstIndex(where: { $0 === client }) else { return }
        clients.remove(at: index)
        Loop.unwatch(client.connection.socket)
        client.close()
        if client.stage == .listening, listeners.isEmpty { noteLastListenerLeft() }
        if clients.isEmpty { http.take()?.stop() }
    }

    // MARK: Requests

    private func handle(_ request: Request, _ writer: ResponseWriter) {
        guard let client = clients.first(where: { $0.id == request.connection }) else { return writer.abort() }
        guard request.method == "GET" || request.method == "HEAD" else {
            return client.answer(with: Self.refusal(.methodNotAllowed), through: writer)
        }
        guard listeners.count < listenerLimit else {
            return client.answer(with: Self.refusal(.serviceUnavailable), through: writer)
        }
        let wantsTitles = request.headers["icy-metadata"]?.trimmed == "1"
        var response = Self.response(.ok, headers: headers, body: .pieces(length: nil))
        if wantsTitles { response.headers["icy-metaint"] = "\(ICY.interval)" }
        guard request.method == "GET" else { return client.answer(with: response, through: writer) }

        client.deadline.take()?.cancel()
        client.beginListening(with: response, through: writer, wantsTitles: wantsTitles)
        if listeners.count == 1 { source.noteFirstListener(at: self) }
        if let streamHeader { client.send(streamHeader, titleBlock: ICY.unchanged) }
    }

    private static func refusal(_ status: Response.Status) -> Response {
        response(status, headers: ["Allow": "GET, HEAD"], body: .whole(Bytes()))
    }

    private static func response(_ status: Response.Status, headers: [String: Bytes], body: Response.Body) -> Response {
        var response = Response(status, headers: headers.merging(commonHeaders) { own, _ in own }, body: body)
        response.closesConnection = true
        return response
    }
}
