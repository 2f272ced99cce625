import Glibc

/// An IPv6 address, or an IPv4 address in its IPv6-mapped form.
public struct IPAddress: Hashable, Sendable, CustomStringConvertible {
    private static let mappedPrefix: Bytes = Bytes([0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF])

    let bytes: Bytes

    public static let anyIPv4: IPAddress = IPAddress(bytes: mappedPrefix + Bytes([0, 0, 0, 0]))
    public static let anyIPv6: IPAddress = IPAddress(bytes: Bytes([UInt8](repeating: 0, count: 16)))

    private init(bytes: Bytes) { self.bytes = bytes }

    public init?(parsing text: Bytes) {
        var parsed = [UInt8](repeating: 0, count: 16)
        if text.withCString({ inet_pton(AF_INET, $0, &parsed) }) == 1 {
            bytes = Self.mappedPrefix + Bytes(parsed[..<4])
        } else if text.withCString({ inet_pton(AF_INET6, $0, &parsed) }) == 1 {
            bytes = Bytes(parsed)
        } else {
            return nil
        }
    }

    /// From a `sockaddr`; nil for other families.
    public init?(socketAddress address: UnsafeRawPointer) {
        switch Int32(address.loadUnaligned(as: sa_family_t.self)) {
        case AF_INET: bytes = Self.mappedPrefix + Bytes(Array(UnsafeRawBufferPointer(start: address + 4, count: 4)))
        case AF_INET6: bytes = Bytes(Array(UnsafeRawBufferPointer(start: address + 8, count: 16)))
        default: return nil
        }
    }

    public var isIPv4: Bool { bytes.hasPrefix(Self.mappedPrefix) }
    public var isWildcard: Bool { self == .anyIPv4 || self == .anyIPv6 }
    public var isLoopback: Bool { isIPv4 ? bytes[12] == 127 : bytes == Self.anyIPv6.bytes.first(15) + Bytes([1]) }

    public var description: String {
        var text = [CChar](repeating: 0, count: 64)
        inet_ntop(isIPv4 ? AF_INET : AF_INET6, bytes.part(from: isIPv4 ? 12 : 0).array, &text, 64)
        return Bytes(cString: text).text
    }

    /// May ask the name service, and so may block.
    public static func resolve(_ host: Bytes) -> [IPAddress] {
        if let address = IPAddress(parsing: host) { return [address] }
        var hints = addrinfo()
        hints.ai_socktype = Int32(SOCK_STREAM.rawValue)
        var list: UnsafeMutablePointer<addrinfo>?
        guard host.withCString({ getaddrinfo($0, nil, &hints, &list) }) == 0, let list else { return [] }
        defer { freeaddrinfo(list) }
        return sequence(first: list, next: \.pointee.ai_next).reduce(into: []) { found, entry in
            if let address = IPAddress(socketAddress: entry.pointee.ai_addr), !found.contains(address) {
                found.append(address)
            }
        }
    }
}

public struct Subnet: Sendable {
    public let address: IPAddress
    /// Counted in the IPv6 form.
    private let prefixLength: Int

    /// From `192.168.1.0/24`, `fe80::/10` or a bare address.
    public init?(parsing text: Bytes) {
        let parts = text.cut(at: "/")
        guard let address = IPAddress(parsing: parts?.before ?? text) else { return nil }
        let width = address.isIPv4 ? 32 : 128
        guard let length = parts == nil ? width : parts?.after.integer, (0...width).contains(length) else { return nil }
        self.init(address, prefixLength: 128 - width + length)
    }

    public init(_ address: IPAddress, prefixLength: Int = 128) {
        (self.address, self.prefixLength) = (address, prefixLength)
    }

    public func contains(_ other: IPAddress) -> Bool {
        (0..<16).allSatisfy { index in
            let mask = UInt8(truncatingIfNeeded: 0xFF00 >> (prefixLength - 8 * index).clamped(to: 0...8))
            return (address.bytes[index] ^ other.bytes[index]) & mask == 0
        }
    }

    /// This machine's addresses, each with the subnet that it is attached to.
    public static var attached: [Subnet] {
        var list: UnsafeMutablePointer<ifaddrs>?
        guard getifaddrs(&list) == 0, let list else { return [] }
        defer { freeifaddrs(list) }
        return sequence(first: list, next: \.pointee.ifa_next).compactMap { entry in
            guard let address = entry.pointee.ifa_addr.flatMap({ IPAddress(socketAddress: $0) }),
                let mask = entry.pointee.ifa_netmask.flatMap({ IPAddress(socketAddress: $0) })
            else { return nil }
            let ones = mask.bytes.part(from: address.isIPv4 ? 12 : 0).reduce(0) { $0 + $1.nonzeroBitCount }
            return Subnet(address, prefixLength: ones + (address.isIPv4 ? 96 : 0))
        }
    }
}
