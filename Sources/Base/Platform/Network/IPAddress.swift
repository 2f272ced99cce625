import Glibc

/// An IPv6 address, or an IPv4 address in its IPv6-mapped form.
public struct IPAddress: Hashable, Sendable, CustomStringConvertible {
    private static let ipv4Size: Int = 4
    private static let ipv6Size: Int = 16
    /// What precedes an IPv4 address in its mapped form.
    private static let mappedPrefix: Bytes = Bytes([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF])
    private static let ipv4LoopbackNetwork: UInt8 = 127
    private static let ipv6Loopback: Bytes = Bytes([UInt8](repeating: 0, count: ipv6Size - 1) + [1])

    /// The sixteen bytes of the IPv6 form.
    let bytes: Bytes

    public static let anyIPv4: IPAddress = IPAddress(bytes: mappedPrefix + Bytes([0, 0, 0, 0]))
    public static let anyIPv6: IPAddress = IPAddress(bytes: Bytes([UInt8](repeating: 0, count: ipv6Size)))

    private init(bytes: Bytes) { self.bytes = bytes }

    public init?(parsing text: Bytes) {
        if let ipv4 = Self.parse(text, family: AF_INET, size: Self.ipv4Size) {
            bytes = Self.mappedPrefix + ipv4
        } else if let ipv6 = Self.parse(text, family: AF_INET6, size: Self.ipv6Size) {
            bytes = ipv6
        } else {
            return nil
        }
    }

    /// Reads a `sockaddr`. Nil if it is neither IPv4 nor IPv6.
    public init?(socketAddress address: UnsafeRawPointer) {
        switch Int32(address.loadUnaligned(as: sa_family_t.self)) {
        case AF_INET:
            let field = address.loadUnaligned(as: sockaddr_in.self).sin_addr
            bytes = Self.mappedPrefix + withUnsafeBytes(of: field) { Bytes(Array($0)) }
        case AF_INET6:
            let field = address.loadUnaligned(as: sockaddr_in6.self).sin6_addr
            bytes = withUnsafeBytes(of: field) { Bytes(Array($0)) }
        default: return nil
        }
    }

    private static func parse(_ text: Bytes, family: Int32, size: Int) -> Bytes? {
        var parsed = [UInt8](repeating: 0, count: size)
        let status = text.withCString { inet_pton(family, $0, &parsed) }
        return status == 1 ? Bytes(parsed) : nil
    }

    public var isIPv4: Bool { bytes.hasPrefix(Self.mappedPrefix) }
    public var isWildcard: Bool { self == .anyIPv4 || self == .anyIPv6 }
    public var isLoopback: Bool { isIPv4 ? nativeBytes[0] == Self.ipv4LoopbackNetwork : bytes == Self.ipv6Loopback }

    var family: Int32 { isIPv4 ? AF_INET : AF_INET6 }
    /// The address as its own family writes it: four bytes for IPv4, and sixteen for IPv6.
    var nativeBytes: Bytes { bytes.removing(prefix: Self.mappedPrefix) ?? bytes }

    public var description: String {
        var text = [CChar](repeating: 0, count: Int(INET6_ADDRSTRLEN))
        inet_ntop(family, nativeBytes.array, &text, socklen_t(text.count))
        return Bytes(cString: text).text
    }

    /// The addresses of a host, each once. It may ask the name service, and so may block.
    public static func resolve(_ host: Bytes) -> [IPAddress] {
        if let address = IPAddress(parsing: host) { return [address] }
        var hints = addrinfo()
        hints.ai_socktype = Int32(SOCK_STREAM.rawValue)
        var list: UnsafeMutablePointer<addrinfo>?
        guard host.withCString({ getaddrinfo($0, nil, &hints, &list) }) == 0, let list else { return [] }
        defer { freeaddrinfo(list) }
        var addresses: [IPAddress] = []
        for entry in sequence(first: list, next: \.pointee.ai_next) {
            guard let address = IPAddress(socketAddress: entry.pointee.ai_addr) else { continue }
            if !addresses.contains(address) { addresses.append(address) }
        }
        return addresses
    }
}
