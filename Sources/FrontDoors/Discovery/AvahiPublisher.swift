import CAvahi
import Platform

/// Advertises services on the local network through Avahi, from a thread of its own that sleeps between events.
/// Sendable because other threads only ask the poll to quit, which Avahi allows.
public final class AvahiPublisher: @unchecked Sendable {
    /// The pauses between attempts to reach the daemon. After the last, only a new socket prompts another.
    private static let retryMilliseconds: [Int32] = [100, 400, 1500, 5000]

    private let poll: OpaquePointer? = avahi_simple_poll_new()
    private let isWithdrawn: Locked<Bool> = Locked(false)
    private let finished: WakeSignal = WakeSignal()

    /// Returns at once. `type` is a DNS-SD service type such as `_mpd._tcp`.
    public init(name: Bytes, services: [(type: String, port: UInt16)]) {
        Thread.start(named: "discovery") { [self] in
            if let poll { announce(Advertisement(name: name, services: services), with: poll) }
            finished.ring()
        }
    }

    deinit { if let poll { avahi_simple_poll_free(poll) } }

    /// Does not wait long for a daemon that hangs: it drops the services anyway when the process ends.
    public func withdraw() {
        guard let poll, !isWithdrawn.withLock({ exchange(&$0, with: true) }) else { return }
        avahi_simple_poll_quit(poll)
        finished.wait(seconds: 0.15)
    }

    private func announce(_ advertisement: Advertisement, with poll: OpaquePointer) {
        var pauses = Self.retryMilliseconds[...]
        var sockets: SocketWatch?
        while !isWithdrawn.value {
            if advertisement.maintain(with: poll, whenConnected: { sockets = nil }) {
                pauses = Self.retryMilliseconds[...]
            }
            // Avahi aborts if a poll that has quit is run again.
            guard !isWithdrawn.value else { return }
            sockets = sockets ?? SocketWatch(poll: poll)
            guard avahi_simple_poll_iterate(poll, pauses.popFirst() ?? -1) == 0 else { return }
            if sockets?.takeChanges() == true { pauses = Self.retryMilliseconds[...] }
        }
    }
}
