import Platform

/// An output's connection between two streams, so that the next one starts sooner.
final class SpareConnection: Sendable {
    /// Holds the connection. Sendable because the connection has one owner at a time, and changes hands under
    /// the lock.
    private struct Slot: @unchecked Sendable { var connection: PulseConnection? }

    private let slot: Locked<Slot> = Locked(Slot())

    /// Whether a connection waits here that still works.
    var isReady: Bool { slot.withLock { $0.connection?.works ?? false } }

    func keep(_ connection: PulseConnection) { slot.withLock { $0.connection = connection } }

    /// Takes the connection out. Nil unless it still works, and rings this wake signal.
    func take(for wakeSignal: WakeSignal) -> PulseConnection? {
        let taken = slot.withLock { Slot(connection: $0.connection.take()) }
        guard let connection = taken.connection, connection.wakeSignal === wakeSignal else { return nil }
        return connection.works ? connection : nil
    }
}

extension PulseConnection {
    fileprivate var works: Bool { (try? withLock(isReady)) ?? false }
}
