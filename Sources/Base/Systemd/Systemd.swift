import CSystemd
import Glibc
import Platform

/// What systemd hands over to a service, and what it wants to hear from it.
public enum Systemd {
    public enum State: String {
        case ready = "READY=1"
        case stopping = "STOPPING=1"
    }

    public struct BadSockets: Error, CustomStringConvertible {
        public let description: String
    }

    /// Does nothing outside a unit of `Type=notify`.
    public static func report(_ state: State) { sd_notify(0, state.rawValue) }

    /// The sockets of a socket unit. They outlive the server, and so do their files.
    /// This takes their variables out of the environment, so it must be called before any thread exists.
    public static func takeListeners() throws(BadSockets) -> [Listener] {
        let announced = Process.environment("LISTEN_FDS") ?? ""
        let count = sd_listen_fds(1)
        guard count >= 0 else {
            throw BadSockets(
                description: "LISTEN_FDS is \"\(announced)\", which is not the number of sockets "
                    + "from descriptor \(SD_LISTEN_FDS_START) on")
        }
        var listeners: [Listener] = []
        for number in SD_LISTEN_FDS_START..<SD_LISTEN_FDS_START + count {
            guard sd_is_socket(number, AF_UNSPEC, Int32(SOCK_STREAM.rawValue), 1) > 0 else {
                throw BadSockets(
                    description: "the inherited descriptor \(number) is not a listening stream socket; "
                        + "the socket unit needs ListenStream= and Accept=no")
            }
            listeners.append(Listener(socket: Descriptor(owning: number)))
        }
        return listeners
    }
}
