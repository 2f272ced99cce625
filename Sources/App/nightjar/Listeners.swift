import Configuration
import Model
import Platform

/// The sockets that the server listens on.
enum Listeners {
    /// A machine without IPv6 is no fault, as long as some address can be bound.
    static func bind(_ endpoints: [Endpoint], setting: String = "port") throws -> [Listener] {
        var listeners: [Listener] = []
        var unsupported: SystemError?
        for endpoint in endpoints {
            do { listeners.append(try Listener(binding: endpoint)) } catch {
                if error.isAddressInUse {
                    throw Failure(
                        .system, "\(error). Is MPD or another Nightjar running? Stop it, or choose another \(setting)")
                }
                guard error.isUnsupportedAddress, case .tcp(let address, _) = endpoint, !address.isIPv4,
                    address.isWildcard || address.isLoopback
                else { throw error }
                unsupported = error
            }
        }
        if listeners.isEmpty, let unsupported { throw unsupported }
        return listeners
    }

    /// For a socket that nobody asked for by name, and that another server may hold.
    static func bindIfFree(_ path: FilePath?) -> [Listener] {
        guard let path, Files.kind(path.parent.parent) == .folder else { return [] }
        do {
            try Files.makeFolders(path.parent)
            return [try Listener(binding: .unix(path))]
        } catch {
            Log.info("Doing without the default socket: \(error)")
            return []
        }
    }

    /// On the addresses that MPD clients are served on; with only Unix sockets there, on this machine alone.
    static func bind(_ web: WebSettings, beside listeners: [Listener]) throws -> [Listener] {
        guard let port = web.port else { return [] }
        var addresses: [IPAddress] = []
        for case .tcp(let address, _) in listeners.map(\.endpoint) where !addresses.contains(address) {
            addresses.append(address)
        }
        // A socket unit's IPv6 wildcard serves IPv4 too, which ours does not.
        if listeners.contains(where: \.servesBothFamilies) { addresses = [.anyIPv4, .anyIPv6] }
        if addresses.isEmpty { addresses = IPAddress.resolve("127.0.0.1") }
        do { return try bind(addresses.map { .tcp($0, port: port) }, setting: "web_port") } catch {
            guard !web.isPortChosen else { throw error }
            Log.warning("doing without the web player: \(error)")
            return []
        }
    }

    static func webAddress(of listeners: [Listener]) -> String? {
        guard let endpoint = listeners.first?.endpoint, case .tcp(let address, let port) = endpoint else { return nil }
        return "http://" + (address.isWildcard ? "localhost:\(port)" : endpoint.description)
    }

    /// A port that other machines can reach.
    static func publicPort(of listeners: [Listener]) -> UInt16? {
        for case .tcp(let address, let port) in listeners.map(\.endpoint) where !address.isLoopback { return port }
        return nil
    }

    /// What `mpc` needs to reach the first listener, with a space after it.
    static func mpcOptions(for listeners: [Listener]) -> String? {
        switch listeners.first?.endpoint {
        case .tcp(let address, let port):
            (address.isWildcard || address.description == "127.0.0.1" ? "" : "-h \(address) ")
                + (port == 6600 ? "" : "-p \(port) ")
        case .unix(let path): "-h \(path) "
        case nil: nil
        }
    }

    static func removeSocketFiles(of listeners: [Listener]) {
        for case .unix(let path) in listeners.map(\.endpoint) where path.isAbsolute { try? Files.remove(path) }
    }
}
