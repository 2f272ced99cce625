import Platform

/// Who gets in, and with which permissions.
public struct AccessRules: Sendable {
    public var passwords: [(secret: Bytes, grants: Permissions)] = []
    /// What a client may do without a password. Nil means everything if no password is set, and otherwise nothing.
    public var defaultPermissions: Permissions?
    /// Takes the place of `defaultPermissions` on a Unix socket.
    public var localPermissions: Permissions?
    /// Take the place of `defaultPermissions` for some addresses. The first that fits decides.
    public var hostPermissions: [(subnet: Subnet, grants: Permissions)] = []
    public var admitsOnlyLocalNetwork: Bool = false

    /// Private, link-local and VPN (carrier-grade NAT, unique local) ranges.
    private static let localRanges: [Subnet] = [
        "127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16", "100.64.0.0/10", "::1",
        "fc00::/7", "fe80::/10",
    ].compactMap { Subnet(parsing: $0) }

    public init() {}

    public func admits(_ peer: Peer) -> Bool {
        guard admitsOnlyLocalNetwork, case .network(let address) = peer else { return true }
        let isInLocalRange = Self.localRanges.contains { $0.contains(address) }
        let isNamedHost = hostPermissions.contains { $0.subnet.contains(address) }
        return isInLocalRange || isNamedHost || Subnet.attached.contains { $0.contains(address) }
    }

    /// What a client may do before it has given a password.
    public func initialPermissions(for peer: Peer) -> Permissions {
        let standard = defaultPermissions ?? (passwords.isEmpty ? .all : [])
        guard case .network(let address) = peer else { return localPermissions ?? standard }
        return hostPermissions.first { $0.subnet.contains(address) }?.grants ?? standard
    }

    /// What a password grants; nil if it is wrong. It is compared with every secret, so the time does not tell which.
    public func permissions(forPassword attempt: Bytes) -> Permissions? {
        passwords.filter { Self.secret($0.secret, equals: attempt) }.last?.grants
    }

    /// Compares a password with a secret, in a time that depends on the attempt's length alone.
    public static func secret(_ secret: Bytes, equals attempt: Bytes) -> Bool {
        guard !secret.isEmpty else { return attempt.isEmpty }
        var difference = secret.count ^ attempt.count
        for index in attempt.indices { difference |= Int(attempt[index] ^ secret[index % secret.count]) }
        return difference == 0
    }
}
