import Platform

extension IPAddress {
    /// The addresses of a host. Throws if it has none.
    static func all(of host: Bytes) throws -> [IPAddress] {
        let addresses = resolve(host)
        guard !addresses.isEmpty else { throw ConfigurationError("cannot find the address of \"\(host)\"") }
        return addresses
    }
}

extension Endpoint {
    /// The size of `sun_path`, less its terminator.
    private static let socketPathLimit: Int = 107

    /// Reads a `bind_to_address`: a socket path, `@NAME`, or `any`, a host or an address with an optional port.
    static func all(of entry: ConfigEntry, defaultPort: UInt16, in environment: Environment) throws -> [Endpoint] {
        let text = entry.value
        if text.hasPrefix("@") { return [try unixSocket(at: FilePath(text))] }
        let isPath = text.hasPrefix("~") || text.hasPrefix("$") || text.includes("/")
        if isPath { return [try unixSocket(at: environment.path(text, from: entry.folder))] }

        let (host, suffix) = hostAndSuffix(of: text)
        let number = suffix.isEmpty ? Int(defaultPort) : suffix.removing(prefix: ":")?.integer
        guard let port = number.flatMap({ UInt16(exactly: $0) }), port > 0 else {
            throw ConfigurationError("\"\(text)\" has no valid port; write HOST:PORT or [IPV6]:PORT")
        }
        if host == "any" || host == "*" { return everywhere(port: port) }
        return try IPAddress.all(of: host).map { .tcp($0, port: port) }
    }

    static func everywhere(port: UInt16) -> [Endpoint] { [.tcp(.anyIPv4, port: port), .tcp(.anyIPv6, port: port)] }

    /// Whether listening here also serves `other`, which then could not be bound as well.
    func covers(_ other: Endpoint) -> Bool {
        guard case .tcp(let address, let port) = self, case .tcp(let otherAddress, port) = other else { return false }
        return address.isWildcard && !otherAddress.isWildcard && address.isIPv4 == otherAddress.isIPv4
    }

    private static func unixSocket(at path: FilePath) throws -> Endpoint {
        guard path.bytes.count <= socketPathLimit else {
            throw ConfigurationError("\(path) is too long for a socket (limit \(socketPathLimit) bytes)")
        }
        return .unix(path)
    }

    /// Splits `HOST:PORT` or `[IPV6]:PORT` before the colon. A bare IPv6 address has several colons, and no port.
    private static func hostAndSuffix(of text: Bytes) -> (host: Bytes, suffix: Bytes) {
        if let (host, suffix) = text.removing(prefix: "[")?.cut(at: "]") { return (host, suffix) }
        let parts = text.pieces(between: ":")
        return parts.count == 2 ? (parts[0], ":" + parts[1]) : (text, "")
    }
}
