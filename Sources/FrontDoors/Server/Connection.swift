import Commands
import Model
import Platform
import Wire

/// Moves bytes between one socket and its session. While a reply waits for the client, nothing more is read.
@Loop final class Connection: ReplySink {
    private static let readSize: Int = 16 << 10
    /// A client that sends requests without waiting gives way to the others after this many.
    private static let requestsPerTurn: Int = 64

    /// Since when it has been waiting for its client; nil while it works or idles.
    private(set) var waitingSince: Double?

    private let socket: Descriptor
    private let didStartWaiting: @Loop () -> Void
    private var framer: RequestFramer
    private var (canRead, hasHungUp, isAborted): (Bool, Bool, Bool) = (true, false, false)
    private var sleeper: UnsafeContinuation<Void, Never>?

    init(socket: Descriptor, limits: Limits, didStartWaiting: @escaping @Loop () -> Void) {
        (self.socket, self.didStartWaiting) = (socket, didStartWaiting)
        framer = RequestFramer(listLimit: limits.commandListBytes)
    }

    /// Returns when the conversation is over.
    func serve(_ peer: Peer, services: Services) async {
        let session = Session(peer: peer, services: services, sink: self)
        do {
            try Loop.watch(socket) { [unowned self] readiness in
                (canRead, hasHungUp) = (canRead || readiness.canRead, hasHungUp || readiness.hasHungUp)
                wake()
            }
            session.output.output.append(literal: "OK MPD 0.24.0\n")
            try await converse(session)
        } catch {
            Log.debug("\(peer): \(error)")
        }
        Loop.unwatch(socket)
        session.end()
    }

    func abort() {
        isAborted = true
        wake()
    }

    func sessionHasNews() { wake() }

    func send(_ buffer: ReplyBuffer) async throws {
        var sent = 0
        while sent < buffer.output.count {
            guard !isAborted else { throw ClientGone() }
            let count: Int?
            do { count = try buffer.output.send(to: socket, from: sent) } catch { throw ClientGone() }
            if let count { sent += count } else { await sleep(isTimed: true) }
        }
        buffer.output.truncate(to: 0)
    }

    private func converse(_ session: Session) async throws {
        var handled = 0
        while !isAborted {
            session.deliverNews()
            if session.output.output.count > 0 {
                try await send(session.output)
                session.output.output.release()
            } else if session.isClosed {
                return
            } else if let request = framer.next() {
                try await session.handle(request)
                handled += 1
                if handled % Self.requestsPerTurn == 0 { await Loop.yield() }
            } else if canRead {
                let count = try socket.receive(into: &framer.input, limit: Self.readSize)
                if count == 0 { return }
                // A short read has drained the socket, which saves asking again.
                canRead = count == Self.readSize || (count != nil && hasHungUp)
                if count == Self.readSize { await Loop.yield() }
            } else {
                handled = 0
                await sleep(isTimed: !session.isIdling)
            }
        }
    }

    private func sleep(isTimed: Bool) async {
        if isTimed {
            waitingSince = Time.monotonic
            didStartWaiting()
        }
        await withUnsafeContinuation { sleeper = $0 }
        waitingSince = nil
    }

    private func wake() { sleeper.take()?.resume() }
}
