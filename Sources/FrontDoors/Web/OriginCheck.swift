import HTTP
import Model
import Platform
import Text

/// Keeps other sites' pages out. Their requests carry their own `Origin` or, if they have pointed a name of theirs
/// at this machine, their own `Host`.
struct OriginCheck {
    private let names: Set<Bytes>

    init(configured: [Bytes]) {
        let full = Process.hostName
        let short = full.cut(at: ".")?.before ?? full
        names = Set((["localhost", full, short, short + ".local"] + configured).map(Self.name))
    }

    func refusal(of request: Request) -> String? {
        let host = (request.headers["host"] ?? "").lowercasedASCII
        let name = Self.name(in: host)
        let isOwnAddress = IPAddress(parsing: name).map { Peer.network($0).isThisMachine } ?? false
        guard !name.isEmpty, isOwnAddress || names.contains(name) else {
            return "This server does not go by the name \"\(name.printable(limit: 255))\". Add it with web_host"
        }
        guard let origin = request.headers["origin"]?.lowercasedASCII else { return nil }
        return ["http://" + host, "https://" + host].contains(origin) ? nil : "Pages of other sites have no access"
    }

    /// Without a port, brackets or a final dot.
    private static func name(in host: Bytes) -> Bytes {
        guard IPAddress(parsing: host) == nil else { return host.lowercasedASCII }
        let name = host.removing(prefix: "[")?.cut(at: "]")?.before ?? host.cut(at: ":")?.before ?? host
        return name.droppingLast(name.hasSuffix(".") ? 1 : 0).lowercasedASCII
    }
}
