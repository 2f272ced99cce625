import Artwork
import Model
import Platform
import Services

/// Thrown by a sink whose client is gone.
public struct ClientGone: Error {
    public init() {}
}

/// Where a session's replies go.
@Loop public protocol ReplySink: AnyObject {
    /// Empties the buffer, waiting for as long as the client does not read. Throws if the client is gone.
    func send(_ buffer: ReplyBuffer) async throws
    /// Called when an idling session has news.
    func sessionHasNews()
}

/// One client's conversation in the MPD protocol, over a socket or inside an HTTP request.
@Loop public final class MPDSession {
    /// Whether the conversation is over.
    public internal(set) var isClosed: Bool = false

    let caller: Caller
    let settings: ServerSettings
    let reply: Reply

    var shownTags: TagSet
    var hidesPlaylistsInRoot: Bool = false
    /// Whether `search` ignores accents, whatever `search_style` says.
    var stripsDiacritics: Bool = false
    /// The largest piece of a picture that one reply holds.
    var binaryLimit: Int = 8192
    /// Where the picture is that the client is fetching, since it asks for it in hundreds of pieces.
    var lastCover: (command: Bytes, uri: URI, cover: Cover)?
    /// Whether the rest of the request under way changes nothing, so that it may be abandoned if the client leaves.
    var isOnlyReading: Bool = false { didSet { cancelIfPointless() } }

    /// The task that serves the client, once the client has left.
    private var desertedTask: Task<Void, Never>?
    /// What the client is idling for; nil unless it is idling.
    private var awaited: ChangeKinds?
    /// What has changed and has not been reported to it.
    private var news: ChangeKinds = []

    /// A ticket stands for a password that was given earlier.
    public init(peer: Peer, ticket: Bytes? = nil, backend: Backend, sink: any ReplySink) {
        caller = Caller(peer: peer, ticket: ticket, backend: backend)
        settings = backend.settings
        reply = Reply(sink: sink)
        shownTags = backend.settings.library.tags.subtracting(.later)
        caller.join { [unowned self] event in
            if case .changed(let changes) = event { hear(changes) }
        }
    }

    public var isIdling: Bool { awaited != nil }

    /// What has been written and not yet sent.
    public var unsent: ReplyBuffer { reply.buffer }

    /// Must be called when the client has gone.
    public func end() {
        isClosed = true
        caller.leave()
    }

    /// Leaves the end of the reply in `unsent`. Throws if the client is gone.
    public func handle(_ request: RequestFramer.Request) async throws {
        defer { isOnlyReading = false }
        switch request {
        case .noidle:
            if isIdling { finishIdling() }
        case _ where isIdling:
            isClosed = true
        case .violation(let failure):
            reply.buffer.acknowledge(failure, index: 0, command: "")
            isClosed = true
        case .command(let line):
            try await CommandExecutor(session: self, lines: [line], style: .single).execute()
            deliverNews()
        case .list(let lines, let acknowledgesEach):
            try await CommandExecutor(session: self, lines: lines, style: acknowledgesEach ? .listWithOKs : .list)
                .execute()
        }
    }

    /// Has the task that serves this session cancelled as soon as it only reads. A change is made even if nobody listens.
    public func noteClientHasLeft(servedBy task: Task<Void, Never>?) {
        desertedTask = task
        cancelIfPointless()
    }

    private func cancelIfPointless() {
        if isOnlyReading { desertedTask?.cancel() }
    }

    // MARK: Idling

    func idle(awaiting changes: ChangeKinds) { awaited = changes }

    /// Ends `idle` if what it waits for has happened.
    public func deliverNews() {
        if isAwaited(news) { finishIdling() }
    }

    private func isAwaited(_ changes: ChangeKinds) -> Bool { awaited.map { !$0.isDisjoint(with: changes) } ?? false }

    private func hear(_ changes: ChangeKinds) {
        news.formUnion(changes)
        if isAwaited(changes) { reply.sink.sessionHasNews() }
    }

    private func finishIdling() {
        let reported = news.intersection(awaited ?? [])
        awaited = nil
        news.subtract(reported)
        for name in reported.subsystemNames { reply.buffer.line("changed", name) }
        reply.buffer.output.append(literal: "OK\n")
    }
}
