import Platform

/// An output's connection between two streams, so that the next one starts sooner.
final class SpareConnection: Sendable {
    /// Holds the connection. Sendable because the connection has one owner at a time, and changes hands under
    /// the lock.
    private struct Slot: @unchecked Sendable { var connection: PulseConnection? }

    private let slot: Locked<Slot> = Locked(Slot())

    func keep(_ connection: PulseConnection) { slot.withLock { $0.connection = connection } }

    /// Takes the connection out. Nil unless it still works, and rings this wake signal.
    func take(for wakeSignal: WakeSignal) -> PulseConnection? {
        let taken = slot.withLock { Slot(connection: $0.connection.take()) }
        guard let connection = taken.connection, connection.wakeSignal === wakeSignal else { return nil }
        let isReady = (try? connection.withLock(connection.isReady)) ?? false
        return isReady ? connection : nil
    }
}
