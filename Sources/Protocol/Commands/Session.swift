import Library
import Model
import Platform
import Playback
import Wire

/// Where a session's replies go.
@Loop public protocol ReplySink: AnyObject {
    /// Empties the buffer, waiting for as long as the client does not read. Throws if the client is gone.
    func send(_ buffer: ReplyBuffer) async throws
    /// Called when an idling session has news.
    func sessionHasNews()
}

/// One client's conversation, whichever door it came through.
@Loop public final class Session {
    public let peer: Peer
    /// Set when the conversation is over.
    public internal(set) var isClosed: Bool = false

    let services: Services
    let reply: Reply
    var permissions: Permissions
    var hasGivenPassword: Bool = false
    var player: Player
    var shownTags: TagSet
    var hidesPlaylistsInRoot: Bool = false
    var binaryLimit: Int = 8192
    /// Clients fetch a picture in hundreds of pieces.
    var lastPicture: (key: Bytes, picture: Picture)?
    var channels: Set<Bytes> = []
    var messages: [(channel: Bytes, text: Bytes)] = []
    /// Nil unless the client is idling.
    var awaited: Subsystems?
    private var news: Subsystems = []

    /// A ticket stands for a password that was given earlier.
    public init(peer: Peer, ticket: Bytes? = nil, services: Services, sink: any ReplySink) {
        (self.peer, self.services, reply) = (peer, services, Reply(sink: sink))
        permissions = services.gate.permissions(of: peer, ticket: ticket)
        hasGivenPassword = services.gate.knows(ticket)
        (player, shownTags) = (services.partitions.defaultPlayer, services.settings.tags)
        services.sessions[ObjectIdentifier(self)] = self
        services.events.listen(as: self) { [unowned self] changes, partition in
            if partition == nil || partition == player.name { hear(changes) }
        }
    }

    public var isIdling: Bool { awaited != nil }
    public var output: ReplyBuffer { reply.buffer }
    var lines: ReplyBuffer { reply.buffer }

    /// Must be called when the client has gone.
    public func end() {
        isClosed = true
        services.events.stopListening(as: self)
        services.sessions[ObjectIdentifier(self)] = nil
        if !channels.isEmpty { services.events.announce(.subscription, in: player.name) }
    }

    /// Leaves the end of the reply in `output`. Throws if the client is gone.
    public func handle(_ request: RequestFramer.Request) async throws {
        switch request {
        case .noidle:
            if isIdling { finishIdling() }
        case _ where isIdling:
            isClosed = true
        case .violation(let failure):
            lines.acknowledge(failure, index: 0, command: "")
            isClosed = true
        case .command(let line):
            try await CommandRun(session: self, lines: [line], style: .single).execute()
            deliverNews()
        case .list(let lines, let acknowledgesEach):
            try await CommandRun(session: self, lines: lines, style: acknowledgesEach ? .listWithOKs : .list).execute()
        }
    }

    /// Ends `idle` if what it waits for has happened.
    public func deliverNews() {
        if awaited?.isDisjoint(with: news) == false { finishIdling() }
    }

    func hear(_ changes: Subsystems) {
        news.formUnion(changes)
        if awaited?.isDisjoint(with: changes) == false { reply.sink.sessionHasNews() }
    }

    func location(_ uri: Bytes) throws -> Location {
        try Location(uri, sources: services.sources, mayNameFiles: peer.isUnixSocket)
    }

    private func finishIdling() {
        let reported = news.intersection(awaited.take() ?? [])
        news.subtract(reported)
        for name in reported.names { lines.line("changed", name) }
        lines.output.append(literal: "OK\n")
    }
}
