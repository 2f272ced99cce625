import Configuration
import Model
import Platform

/// The sockets that the server listens on.
enum Listeners {
    /// Listens on each endpoint. `setting` is the one that the message names if a port is taken.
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
                guard error.isUnsupportedAddress, isGenericIPv6(endpoint) else { throw error }
                unsupported = error
            }
        }
        if listeners.isEmpty, let unsupported { throw unsupported }
        return listeners
    }

    /// Whether this is `[::]` or `[::1]`, which every machine with IPv6 has.
    private static func isGenericIPv6(_ endpoint: Endpoint) -> Bool {
        guard case .tcp(let address, _) = endpoint, !address.isIPv4 else { return false }
        return address.isWildcard || address.isLoopback
    }

    /// Listens on a socket that nobody asked for by name, unless another server holds it.
    /// It makes the socket's own folder, but none above that.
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

    /// Listens on the web player's port, if it has one.
    static func bind(_ web: WebSettings, beside listeners: [Listener]) throws -> [Listener] {
        guard let port = web.port else { return [] }
        let endpoints = addressesForWeb(beside: listeners).map { Endpoint.tcp($0, port: port) }
        do {
            return try bind(endpoints, setting: "web_port")
        } catch {
            guard !web.isPortChosen else { throw error }
            Log.warning("doing without the web player: \(error)")
            return []
        }
    }

    /// The addresses that MPD clients are served on or, with only Unix sockets there, this machine's loopback.
    private static func addressesForWeb(beside listeners: [Listener]) -> [IPAddress] {
        // A socket unit's IPv6 wildcard serves IPv4 too, which ours does not.
        if listeners.contains(where: \.servesBothFamilies) { return [.anyIPv4, .anyIPv6] }
        var addresses: [IPAddress] = []
        for case .tcp(let address, _) in listeners.map(\.endpoint) where !addresses.contains(address) {
            addresses.append(address)
        }
        return addresses.isEmpty ? IPAddress.resolve("127.0.0.1") : addresses
    }

    /// The host and port at which a browser on this machine finds the first listener.
    static func webAddress(of listeners: [Listener]) -> String? {
        guard let endpoint = listeners.first?.endpoint, case .tcp(let address, let port) = endpoint else { return nil }
        return address.isWildcard ? "localhost:\(port)" : endpoint.description
    }

    /// A port that other machines can reach.
    static func publicPort(of listeners: [Listener]) -> UInt16? { listeners.map(\.endpoint).publicPort }

    /// What `mpc` needs to reach the first listener, with a space after it.
    static func mpcOptions(for listeners: [Listener]) -> String? {
        switch listeners.first?.endpoint {
        case .tcp(let address, let port):
            let isFoundByDefault = address.isWildcard || address.description == "127.0.0.1"
            let hostOption = isFoundByDefault ? "" : "-h \(address) "
            let portOption = port == Configuration.standardPort ? "" : "-p \(port) "
            return hostOption + portOption
        case .unix(let path): return "-h \(path) "
        case nil: return nil
        }
    }

    static func removeSocketFiles(of listeners: [Listener]) {
        for case .unix(let path) in listeners.map(\.endpoint) where path.isAbsolute { try? Files.remove(path) }
    }
}
