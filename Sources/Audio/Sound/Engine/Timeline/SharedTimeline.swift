import Platform

/// The timeline behind its lock. Events are delivered outside the lock, so a handler may call the engine.
final class SharedTimeline: Sendable {
    /// What the lock guards.
    private struct State {
        var timeline: Timeline
        /// Whether some thread is reporting events. It reports those of other threads too, which keeps their order.
        var isDelivering: Bool = false
    }

    private let state: Locked<State>
    private let report: @Sendable (Engine.Event) -> Void

    init(_ timeline: Timeline, report: @escaping @Sendable (Engine.Event) -> Void) {
        state = Locked(State(timeline: timeline))
        self.report = report
    }

    var progress: Engine.Progress? { state.withLock { $0.timeline.progress } }

    func position(inTrack token: TrackToken) -> TimeSpan? { state.withLock { $0.timeline.position(inTrack: token) } }

    /// Edits the timeline, lets it draw the consequences, and reports the events that come of them.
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
