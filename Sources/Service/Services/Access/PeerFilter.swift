import Model
import Platform

/// Turns away, at every door, those whom the access rules do not admit.
@Loop public final class PeerFilter {
    /// How many refused addresses are logged, each once.
    private static let logLimit: Int = 100

    private let rules: AccessRules
    private var logged: Set<String> = []

    init(rules: AccessRules) { self.rules = rules }

    /// Nil for a peer that may come in.
    public func refusal(of peer: Peer) -> Failure? {
        if rules.admits(peer) { return nil }
        if logged.count < Self.logLimit, !logged.contains(peer.description) {
            logged.insert(peer.description)
            Log.warning(
                "refused \(peer), which is not on the local network. To let it in, start with "
                    + "--set 'host_permissions=\(peer) read,add,control', or set a password")
        }
        return Failure(.permission, "This server serves only its local network")
    }
}
