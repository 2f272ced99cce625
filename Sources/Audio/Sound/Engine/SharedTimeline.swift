import Platform

/// The timeline behind its lock. Events are delivered outside the lock, so a handler may call the engine.
final class SharedTimeline: Sendable {
    private struct State {
        var timeline: Timeline
        var isDelivering: Bool = false
    }

    private let state: Locked<State>
    private let report: @Sendable (Engine.Event) -> Void

    init(_ timeline: Timeline, report: @escaping @Sendable (Engine.Event) -> Void) {
        (state, self.report) = (Locked(State(timeline: timeline)), report)
    }

    var progress: Engine.Progress? { state.withLock { $0.timeline.progress } }

    func position(inTrack token: TrackToken) -> Double? { state.withLock { $0.timeline.position(inTrack: token) } }

    @discardableResult
    func change<Result>(_ body: (inout Timeline) -> Result) -> Result {
        let (result, mustDeliver) = state.withLock { state in
            let result = body(&state.timeline)
            state.timeline.settle()
            let mustDeliver = !state.isDelivering && !state.timeline.events.isEmpty
            if mustDeliver { state.isDelivering = true }
            return (result, mustDeliver)
        }
        while mustDeliver, let event = takeEvent() { report(event) }
        return result
    }

    private func takeEvent() -> Engine.Event? {
        state.withLock { state in
            state.isDelivering = !state.timeline.events.isEmpty
            return state.isDelivering ? state.timeline.events.removeFirst() : nil
        }
    }
}
