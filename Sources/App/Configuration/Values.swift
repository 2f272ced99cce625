import Model
import Platform

extension AccessRules {
    /// From `SECRET@PERMISSIONS`. No error quotes any of it.
    mutating func addPassword(_ text: Bytes) throws {
        guard let mark = text.array.lastIndex(of: UInt8(ascii: "@")), mark > 0,
            let grants = try? Permissions(parsing: text.part(from: mark + 1))
        else {
            throw ConfigurationError("expected SECRET@PERMISSIONS, with any of read,add,player,control,admin")
        }
        passwords.append((text.first(mark), grants))
    }

    /// From `HOST PERMISSIONS`, where the host is an address, a subnet or a name.
    mutating func addHost(_ text: Bytes) throws {
        let (host, list) = text.trimmed.replacing("\t", with: " ").cut(at: " ") ?? (text.trimmed, "")
        let grants = try Permissions(parsing: list)
        let subnets = try Subnet(parsing: host).map { [$0] } ?? IPAddress.all(of: host).map { Subnet($0) }
        hostPermissions += subnets.map { ($0, grants) }
    }
}

extension TagSet {
    /// From `none` or a list of tags. A leading `+` or `-` changes the standard set instead of replacing it.
    init(parsing text: Bytes) throws {
        let words = text.pieces(between: ",").map(\.trimmed).filter { !$0.isEmpty }
        self = words.first.map { $0.hasPrefix("+") || $0.hasPrefix("-") } == true ? .standard : []
        var isRemoving = false
        for word in words where word.lowercasedASCII != "none" {
            let unsigned = word.removing(prefix: "+") ?? word.removing(prefix: "-")
            if unsigned != nil { isRemoving = word.hasPrefix("-") }
            let name = unsigned ?? word
            guard let tag = Tag(named: name) else {
                throw ConfigurationError("unknown tag \"\(name)\"\(suggestion(for: name, among: Tag.names) ?? "")")
            }
            if isRemoving { subtract(TagSet(tags: [tag])) } else { formUnion(TagSet(tags: [tag])) }
        }
    }
}

extension IPAddress {
    fileprivate static func all(of host: Bytes) throws -> [IPAddress] {
        let addresses = resolve(host)
        guard !addresses.isEmpty else { throw ConfigurationError("cannot find the address of \"\(host)\"") }
        return addresses
    }
}

extension Endpoint {
    /// The size of `sun_path`, less its terminator.
    private static let socketPathLimit: Int = 107

    /// From a socket path, `@NAME`, or `any`, a host or an address with an optional port.
    static func all(of entry: Entry, defaultPort: UInt16, in environment: Environment) throws -> [Endpoint] {
        let text = entry.value
        if text.hasPrefix("@") || text.hasPrefix("~") || text.hasPrefix("$") || text.includes("/") {
            let path = text.hasPrefix("@") ? FilePath(text) : try environment.path(text, from: entry.folder)
            guard path.bytes.count <= socketPathLimit else {
                throw ConfigurationError("\(path) is too long for a socket (limit \(socketPathLimit) bytes)")
            }
            return [.unix(path)]
        }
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

    private static func hostAndSuffix(of text: Bytes) -> (Bytes, Bytes) {
        if let (host, suffix) = text.removing(prefix: "[")?.cut(at: "]") { return (host, suffix) }
        let parts = text.pieces(between: ":")
        return parts.count == 2 ? (parts[0], ":" + parts[1]) : (text, "")
    }
}
