import Platform

/// An MPD that is running on the files that this server is configured with. Such a run is a trial.
///
/// Its state file lags by minutes, so it is asked itself. Each question blocks, and gives nil if MPD does not say.
public struct RunningMPD: Sendable {
    private static let patience: TimeSpan = .milliseconds(150)

    private let endpoints: [Endpoint]
    private let password: Bytes?

    public init(endpoints: [Endpoint], access: AccessRules) {
        self.endpoints = endpoints
        password = access.passwords.first { $0.grants.contains(.read) }?.secret
    }

    public func queue() -> [URI]? {
        ask("playlist")?.compactMap { $0.after.removing(prefix: "file: ").map(URI.init) }
    }

    public func status() -> [Bytes: Bytes]? {
        ask("status").map { lines in Dictionary(lines.map { ($0.before, $0.after.trimmed) }) { $1 } }
    }

    /// The lines of the reply, each cut at its first colon.
    private func ask(_ command: Bytes) -> [(before: Bytes, after: Bytes)]? {
        let escaped = password?.pieces(between: "\\").joined(by: "\\\\").pieces(between: "\"").joined(by: "\\\"")
        let login: Bytes = escaped.map { "password \"\($0)\"\n" } ?? ""
        for endpoint in endpoints {
            guard let answer = endpoint.ask("\(login)\(command)\nclose\n", patience: Self.patience) else { continue }
            return answer.hasSuffix("\nOK\n") ? answer.pieces(between: "\n").compactMap { $0.cut(at: ":") } : nil
        }
        return nil
    }
}
