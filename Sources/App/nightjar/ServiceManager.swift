import Model
import Platform

/// What systemd hands over and wants to hear, as sd_listen_fds(3) and sd_notify(3) describe it.
struct ServiceManager: Sendable {
    enum State: String {
        case ready = "READY=1"
        case stopping = "STOPPING=1"
    }

    private static let firstDescriptor: Int32 = 3

    /// The sockets of a socket unit. They outlive the server, and so do their files.
    let listeners: [Listener]
    private let inbox: Endpoint?

    init() throws {
        inbox = Process.takeEnvironment("NOTIFY_SOCKET").map(Endpoint.unix)
        _ = Process.takeEnvironment("LISTEN_FDNAMES")
        let (addressee, count) = (Process.takeEnvironment("LISTEN_PID"), Process.takeEnvironment("LISTEN_FDS"))
        listeners = try count.flatMap { addressee?.integer == Process.id ? $0 : nil }.map(Self.inherit) ?? []
    }

    func report(_ state: State) { inbox?.sendDatagram("\(state.rawValue)") }

    private static func inherit(count text: Bytes) throws -> [Listener] {
        guard let count = text.integer.flatMap(UInt16.init(exactly:)) else {
            throw Failure(.argument, "LISTEN_FDS is \"\(text)\", which is not a number of sockets")
        }
        return try (firstDescriptor..<firstDescriptor + Int32(count)).map { number in
            guard let listener = Listener(inheriting: number) else {
                throw Failure(
                    .argument,
                    "the inherited descriptor \(number) is not a listening stream socket; "
                        + "the socket unit needs ListenStream= and Accept=no")
            }
            return listener
        }
    }
}
