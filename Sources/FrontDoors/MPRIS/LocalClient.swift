import Commands
import Model
import Platform
import Wire

/// Runs commands inside the process, with the permissions of a client on the Unix socket.
@Loop final class LocalClient: ReplySink {
    typealias Fields = [Bytes: [Bytes]]

    private var reply: Bytes = Bytes()

    /// As one command list.
    @discardableResult
    static func run(_ commands: [Bytes], with services: Services) async throws -> Fields {
        let client = LocalClient()
        let session = Session(peer: .unixSocket, services: services, sink: client)
        defer { session.end() }
        try await session.handle(.list(commands, acknowledgesEach: false))
        client.send(session.output)
        return try client.reply.pieces(between: "\n").reduce(into: [:]) { fields, line in
            if line.hasPrefix("ACK ") { throw Failure(.system, (line.cut(at: "}")?.after ?? line).trimmed.text) }
            if let (key, value) = line.cut(at: ":") { fields[key, default: []].append(value.part(from: 1)) }
        }
    }

    nonisolated static func quoted(_ argument: Bytes) -> Bytes {
        "\"\(Bytes(argument.flatMap { $0 == "\"" || $0 == "\\" ? [0x5C, $0] : [$0] }))\""
    }

    func send(_ buffer: ReplyBuffer) {
        reply += buffer.output.bytes
        buffer.output.truncate(to: 0)
    }

    func sessionHasNews() {}
}
