import CAvahi
import Platform
import Text

/// The services and their current name, kept published for as long as a connection to Avahi lasts.
final class Advertisement {
    /// A failure that Avahi has reported, with its code.
    private struct AvahiError: Error {
        let code: Int32
    }

    /// The length of a DNS label.
    private static let nameLimit: Int = 63

    private let services: [(type: String, port: UInt16)]
    private var name: String
    /// The name that the log has last given as advertised.
    private var announcedName: String?
    /// Whether the log has told of the present outage.
    private var hasComplained: Bool = false

    init(name: Bytes, services: [(type: String, port: UInt16)]) {
        self.name = name.printable(limit: Self.nameLimit).text
        self.services = services
    }

    /// Connects to Avahi and keeps the services published, until the poll quits or the connection fails.
    /// Returns true if all went well until then, or until the daemon or bus left.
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
            while true {
                try advance(client, group: &group)
                let status = avahi_simple_poll_iterate(poll, AvahiPublisher.noTimeout)
                guard status == 0 else { return true }
            }
        } catch {
            complain(error.code)
            return error.code == AVAHI_ERR_DISCONNECTED
        }
    }

    /// Does what the present states of the client and the group call for.
    private func advance(_ client: OpaquePointer, group: inout OpaquePointer?) throws(AvahiError) {
        switch avahi_client_get_state(client) {
        case AVAHI_CLIENT_S_RUNNING: try keepPublished(&group, through: client)
        case AVAHI_CLIENT_CONNECTING: complain(Int32(AVAHI_ERR_NO_DAEMON))
        case AVAHI_CLIENT_FAILURE: throw AvahiError(code: avahi_client_errno(client))
        default:
            // The host is choosing its name, which the services' records refer to.
            if let stale = group.take() { avahi_entry_group_free(stale) }
        }
    }

    private func keepPublished(_ group: inout OpaquePointer?, through client: OpaquePointer) throws(AvahiError) {
        let state = group.map { AvahiEntryGroupState(UInt32(truncatingIfNeeded: avahi_entry_group_get_state($0))) }
        switch state {
        case nil: group = try publish(through: client)
        case AVAHI_ENTRY_GROUP_ESTABLISHED: reportSuccess()
        case AVAHI_ENTRY_GROUP_FAILURE: throw AvahiError(code: avahi_client_errno(client))
        case AVAHI_ENTRY_GROUP_COLLISION:
            if let taken = group.take() { avahi_entry_group_free(taken) }
            takeAnotherName()
            group = try publish(through: client)
        default: break
        }
    }

    /// Publishes the services as a new entry group, under another name if theirs is taken.
    /// A rival on this host shows at once; one on another host shows later, as the group's state.
    private func publish(through client: OpaquePointer) throws(AvahiError) -> OpaquePointer {
        while true {
            guard let group = avahi_entry_group_new(client, nil, nil) else {
                throw AvahiError(code: avahi_client_errno(client))
            }
            let code = commitServices(to: group)
            if code == AVAHI_OK { return group }
            avahi_entry_group_free(group)
            guard code == AVAHI_ERR_COLLISION else { throw AvahiError(code: code) }
            let hasNewName = takeAnotherName()
            guard hasNewName else { throw AvahiError(code: code) }
        }
    }

    /// Adds each service on all interfaces and protocols, and commits the group. Returns Avahi's code.
    private func commitServices(to group: OpaquePointer) -> Int32 {
        for (type, port) in services {
            let code = avahi_entry_group_add_service_strlst(
                group, AvahiIfIndex(AVAHI_IF_UNSPEC), AvahiProtocol(AVAHI_PROTO_UNSPEC), AvahiPublishFlags(0), name,
                type, nil, nil, port, nil)
            guard code == AVAHI_OK else { return code }
        }
        return avahi_entry_group_commit(group)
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
        announcedName = name
        hasComplained = false
    }

    /// Logs why nothing is advertised, once for each outage.
    private func complain(_ code: Int32) {
        guard !hasComplained else { return }
        announcedName = nil
        hasComplained = true
        let isAbsent = code == AVAHI_ERR_NO_DAEMON || code == AVAHI_ERR_DISCONNECTED
        let reason = isAbsent ? "Avahi is not running" : "Avahi says: \(String(cString: avahi_strerror(code)))"
        Log.info("Not advertised on the network: \(reason)")
    }
}
