import Commands
import HTTP
import Model
import Platform
import Wire

/// Runs the commands of one request's body as a session, and streams their replies.
/// Each waits for the one before it, so a row of `idle` commands is a stream of events.
@Loop final class Conversation: ReplySink {
    private let exchange: Exchange
    private var sleeper: UnsafeContinuation<Void, Never>?

    init(_ exchange: Exchange) { self.exchange = exchange }

    func run(_ commands: Bytes, from peer: Peer, ticket: Bytes?, services: Services) async {
        let session = Session(peer: peer, ticket: ticket, services: services, sink: self)
        var framer = RequestFramer(listLimit: services.settings.limits.commandListBytes)
        framer.input = commands.hasSuffix("\n") ? commands : commands + "\n"
        do {
            while !session.isClosed, let request = framer.next() ?? framer.end() {
                try await session.handle(request)
                while session.isIdling {
                    try await waitForNews()
                    session.deliverNews()
                }
                try await send(session.output)
                await Loop.yield()
            }
        } catch {
            Log.debug("\(peer): \(error)")
        }
        session.end()
        exchange.finish()
    }

    func send(_ buffer: ReplyBuffer) async throws {
        guard await exchange.write(buffer.output.bytes) else { throw ClientGone() }
        buffer.output.truncate(to: 0)
    }

    func sessionHasNews() { sleeper.take()?.resume() }

    private func waitForNews() async throws {
        guard let socket = exchange.copyOfSocket() else { throw ClientGone() }
        var hasHungUp = false
        try Loop.watch(socket) { [self] readiness in
            guard readiness.hasHungUp else { return }
            hasHungUp = true
            sessionHasNews()
        }
        await withUnsafeContinuation { sleeper = $0 }
        Loop.unwatch(socket)
        if hasHungUp { throw ClientGone() }
    }
}
