import Model
import Platform
import Playback

/// Carries news to the callers that are present.
@Loop public final class EventBus {
    public enum Event: Sendable {
        case changed(ChangeKinds)
        case playback(PlaybackEvent)
    }

    private struct Listener {
        let caller: Caller
        let hear: @Loop (Event) -> Void
    }

    /// Lets the server's own parts follow what has changed.
    var onChange: @Loop (ChangeKinds) -> Void = { _ in }

    private var listeners: [ObjectIdentifier: Listener] = [:]

    func add(_ caller: Caller, onEvent: @escaping @Loop (Event) -> Void) {
        listeners[ObjectIdentifier(caller)] = Listener(caller: caller, hear: onEvent)
    }

    func remove(_ caller: Caller) { listeners[ObjectIdentifier(caller)] = nil }

    func callers(in partition: PartitionName) -> [Caller] {
        listeners.values.map(\.caller).filter { $0.player.name == partition }
    }

    /// Without a partition, the news concerns all of them.
    func announce(_ changes: ChangeKinds, in partition: PartitionName? = nil) {
        guard !changes.isEmpty else { return }
        send(.changed(changes), to: partition)
        onChange(changes)
    }

    func announce(_ event: PlaybackEvent, in partition: PartitionName) { send(.playback(event), to: partition) }

    func tell(_ caller: Caller, of changes: ChangeKinds) {
        listeners[ObjectIdentifier(caller)]?.hear(.changed(changes))
    }

    private func send(_ event: Event, to partition: PartitionName?) {
        for listener in listeners.values where partition == nil || partition == listener.caller.player.name {
            listener.hear(event)
        }
    }
}
