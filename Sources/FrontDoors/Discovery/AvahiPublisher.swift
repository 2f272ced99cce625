import CAvahi
import Platform

/// Advertises services on the local network through Avahi, from a thread of its own that sleeps between events.
/// Sendable because other threads only ask the poll to quit, which Avahi allows.
public final class AvahiPublisher: @unchecked Sendable {
    /// The pauses between attempts to reach the daemon. After the last, only a new socket prompts another.
    private static let retryMilliseconds: [Int32] = [100, 400, 1500, 5000]
    /// The timeout with which a poll waits for ever.
    static let noTimeout: Int32 = -1
    private static let timeToWithdraw: TimeSpan = .milliseconds(150)

    private let poll: OpaquePointer? = avahi_simple_poll_new()
    private let isWithdrawn: Locked<Bool> = Locked(false)
    private let finished: WakeSignal = WakeSignal()

    /// Starts to advertise, and returns at once. `type` is a DNS-SD service type such as `_mpd._tcp`.
    public init(name: Bytes, services: [(type: String, port: UInt16)]) {
        Thread.start(named: "discovery") { [self] in
            if let poll { announce(Advertisement(name: name, services: services), with: poll) }
            finished.ring()
        }
    }

    deinit { if let poll { avahi_simple_poll_free(poll) } }

    /// Takes the services off the network.
    /// It does not wait long for a daemon that hangs, which drops the services anyway when the process ends.
    public func withdraw() {
        let wasWithdrawn = isWithdrawn.withLock { exchange(&$0, with: true) }
        guard let poll, !wasWithdrawn else { return }
        avahi_simple_poll_quit(poll)
        finished.wait(upTo: Self.timeToWithdraw)
    }

    /// Keeps the advertisement up until it is withdrawn, and connects again whenever the daemon is lost.
    private func announce(_ advertisement: Advertisement, with poll: OpaquePointer) {
        var pauses = Self.retryMilliseconds[...]
        var sockets: SocketWatch?
        while !isWithdrawn.value {
            let wentWell = advertisement.maintain(with: poll, whenConnected: { sockets = nil })
            if wentWell { pauses = Self.retryMilliseconds[...] }
            // Avahi aborts if a poll that has quit is run again.
            guard !isWithdrawn.value else { return }

            sockets = sockets ?? SocketWatch(poll: poll)
            let pause = pauses.popFirst() ?? Self.noTimeout
            let status = avahi_simple_poll_iterate(poll, pause)
            guard status == 0 else { return }
            let mayHaveStarted = sockets?.takeChanges() ?? false
            if mayHaveStarted { pauses = Self.retryMilliseconds[...] }
        }
    }
}
