import Model
import Platform

/// Turns away, at every door, those whom the access rules do not admit.
@Loop public final class Reception {
    private static let strangersToLog: Int = 100

    private let rules: AccessRules
    private var strangers: Set<String> = []

    init(rules: AccessRules) { self.rules = rules }

    public func refusal(of peer: Peer) -> Failure? {
        guard !rules.admits(peer) else { return nil }
        if strangers.count < Self.strangersToLog, strangers.insert(peer.description).inserted {
            Log.warning(
                "refused \(peer), which is not on the local network. To let it in, start with "
                    + "--set 'host_permissions=\(peer) read,add,control', or set a password")
        }
        return Failure(.permission, "This server serves only its local network")
    }
}
