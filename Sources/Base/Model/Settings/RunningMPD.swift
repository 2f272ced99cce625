import Platform

/// An MPD that is running on the files that this server is configured with. Such a run is a trial.
public struct RunningMPD: Sendable {
    private static let patience: TimeSpan = .milliseconds(150)

    private let endpoints: [Endpoint]
    private let password: Bytes?

    public init(endpoints: [Endpoint], access: AccessRules) {
        self.endpoints = endpoints
        password = access.passwords.first { $0.grants.contains(.read) }?.secret
    }

    /// Whether a server of MPD's protocol is listening there. It blocks.
    public var answers: Bool { ask("") != nil }

    /// What its queue holds now, which its state file tells only minutes later. Nil if it does not say. It blocks.
    public func queue() -> [URI]? {
        let quoted = password.map {
            $0.pieces(between: "\\").joined(by: "\\\\").pieces(between: "\"").joined(by: "\\\"")
        }
        let login: Bytes = quoted.map { "password \"\($0)\"\n" } ?? ""
        guard let answer = ask(login + "playlist\n"), answer.hasSuffix("\nOK\n") else { return nil }
        return answer.pieces(between: "\n").compactMap {
            $0.cut(at: ":")?.after.removing(prefix: "file: ").map(URI.init)
        }
    }

    private func ask(_ commands: Bytes) -> Bytes? {
        endpoints.lazy.compactMap { $0.ask(commands + "close\n", patience: Self.patience) }.first {
            $0.hasPrefix("OK MPD ")
        }
    }
}
