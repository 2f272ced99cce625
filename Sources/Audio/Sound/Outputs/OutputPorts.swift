import Model
import Platform

/// The sockets on which an output listens while it is enabled.
@Loop final class OutputPorts {
    nonisolated let endpoints: [Endpoint]

    /// Why nobody can connect.
    private nonisolated let failure: Locked<SystemError?> = Locked(nil)
    /// Takes each new connection. Nil while the ports should be closed.
    private var accept: (@Loop (Descriptor) -> Void)?
    private var listeners: [Listener] = []

    /// Takes the options `port` and `bind_to_address`.
    nonisolated init(options: inout OutputOptions, defaultPort: Int) throws {
        let port = UInt16(try options.integer("port", in: 1...Int(UInt16.max)) ?? defaultPort)
        let host = options.text("bind_to_address") ?? "any"
        let isUnixSocket = host.hasPrefix("/") || host.hasPrefix("@")
        guard !isUnixSocket else {
            endpoints = [.unix(FilePath(host))]
            return
        }
        let addresses = host == "any" ? [.anyIPv4, .anyIPv6] : IPAddress.resolve(host)
        guard !addresses.isEmpty else { throw Failure(.argument, "bind_to_address \"\(host)\" is not an address") }
        endpoints = addresses.map { .tcp($0, port: port) }
    }

    func open(accept: @escaping @Loop (Descriptor) -> Void) throws(SystemError) {
        self.accept = accept
        try bind()
    }

    func close() {
        accept = nil
        unbind()
    }

    /// Throws if the ports could not be opened. The output is tried every second, and they may be free by then.
    nonisolated func check() throws(SystemError) {
        guard let failure = failure.value else { return }
        Loop.spawn { try? self.bind() }
        throw failure
    }

    private func bind() throws(SystemError) {
        guard let accept, listeners.isEmpty else { return }
        do throws(SystemError) {
            for endpoint in endpoints { try listen(at: endpoint) }
            for listener in listeners { try listener.serve { socket, _ in accept(socket) } }
            failure.value = nil
        } catch {
            unbind()
            failure.value = error
            throw error
        }
    }

    private func listen(at endpoint: Endpoint) throws(SystemError) {
        do {
            listeners.append(try Listener(binding: endpoint))
        } catch {
            // A machine may lack one of IPv4 and IPv6.
            let wasLastChance = listeners.isEmpty && endpoint == endpoints.last
            if wasLastChance || !error.isUnsupportedAddress { throw error }
        }
    }

    private func unbind() {
        for listener in listeners { Loop.unwatch(listener.socket) }
        listeners = []
    }
}
