import CLinux
import Glibc

public enum Endpoint: Hashable, Sendable, CustomStringConvertible {
    case tcp(IPAddress, port: UInt16)
    /// A leading `@` names an abstract socket.
    case unix(FilePath)

    public var description: String {
        switch self {
        case .tcp(let address, let port): address.isIPv4 ? "\(address):\(port)" : "[\(address)]:\(port)"
        case .unix(let path): path.description
        }
    }

    public var port: UInt16? {
        if case .tcp(_, let port) = self { port } else { nil }
    }

    private var family: Int32 {
        guard case .tcp(let address, _) = self else { return AF_UNIX }
        return address.isIPv4 ? AF_INET : AF_INET6
    }

    /// The bytes of the matching `sockaddr`.
    fileprivate var socketAddress: Bytes {
        var bytes = Bytes(packing: [sa_family_t(family)])
        switch self {
        case .tcp(let address, let port):
            bytes += Bytes(packing: [port.bigEndian])
            let zero = Bytes(packing: [0 as UInt32])
            bytes += address.isIPv4 ? address.bytes.part(from: 12) + zero + zero : zero + address.bytes + zero
        case .unix(let path):
            bytes += path.bytes.removing(prefix: "@").map { Bytes([0]) + $0 } ?? path.bytes + Bytes([0])
        }
        return bytes
    }

    fileprivate func makeSocket(_ type: __socket_type) throws(SystemError) -> Descriptor {
        let type = Int32(type.rawValue | SOCK_CLOEXEC.rawValue | SOCK_NONBLOCK.rawValue)
        return Descriptor(owning: try SystemError.check("listen on \(self)") { socket(family, type, 0) })
    }

    fileprivate func call(_ function: (UnsafePointer<sockaddr>?, socklen_t) -> Int32) -> Int32 {
        socketAddress.array.withUnsafeBytes { bytes in
            function(bytes.baseAddress?.assumingMemoryBound(to: sockaddr.self), socklen_t(bytes.count))
        }
    }
}

/// A listening stream socket.
public struct Listener: Sendable {
    public let socket: Descriptor
    public let endpoint: Endpoint

    public init(binding endpoint: Endpoint) throws(SystemError) {
        let socket = try endpoint.makeSocket(SOCK_STREAM)
        switch endpoint {
        case .tcp(let address, _):
            socket.enable(SO_REUSEADDR, level: SOL_SOCKET)
            if !address.isIPv4 { socket.enable(IPV6_V6ONLY, level: Int32(IPPROTO_IPV6)) }
        case .unix(let path):
            // A socket file that nobody answers on was left by a crash.
            let probe = try endpoint.makeSocket(SOCK_STREAM)
            if Files.kind(path) == .socket, endpoint.call({ connect(probe.number, $0, $1) }) != 0, errno == ECONNREFUSED
            {
                try Files.remove(path)
            }
        }
        try SystemError.check("listen on \(endpoint)") { endpoint.call { bind(socket.number, $0, $1) } }
        try SystemError.check("listen on \(endpoint)") { listen(socket.number, SOMAXCONN) }
        // As with MPD, the folder's permissions decide who may connect.
        if case .unix(let path) = endpoint, path.isAbsolute { _ = path.withCString { chmod($0, 0o666) } }
        self.init(socket: socket)
    }

    /// Takes over a socket that is already listening.
    public init(socket: Descriptor) {
        self.socket = socket
        socket.setNonBlocking()
        _ = fcntl(socket.number, F_SETFD, FD_CLOEXEC)
        var storage = sockaddr_storage()
        var size = socklen_t(MemoryLayout<sockaddr_storage>.size)
        endpoint = withUnsafeMutableBytes(of: &storage) { raw in
            getsockname(socket.number, raw.baseAddress?.assumingMemoryBound(to: sockaddr.self), &size)
            let bytes = Bytes(Array(raw.prefix(Int(size))))
            if let address = raw.baseAddress.flatMap({ IPAddress(socketAddress: $0) }) {
                return .tcp(address, port: UInt16(bytes.bigEndian(at: 2, width: 2)))
            }
            let isAbstract = bytes.byte(at: 2) == 0
            return .unix(FilePath(isAbstract ? "@" + bytes.part(from: 3) : bytes.part(from: 2).droppingLast(1)))
        }
    }

    public var servesBothFamilies: Bool {
        guard case .tcp(.anyIPv6, _) = endpoint else { return false }
        var (isOnlyIPv6, size): (Int32, socklen_t) = (1, socklen_t(MemoryLayout<Int32>.size))
        getsockopt(socket.number, Int32(IPPROTO_IPV6), IPV6_V6ONLY, &isOnlyIPv6, &size)
        return isOnlyIPv6 == 0
    }

    /// Nil when nobody is waiting. A peer on a Unix socket has no address.
    public func accept() throws(SystemError) -> (socket: Descriptor, peer: IPAddress?)? {
        var storage = sockaddr_storage()
        guard let number = try SystemError.unlessBlocked("accept a client", { linux_accept(socket.number, &storage) })
        else { return nil }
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
                retry = Loop.after(.milliseconds(250), acceptAll)
            }
        }
        try Loop.watch(socket) { _ in acceptAll() }
    }
}

extension Descriptor {
    fileprivate func enable(_ option: Int32, level: Int32) {
        var on: Int32 = 1
        setsockopt(number, level, option, &on, socklen_t(MemoryLayout<Int32>.size))
    }
}
