import Model
import Platform
import Services

/// Accepts MPD clients on TCP and Unix sockets.
@Loop public final class MPDServer {
    private let backend: Backend
    private let connectionLimit: Int
    private var connections: [ObjectIdentifier: Connection] = [:]
    private var timeoutCheck: Loop.Timer?

    public init(listeners: [Listener], backend: Backend, connectionLimit: Int) throws {
        self.backend = backend
        self.connectionLimit = connectionLimit
        for listener in listeners {
            try listener.serve { socket, address in self.admit(socket, from: address.map(Peer.network) ?? .unixSocket) }
        }
    }

    private func admit(_ socket: Descriptor, from peer: Peer) {
        if let refusal = backend.peerFilter.refusal(of: peer) { return refuse(socket, refusal) }
        guard connections.count < connectionLimit else {
            Log.warnOnce("refusing clients: max_connections (\(connectionLimit)) has been reached")
            return refuse(socket, Failure(.system, "Too many connections"))
        }
        let connection = Connection(socket: socket, limits: backend.settings.limits) { self.scheduleTimeoutCheck() }
        let key = ObjectIdentifier(connection)
        connections[key] = connection
        connection.serve(peer, backend: backend) { self.connections[key] = nil }
    }

    private func refuse(_ socket: Descriptor, _ failure: Failure) {
        let reply = ReplyBuffer()
        reply.acknowledge(failure, index: 0, command: "")
        _ = try? reply.output.send(to: socket, from: 0)
    }

    /// One timer serves all connections, and none runs while all of them idle.
    private func scheduleTimeoutCheck(forWaitSince start: Instant? = nil) {
        guard timeoutCheck == nil else { return }
        let waited = start.map { .now - $0 } ?? .zero
        timeoutCheck = Loop.after(backend.settings.limits.connectionTimeout - waited) { [self] in
            timeoutCheck = nil
            abortSilentConnections()
        }
    }

    private func abortSilentConnections() {
        let now: Instant = .now
        var oldestWait: Instant?
        for connection in connections.values {
            guard let start = connection.waitingSince else { continue }
            if now - start >= backend.settings.limits.connectionTimeout {
                connection.abort()
            } else {
                oldestWait = min(start, oldestWait ?? start)
            }
        }
        if let oldestWait { scheduleTimeoutCheck(forWaitSince: oldestWait) }
    }
}
