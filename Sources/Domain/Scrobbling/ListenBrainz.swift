import HTTPClient
import JSON
import Model
import Platform

/// The connection to a server with ListenBrainz's protocol, on a thread of its own.
/// No outcome quotes a reply, since a server may repeat the token in it.
actor ListenBrainz {
    /// What has become of some listens.
    enum Outcome: Sendable {
        case taken
        /// The server finds fault with at least one of them, and has taken none.
        case refused
        /// The server has failed in a way that one of them may have caused.
        case choked
        /// It has nothing to do with the listens.
        case unavailable(reason: String)
    }

    private static let remainingHeader: String = "X-RateLimit-Remaining"
    private static let waitHeaders: [String] = ["X-RateLimit-Reset-In", "Retry-After"]
    private static let longestWait: TimeSpan = .seconds(3600)

    private let thread: WorkerPool = WorkerPool(name: "scrobbler")
    private let settings: ScrobblerSettings
    private var client: HTTPClient?

    nonisolated var unownedExecutor: UnownedSerialExecutor { thread.asUnownedSerialExecutor() }

    init(settings: ScrobblerSettings) { self.settings = settings }

    /// `wait` is how long the server wants to be left alone.
    func submit(_ listens: [Submission]) -> (outcome: Outcome, wait: TimeSpan) {
        let type: Bytes = listens.count > 1 ? "import" : listens.first?.time == nil ? "playing_now" : "single"
        let request: JSON = .object([("listen_type", .text(type)), ("payload", .array(listens.map(\.json)))])
        let headers: [Bytes] = [
            "Authorization: Token \(settings.token)", "Content-Type: application/json",
            "User-Agent: \(Product.name)/\(Product.version)",
        ]
        do {
            let client = try client ?? HTTPClient()
            self.client = client
            let reply = try client.post(
                request.encoded, to: settings.url.bytes + "/1/submit-listens", headers: headers,
                reading: Self.waitHeaders + [Self.remainingHeader])
            return (Self.outcome(of: reply), Self.wait(after: reply))
        } catch {
            return (.unavailable(reason: "\(error)"), .zero)
        }
    }

    private static func outcome(of reply: HTTPClient.Reply) -> Outcome {
        // A hotel's login page or another kind of server may answer in its place.
        let isWebPage = reply.body.trimmed.hasPrefix("<")
        switch reply.status {
        case 200..<300 where isWebPage, 400 where isWebPage:
            return .unavailable(reason: "what answers at its url is no scrobbler")
        case 200..<300: return .taken
        case 400, 409, 413, 422: return .refused
        case 401, 403: return .unavailable(reason: "it does not accept the token (HTTP \(reply.status))")
        case 500: return .choked
        default: return .unavailable(reason: "it answers with HTTP \(reply.status)")
        }
    }

    private static func wait(after reply: HTTPClient.Reply) -> TimeSpan {
        let isLimited = reply.status == 429 || reply.status == 503 || reply.headers[remainingHeader] == "0"
        guard isLimited, let seconds = waitHeaders.compactMap({ reply.headers[$0]?.number }).first else { return .zero }
        return .seconds(seconds.clamped(to: 0...longestWait.seconds))
    }
}
