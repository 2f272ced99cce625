import Commands
import Model
import Platform

/// Accepts MPD clients on TCP and Unix sockets.
@Loop public final class Server {
    private let services: Services
    private let connectionLimit: Int
    private var connections: [ObjectIdentifier: Connection] = [:]
    private var timeoutCheck: Loop.Timer?

    public init(listeners: [Listener], services: Services, connectionLimit: Int) throws {
        (self.services, self.connectionLimit) = (services, connectionLimit)
        for listener in listeners {
            try listener.serve { socket, address in self.admit(socket, from: address.map(Peer.network) ?? .unixSocket) }
        }
    }

    private func admit(_ socket: Descriptor, from peer: Peer) {
        if let refusal = services.reception.refusal(of: peer) { return refuse(socket, refusal) }
        guard connections.count < connectionLimit else {
            Log.warnOnce("refusing clients: max_connections (\(connectionLimit)) has been reached")
            return refuse(socket, Failure(.system, "Too many connections"))
        }
        let connection = Connection(socket: socket, limits: services.settings.limits) { self.scheduleTimeoutCheck() }
        connections[ObjectIdentifier(connection)] = connection
        Loop.spawn { [self] in
            await connection.serve(peer, services: services)
            connections[ObjectIdentifier(connection)] = nil
        }
    }

    private func refuse(_ socket: Descriptor, _ failure: Failure) {
        _ = try? socket.offer(Array("ACK [\(failure.kind.rawValue)@0] {} \(failure)\n".utf8)[...])
    }

    /// One timer serves all connections, and none runs while all of them idle.
    private func scheduleTimeoutCheck(since start: Double? = nil) {
        guard timeoutCheck == nil else { return }
        let timeout = Double(services.settings.limits.connectionTimeoutSeconds)
        timeoutCheck = Loop.after(timeout - (start.map { Time.monotonic - $0 } ?? 0)) { [self] in
            timeoutCheck = nil
            let cutoff = Time.monotonic - timeout
            for connection in connections.values where connection.waitingSince ?? .infinity <= cutoff {
                connection.abort()
            }
            if let oldest = connections.values.compactMap(\.waitingSince).filter({ $0 > cutoff }).min() {
                scheduleTimeoutCheck(since: oldest)
            }
        }
    }
}
