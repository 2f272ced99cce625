import Platform

public struct Permissions: OptionSet, Sendable {
    public let rawValue: UInt8

    public init(rawValue: UInt8) { self.rawValue = rawValue }

    public static let read: Permissions = Permissions(rawValue: 1)
    public static let add: Permissions = Permissions(rawValue: 2)
    public static let player: Permissions = Permissions(rawValue: 4)
    public static let control: Permissions = Permissions(rawValue: 8)
    public static let admin: Permissions = Permissions(rawValue: 16)
    public static let all: Permissions = [.read, .add, .player, .control, .admin]

    /// From a list such as `read,add`. As in MPD, `control` includes `player`.
    public init(parsing list: Bytes) throws(Failure) {
        let known: [Bytes: Permissions] = [
            "read": .read, "add": .add, "player": .player, "control": [.control, .player], "admin": .admin,
        ]
        self = []
        for name in list.pieces(between: ",").map(\.trimmed) where !name.isEmpty {
            guard let permission = known[name] else {
                throw Failure(.argument, "unknown permission \"\(name)\"; use read, add, player, control or admin")
            }
            insert(permission)
        }
    }
}

/// Who is at the other end of a connection.
public enum Peer: Sendable, CustomStringConvertible {
    case unixSocket
    case network(IPAddress)

    public var isUnixSocket: Bool {
        if case .unixSocket = self { true } else { false }
    }

    public var isThisMachine: Bool {
        guard case .network(let address) = self else { return true }
        return address.isLoopback || Subnet.attached.contains { $0.address == address }
    }

    public var description: String {
        if case .network(let address) = self { address.description } else { "the Unix socket" }
    }
}

/// Who gets in, and with which permissions.
public struct AccessRules: Sendable {
    public var passwords: [(secret: Bytes, grants: Permissions)] = []
    public var defaultPermissions: Permissions?
    public var localPermissions: Permissions?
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
        return Self.localRanges.contains { $0.contains(address) }
            || hostPermissions.contains { $0.subnet.contains(address) }
            || Subnet.attached.contains { $0.contains(address) }
    }

    public func initialPermissions(for peer: Peer) -> Permissions {
        let standard = defaultPermissions ?? (passwords.isEmpty ? .all : [])
        guard case .network(let address) = peer else { return localPermissions ?? standard }
        return hostPermissions.first { $0.subnet.contains(address) }?.grants ?? standard
    }

    public func permissions(forPassword attempt: Bytes) -> Permissions? {
        passwords.filter { Self.secret($0.secret, equals: attempt) }.last?.grants
    }

    /// Takes a time that depends on the attempt's length alone.
    public static func secret(_ secret: Bytes, equals attempt: Bytes) -> Bool {
        guard !secret.isEmpty else { return attempt.isEmpty }
        let difference = attempt.indices.reduce(secret.count ^ attempt.count) {
            $0 | Int(attempt[$1] ^ secret[$1 % secret.count])
        }
        return difference == 0
    }
}
