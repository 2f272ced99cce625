import Model
import Platform

/// Carries news of changes to whoever listens: clients in `idle`, and the other front doors.
@Loop public final class Events {
    /// The partition is nil for news that concerns all of them.
    public typealias Listener = @Loop (Subsystems, _ partition: Bytes?) -> Void

    private var listeners: [ObjectIdentifier: Listener] = [:]

    public init() {}

    public func listen(as owner: AnyObject, _ listener: @escaping Listener) {
        listeners[ObjectIdentifier(owner)] = listener
    }

    public func stopListening(as owner: AnyObject) { listeners[ObjectIdentifier(owner)] = nil }

    public func announce(_ changes: Subsystems, in partition: Bytes? = nil) {
        guard !changes.isEmpty else { return }
        for listener in listeners.values { listener(changes, partition) }
    }
}
