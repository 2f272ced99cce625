import HTTP
import MPD
import Model
import Platform
import Services

/// Runs the commands of one request's body as a session, and streams their replies.
/// Each waits for the one before it, so a row of `idle` commands is a stream of events.
@Loop final class HTTPSession: ReplySink {
    private let writer: ResponseWriter
    /// Resumes `waitForNews`.
    private var newsWaiter: UnsafeContinuation<Void, Never>?
    private var hasClientLeft: Bool = false

    init(_ writer: ResponseWriter) { self.writer = writer }

    func run(_ commands: Bytes, from peer: Peer, ticket: Bytes?, backend: Backend) async {
        let session = MPDSession(peer: peer, ticket: ticket, backend: backend, sink: self)
        await writer.watchingClient { [self] in
            await converse(session, commands, from: peer, listLimit: backend.settings.limits.commandListBytes)
        } didLeave: { [self] task in
            hasClientLeft = true
            session.noteClientHasLeft(servedBy: task)
            sessionHasNews()
        }
    }

    private func converse(_ session: MPDSession, _ commands: Bytes, from peer: Peer, listLimit: Int) async {
        var framer = RequestFramer(listLimit: listLimit)
        framer.input = commands.hasSuffix("\n") ? commands : commands + "\n"
        do {
            while !session.isClosed, let request = framer.next() ?? framer.end() {
                try await session.handle(request)
                while session.isIdling {
                    try await waitForNews()
                    session.deliverNews()
                }
                try await send(session.unsent)
                await Loop.yield()
            }
        } catch {
            Log.debug("\(peer): \(error)")
        }
        session.end()
        writer.finish()
    }

    func send(_ buffer: ReplyBuffer) async throws {
        guard await writer.write(buffer.output.bytes) else { throw ClientGone() }
        buffer.output.truncate(to: 0)
    }

    func sessionHasNews() { newsWaiter.take()?.resume() }

    /// Waits until the session has news, and throws if the client leaves first.
    private func waitForNews() async throws {
        if !hasClientLeft { await withUnsafeContinuation { newsWaiter = $0 } }
        if hasClientLeft { throw ClientGone() }
    }
}
