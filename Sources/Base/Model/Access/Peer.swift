import Platform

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
