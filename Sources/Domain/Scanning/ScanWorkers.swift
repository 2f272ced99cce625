import Platform

/// Runs a scan's file work on other threads, so that it uses every core and can walk away from a hung mount.
final class ScanWorkers<Result: Sendable>: Sendable {
    /// The error of a source on which no work has moved on for too long.
    struct Stalled: Error, CustomStringConvertible {
        var description: String { "it has not responded for \(ScanWorkers.stallLimit.wholeSeconds) seconds" }
    }

    /// What the workers share with the thread that collects.
    private struct State {
        /// The results that have not been collected yet.
        var results: [Result] = []
        var unfinishedCount: Int = 0
        var lastSignOfLife: Instant = .now
    }

    /// How long work may show no sign of life. It is longer than a sleeping disk takes to spin up.
    private static var stallLimit: TimeSpan { .seconds(30) }
    private static var timeBetweenStallChecks: TimeSpan { .milliseconds(250) }

    private let pool: WorkerPool
    private let cancellation: CancellationToken
    private let state: Locked<State> = Locked(State())
    /// Rings when all work is done, or some has been dropped.
    private let signal: WakeSignal = WakeSignal()

    init(pool: WorkerPool, cancellation: CancellationToken) {
        self.pool = pool
        self.cancellation = cancellation
    }

    /// Queues work, which may itself submit more. Once the scan is cancelled, work that has not begun is dropped.
    func submit(_ work: @escaping @Sendable () -> Result) {
        state.withLock { $0.unfinishedCount += 1 }
        pool.submit { [self] in
            guard !cancellation.isCancelled else { return signal.ring() }
            let result = work()
            let isLast = state.withLock { state in
                state.results.append(result)
                state.unfinishedCount -= 1
                state.lastSignOfLife = .now
                return state.unfinishedCount == 0
            }
            if isLast { signal.ring() }
        }
    }

    /// Tells that work which takes long is moving on.
    func showSignOfLife() { state.withLock { $0.lastSignOfLife = .now } }

    /// The results since the last call. If there are none, it first waits for all work to end, but only up to `limit`.
    /// Nil once all have been taken.
    func collect(upTo limit: TimeSpan) throws -> [Result]? {
        let mustWait = state.withLock { $0.unfinishedCount > 0 && $0.results.isEmpty }
        if mustWait { signal.wait(upTo: limit) }
        try cancellation.check()
        return try state.withLock { state in
            if state.results.isEmpty {
                guard state.unfinishedCount > 0 else { return nil }
                guard .now - state.lastSignOfLife < Self.stallLimit else { throw Stalled() }
            }
            return exchange(&state.results, with: [])
        }
    }

    /// Waits for all work to end, and returns its results.
    func collectAll() throws -> [Result] {
        var all: [Result] = []
        while let results = try collect(upTo: Self.timeBetweenStallChecks) { all += results }
        return all
    }
}
