import CAvahi
import Platform
import Text

/// The services and their current name, kept published for as long as a connection to Avahi lasts.
final class Advertisement {
    private struct Fault: Error {
        let code: Int32
    }

    /// The length of a DNS label.
    private static let nameLimit: Int = 63

    private let services: [(type: String, port: UInt16)]
    private var name: String
    private var announcedName: String?
    private var hasComplained: Bool = false

    init(name: Bytes, services: [(type: String, port: UInt16)]) {
        (self.name, self.services) = (name.printable(limit: Self.nameLimit).text, services)
    }

    /// Returns when the poll quits or the connection fails: true if all went well until the daemon or bus left.
    func maintain(with poll: OpaquePointer, whenConnected: () -> Void) -> Bool {
        var code: Int32 = 0
        guard let client = avahi_client_new(avahi_simple_poll_get(poll), AVAHI_CLIENT_NO_FAIL, nil, nil, &code) else {
            complain(code)
            return false
        }
        // This frees the entry group too, which withdraws the services.
        defer { avahi_client_free(client) }
        whenConnected()
        var group: OpaquePointer?
        do {
            repeat { try advance(client, group: &group) } while avahi_simple_poll_iterate(poll, -1) == 0
            return true
        } catch {
            complain(error.code)
            return error.code == AVAHI_ERR_DISCONNECTED
        }
    }

    /// Does what the present states of the client and the group call for.
    private func advance(_ client: OpaquePointer, group: inout OpaquePointer?) throws(Fault) {
        switch avahi_client_get_state(client) {
        case AVAHI_CLIENT_S_RUNNING:
            switch group.map({ AvahiEntryGroupState(UInt32(truncatingIfNeeded: avahi_entry_group_get_state($0))) }) {
            case nil: group = try publish(through: client)
            case AVAHI_ENTRY_GROUP_ESTABLISHED: reportSuccess()
            case AVAHI_ENTRY_GROUP_FAILURE: throw Fault(code: avahi_client_errno(client))
            case AVAHI_ENTRY_GROUP_COLLISION:
                if let taken = group.take() { avahi_entry_group_free(taken) }
                takeAnotherName()
                group = try publish(through: client)
            default: break
            }
        case AVAHI_CLIENT_CONNECTING: complain(Int32(AVAHI_ERR_NO_DAEMON))
        case AVAHI_CLIENT_FAILURE: throw Fault(code: avahi_client_errno(client))
        default:
            // The host is choosing its name, which the services' records refer to.
            if let stale = group.take() { avahi_entry_group_free(stale) }
        }
    }

    /// A rival on this host shows at once; one on another host shows later, as the group's state.
    private func publish(through client: OpaquePointer) throws(Fault) -> OpaquePointer {
        while true {
            guard let group = avahi_entry_group_new(client, nil, nil) else {
                throw Fault(code: avahi_client_errno(client))
            }
            var code: Int32 = 0
            for (type, port) in services where code == 0 {
                code = avahi_entry_group_add_service_strlst(
                    group, AvahiIfIndex(AVAHI_IF_UNSPEC), AvahiProtocol(AVAHI_PROTO_UNSPEC), AvahiPublishFlags(0), name,
                    type, nil, nil, port, nil)
            }
            if code == 0 { code = avahi_entry_group_commit(group) }
            if code == 0 { return group }
            avahi_entry_group_free(group)
            guard code == AVAHI_ERR_COLLISION, takeAnotherName() else { throw Fault(code: code) }
        }
    }

    @discardableResult
    private func takeAnotherName() -> Bool {
        guard let other = avahi_alternative_service_name(name) else { return false }
        defer { avahi_free(other) }
        name = String(cString: other)
        return true
    }

    private func reportSuccess() {
        if announcedName != name { Log.info("Advertised on the network as \"\(name)\"") }
        (announcedName, hasComplained) = (name, false)
    }

    /// One line for each outage.
    private func complain(_ code: Int32) {
        guard !hasComplained else { return }
        (announcedName, hasComplained) = (nil, true)
        let isAbsent = code == AVAHI_ERR_NO_DAEMON || code == AVAHI_ERR_DISCONNECTED
        let reason = isAbsent ? "Avahi is not running" : "Avahi says: \(String(cString: avahi_strerror(code)))"
        Log.info("Not advertised on the network: \(reason)")
    }
}
