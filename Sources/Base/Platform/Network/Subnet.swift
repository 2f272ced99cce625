import Glibc

/// A range of addresses that share their leading bits.
public struct Subnet: Sendable {
    public let address: IPAddress
    /// How many leading bits are shared, counted in the IPv6 form.
    private let prefixLength: Int

    /// Reads `192.168.1.0/24`, `fe80::/10` or a bare address.
    public init?(parsing text: Bytes) {
        guard let (addressText, lengthText) = text.cut(at: "/") else {
            guard let address = IPAddress(parsing: text) else { return nil }
            self.init(address)
            return
        }
        guard let address = IPAddress(parsing: addressText), let length = lengthText.integer else { return nil }
        guard (0...8 * address.nativeBytes.count).contains(length) else { return nil }
        self.init(address, nativePrefixLength: length)
    }

    public init(_ address: IPAddress, prefixLength: Int = 128) {
        self.address = address
        self.prefixLength = prefixLength
    }

    /// Takes a length that is counted in the address's own family, such as the 24 of `192.168.1.0/24`.
    private init(_ address: IPAddress, nativePrefixLength: Int) {
        let mappingBits = 8 * (address.bytes.count - address.nativeBytes.count)
        self.init(address, prefixLength: mappingBits + nativePrefixLength)
    }

    public func contains(_ other: IPAddress) -> Bool {
        address.bytes.indices.allSatisfy { index in
            let sharedBits = (prefixLength - 8 * index).clamped(to: 0...8)
            let mask = ~(UInt8.max >> sharedBits)
            return address.bytes[index] & mask == other.bytes[index] & mask
        }
    }

    /// This machine's addresses, each with the subnet that it is attached to.
    public static var attached: [Subnet] {
        var list: UnsafeMutablePointer<ifaddrs>?
        guard getifaddrs(&list) == 0, let list else { return [] }
        defer { freeifaddrs(list) }
        return sequence(first: list, next: \.pointee.ifa_next).compactMap { interface in
            guard let address = interface.pointee.ifa_addr.flatMap({ IPAddress(socketAddress: $0) }),
                let mask = interface.pointee.ifa_netmask.flatMap({ IPAddress(socketAddress: $0) })
            else { return nil }
            return Subnet(address, nativePrefixLength: mask.nativeBytes.reduce(0) { $0 + $1.nonzeroBitCount })
        }
    }
}
