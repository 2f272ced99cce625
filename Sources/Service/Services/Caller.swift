import Model
import Platform
import Playback
import Sources

/// Someone who makes requests, through whichever door: who they are, what they may do, and which partition they are in.
@Loop public final class Caller {
    public let peer: Peer
    public private(set) var permissions: Permissions
    /// The name of its key, if it is an app that has logged in with one.
    public private(set) var keyName: Bytes?

    let backend: Backend
    /// The player of the partition that it is in.
    var player: Player
    var mailbox: Mailbox = Mailbox()
    private var hasGivenPassword: Bool

    /// A ticket stands for a password that was given earlier.
    public init(peer: Peer, ticket: Bytes? = nil, backend: Backend) {
        self.peer = peer
        self.backend = backend
        permissions = backend.authenticator.permissions(of: peer, ticket: ticket)
        hasGivenPassword = backend.authenticator.knows(ticket)
        player = backend.partitions.defaultPlayer
    }

    /// Nil unless the login fits a key. The app's address counts for nothing, and it is never the owner.
    public convenience init?(app peer: Peer, login: AppLogin, backend: Backend) {
        guard let key = backend.keyRing.key(for: login) else { return nil }
        self.init(peer: peer, backend: backend)
        permissions = .all
        keyName = key.name
    }

    // MARK: Permissions

    /// The service, if this caller may use it. `action` names the request in the refusal.
    public func use<Wanted: Service>(_: Wanted.Type, for action: Bytes) throws(Failure) -> Wanted {
        try require(Wanted.permission, for: action)
        if Wanted.isForOwnerOnly && !isOwner {
            let proof =
                backend.authenticator.setupCode == nil
                ? "a password" : "the setup code in the server's log as the password"
            throw Failure(.permission, "\"\(action)\" from another machine needs \(proof)")
        }
        return Wanted(Grant(caller: self))
    }

    public func has(_ permission: Permissions) -> Bool { permissions.isSuperset(of: permission) }

    public func require(_ permission: Permissions, for action: Bytes) throws(Failure) {
        guard has(permission) else { throw Failure(.permission, "you don't have permission for \"\(action)\"") }
    }

    public func authenticate(password: Bytes) async throws {
        permissions = try await backend.authenticator.check(password, from: peer, holding: permissions)
        hasGivenPassword = true
    }

    /// Whether it may change the sources and see their paths.
    /// A guest on the network may have `admin`, which stickers and outputs need, but must not browse the owner's disks.
    var isOwner: Bool { has(.admin) && keyName == nil && (hasGivenPassword || peer.isThisMachine) }

    /// Whether it may name, and learn the names of, files outside the sources. As in MPD, that takes the Unix socket.
    var mayNameFiles: Bool { peer.isUnixSocket }

    func location(of uri: URI) throws(Failure) -> Location {
        try Location(uri, sources: backend.sources, mayNameFiles: mayNameFiles)
    }

    // MARK: Changes

    /// Makes one change of all that `body` does to players and outputs, and returns once that has been saved.
    /// A door calls this before it acknowledges a request, so that no crash loses what it has acknowledged.
    public func commit<Result>(_ body: () throws -> Result) async rethrows -> Result {
        let result = try await backend.partitions.commit(body)
        await backend.autoplayer.waitIfEmpty(player)
        return result
    }

    @discardableResult
    func changePlayer<Result>(_ edit: (inout PlayerState) throws -> Result) rethrows -> Result {
        try backend.partitions.change(player, edit)
    }

    // MARK: Events

    /// From now until `leave`, the caller counts as present in its partition and hears what concerns it.
    public func join(onEvent: @escaping @Loop (EventBus.Event) -> Void) { backend.events.add(self, onEvent: onEvent) }

    public func leave() {
        backend.events.remove(self)
        if !mailbox.channels.isEmpty { backend.events.announce(.subscriptions, in: player.name) }
    }
}
