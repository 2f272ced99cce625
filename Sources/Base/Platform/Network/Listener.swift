import CLinux
import Glibc

/// A listening stream socket.
public struct Listener: Sendable {
    /// How long to wait before accepting again, after an error such as a lack of descriptors.
    private static let retryDelay: TimeSpan = .milliseconds(250)

    public let socket: Descriptor
    public let endpoint: Endpoint

    public init(binding endpoint: Endpoint) throws(SystemError) {
        let socket = try Self.makeSocket(for: endpoint)
        switch endpoint {
        case .tcp(let address, _):
            socket.enable(SO_REUSEADDR, level: SOL_SOCKET)
            if !address.isIPv4 { socket.enable(IPV6_V6ONLY, level: Int32(IPPROTO_IPV6)) }
        case .unix(let path):
            if try Self.isLeftByCrash(path) { try Files.remove(path) }
        }
        let action = "listen on \(endpoint)"
        try SystemError.check(action) { endpoint.withSocketAddress { bind(socket.number, $0, $1) } }
        try SystemError.check(action) { listen(socket.number, SOMAXCONN) }
        // As with MPD, the folder's permissions decide who may connect.
        if case .unix(let path) = endpoint, path.isAbsolute { _ = path.withCString { chmod($0, Files.openToAll) } }
        self.init(socket: socket)
    }

    /// Takes over a socket that is already listening.
    public init(socket: Descriptor) {
        self.socket = socket
        socket.setNonBlocking()
        _ = fcntl(socket.number, F_SETFD, FD_CLOEXEC)
        endpoint = Endpoint(of: socket)
    }

    private static func makeSocket(for endpoint: Endpoint) throws(SystemError) -> Descriptor {
        let type = Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue | SOCK_NONBLOCK.rawValue)
        let number = try SystemError.check("listen on \(endpoint)") { Glibc.socket(endpoint.family, type, 0) }
        return Descriptor(owning: number)
    }

    /// Whether the path is a socket file that nobody answers on.
    private static func isLeftByCrash(_ path: FilePath) throws(SystemError) -> Bool {
        guard Files.kind(path) == .socket else { return false }
        let endpoint = Endpoint.unix(path)
        let probe = try makeSocket(for: endpoint)
        let status = endpoint.withSocketAddress { connect(probe.number, $0, $1) }
        return status != 0 && errno == ECONNREFUSED
    }

    /// Whether this is an IPv6 wildcard that takes IPv4 clients too.
    public var servesBothFamilies: Bool {
        guard case .tcp(.anyIPv6, _) = endpoint else { return false }
        var isOnlyIPv6: Int32 = 1
        var size = socklen_t(MemoryLayout<Int32>.size)
        getsockopt(socket.number, Int32(IPPROTO_IPV6), IPV6_V6ONLY, &isOnlyIPv6, &size)
        return isOnlyIPv6 == 0
    }

    /// Takes the next client. Nil when nobody is waiting. A peer on a Unix socket has no address.
    public func accept() throws(SystemError) -> (socket: Descriptor, peer: IPAddress?)? {
        var storage = sockaddr_storage()
        let number = try SystemError.unlessBlocked("accept a client") { linux_accept(socket.number, &storage) }
        guard let number else { return nil }
        let client = Descriptor(owning: number)
        let peer = withUnsafePointer(to: storage) { IPAddress(socketAddress: $0) }
        if peer != nil {
            client.enable(TCP_NODELAY, level: Int32(IPPROTO_TCP))
            // Frees the place of a phone that left the network while it was idling.
            client.enable(SO_KEEPALIVE, level: SOL_SOCKET)
        }
        return (client, peer)
    }

    /// Calls `handler` for every new client. While descriptors are exhausted, clients wait in the backlog.
    @Loop public func serve(_ handler: @escaping @Loop (Descriptor, IPAddress?) -> Void) throws(SystemError) {
        var retry: Loop.Timer?
        @Loop func acceptAll() {
            retry?.cancel()
            do {
                while let (client, peer) = try accept() { handler(client, peer) }
            } catch {
                Log.warnOnce("\(error)")
                retry = Loop.after(Self.retryDelay, acceptAll)
            }
        }
        try Loop.watch(socket) { _ in acceptAll() }
    }
}

extension Descriptor {
    /// Turns a socket option on.
    fileprivate func enable(_ option: Int32, level: Int32) {
        var on: Int32 = 1
        setsockopt(number, level, option, &on, socklen_t(MemoryLayout<Int32>.size))
    }
}
