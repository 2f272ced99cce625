import Glibc

/// An address that a server can listen on.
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

    var family: Int32 {
        if case .tcp(let address, _) = self { address.family } else { AF_UNIX }
    }
}

/// The conversions to and from the kernel's `sockaddr`.
extension Endpoint {
    /// Every kind of `sockaddr` starts with its family. The port or the path comes next.
    private static let familySize: Int = MemoryLayout<sa_family_t>.size
    /// What a Unix socket's path starts with, in place of our `@`, if the socket is abstract.
    private static let abstractMark: Bytes = Bytes([0])

    /// The address that a socket is bound to.
    init(of socket: Descriptor) {
        var storage = sockaddr_storage()
        var size = socklen_t(MemoryLayout<sockaddr_storage>.size)
        withUnsafeMutableBytes(of: &storage) { raw in
            _ = getsockname(socket.number, raw.baseAddress?.assumingMemoryBound(to: sockaddr.self), &size)
        }
        let rest = Bytes(packing: [storage]).first(Int(size)).part(from: Self.familySize)
        if let address = withUnsafePointer(to: storage, { IPAddress(socketAddress: $0) }) {
            self = .tcp(address, port: UInt16(rest.bigEndian(at: 0, width: MemoryLayout<in_port_t>.size)))
        } else if rest.isEmpty || rest.hasPrefix(Self.abstractMark) {
            self = .unix(FilePath("@" + rest.part(from: Self.abstractMark.count)))
        } else {
            let pathWithoutTerminator = rest.droppingLast(1)
            self = .unix(FilePath(pathWithoutTerminator))
        }
    }

    /// Lends the matching `sockaddr` and its size to a system call.
    func withSocketAddress(_ call: (UnsafePointer<sockaddr>?, socklen_t) -> Int32) -> Int32 {
        let socketAddress = Bytes(packing: [sa_family_t(family)]) + fieldsAfterFamily
        return socketAddress.array.withUnsafeBytes { bytes in
            call(bytes.baseAddress?.assumingMemoryBound(to: sockaddr.self), socklen_t(bytes.count))
        }
    }

    private var fieldsAfterFamily: Bytes {
        switch self {
        case .tcp(let address, let port) where address.isIPv4:
            let padding = Bytes(packing: [0 as UInt64])
            return Bytes(packing: [port.bigEndian]) + address.nativeBytes + padding
        case .tcp(let address, let port):
            let flowLabel = Bytes(packing: [0 as UInt32])
            let scope = Bytes(packing: [0 as UInt32])
            return Bytes(packing: [port.bigEndian]) + flowLabel + address.nativeBytes + scope
        case .unix(let path):
            if let name = path.bytes.removing(prefix: "@") { return Self.abstractMark + name }
            let terminator = Bytes([0])
            return path.bytes + terminator
        }
    }
}

extension [Endpoint] {
    /// The first port that other machines can reach.
    public var publicPort: UInt16? {
        for case .tcp(let address, let port) in self where !address.isLoopback { return port }
        return nil
    }
}
