import HTTP
import Model
import Platform
import Text

/// Keeps other sites' pages out. Their requests carry their own `Origin` or, if they have pointed a name of theirs
/// at this machine, their own `Host`.
struct OriginCheck {
    /// The longest name that DNS allows.
    private static let longestName: Int = 255

    /// The names that this server goes by.
    private let names: Set<Bytes>
    private let shortName: Bytes

    init(configured: [Bytes]) {
        let fullName = Process.hostName
        shortName = (fullName.cut(at: ".")?.before ?? fullName).lowercasedASCII
        let ownNames = ["localhost", fullName, shortName, shortName + ".local"]
        names = Set((ownNames + configured).map(Self.name))
    }

    /// Why the request must not be served, or nil if it may be.
    func refusal(of request: Request) -> String? {
        let host = (request.headers["host"] ?? "").lowercasedASCII
        let name = Self.name(in: host)
        guard isThisServer(name) else {
            let shown = name.printable(limit: Self.longestName)
            return "This server does not go by the name \"\(shown)\". Add it with web_host"
        }
        guard let origin = request.headers["origin"]?.lowercasedASCII else { return nil }
        let isOwnPage = origin == "http://" + host || origin == "https://" + host
        return isOwnPage ? nil : "Pages of other sites have no access"
    }

    private func isThisServer(_ name: Bytes) -> Bool {
        guard !name.isEmpty else { return false }
        let isOwnAddress = IPAddress(parsing: name).map { Peer.network($0).isThisMachine } ?? false
        return isOwnAddress || names.contains(name) || isGivenAfterClash(name)
    }

    /// Avahi calls a machine `name-2.local`, and so on, if another has its name.
    private func isGivenAfterClash(_ name: Bytes) -> Bool {
        guard let (number, domain) = name.removing(prefix: shortName + "-")?.cut(at: ".") else { return false }
        return domain == "local" && !number.isEmpty && number.allSatisfy(\.isDigit)
    }

    /// The name or address in a `Host` header, without a port, brackets or a final dot.
    private static func name(in host: Bytes) -> Bytes {
        guard IPAddress(parsing: host) == nil else { return host.lowercasedASCII }
        let bracketedAddress = host.removing(prefix: "[")?.cut(at: "]")?.before
        let name = bracketedAddress ?? host.cut(at: ":")?.before ?? host
        return name.droppingLast(name.hasSuffix(".") ? 1 : 0).lowercasedASCII
    }
}
