import Model
import Platform
import Services

/// Moves bytes between one socket and its session. While a reply waits for the client, nothing more is read.
@Loop final class Connection: ReplySink {
    private static let readSize: Int = 16 << 10
    /// How many requests a client may send without waiting before it gives way to the others.
    private static let requestsPerTurn: Int = 64

    /// Since when it has been waiting for its client; nil while it works or idles.
    private(set) var waitingSince: Instant?

    private let socket: Descriptor
    private let didStartWaiting: @Loop () -> Void
    private var framer: RequestFramer
    private var task: Task<Void, Never>?
    private var sleeper: UnsafeContinuation<Void, Never>?
    /// Whether the socket may have something to read.
    private var canRead: Bool = true
    private var hasHungUp: Bool = false
    private var isAborted: Bool = false

    init(socket: Descriptor, limits: Limits, didStartWaiting: @escaping @Loop () -> Void) {
        self.socket = socket
        self.didStartWaiting = didStartWaiting
        framer = RequestFramer(listLimit: limits.commandListBytes)
    }

    /// `didEnd` is called when the conversation is over.
    func serve(_ peer: Peer, backend: Backend, didEnd: @escaping @Loop () -> Void) {
        task = Loop.spawn { [self] in
            let session = MPDSession(peer: peer, backend: backend, sink: self)
            do {
                try Loop.watch(socket) { [unowned self] in note($0, for: session) }
                session.unsent.output.append(literal: "OK MPD 0.24.0\n")
                try await converse(session)
            } catch {
                Log.debug("\(peer): \(error)")
            }
            Loop.unwatch(socket)
            session.end()
            didEnd()
        }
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

    private func note(_ readiness: Loop.Readiness, for session: MPDSession) {
        if readiness.canRead { canRead = true }
        if readiness.hasHungUp { hasHungUp = true }
        // A client that has only stopped sending still gets its reply.
        if readiness.isBroken { session.noteClientHasLeft(servedBy: task) }
        wake()
    }

    private func converse(_ session: MPDSession) async throws {
        var requestsInARow = 0
        while !isAborted && !Task.isCancelled {
            session.deliverNews()
            if session.unsent.output.count > 0 {
                try await send(session.unsent)
                session.unsent.output.release()
            } else if session.isClosed {
                return
            } else if let request = framer.next() {
                try await session.handle(request)
                requestsInARow += 1
                if requestsInARow % Self.requestsPerTurn == 0 { await Loop.yield() }
            } else if canRead {
                let count = try socket.receive(into: &framer.input, limit: Self.readSize)
                if count == 0 { return }
                let mayHaveMore = count == Self.readSize
                let isEndStillToBeRead = count != nil && hasHungUp
                // A short read has drained the socket, which saves asking again.
                canRead = mayHaveMore || isEndStillToBeRead
                if mayHaveMore { await Loop.yield() }
            } else {
                requestsInARow = 0
                await sleep(isTimed: !session.isIdling)
            }
        }
    }

    /// Waits for the socket or for news. A timed wait counts towards `connection_timeout`.
    private func sleep(isTimed: Bool) async {
        if isTimed {
            waitingSince = .now
            didStartWaiting()
        }
        await withUnsafeContinuation { sleeper = $0 }
        waitingSince = nil
    }

    private func wake() { sleeper.take()?.resume() }
}
