import Platform

/// Runs a scan's file work on other threads, so that it uses every core and can walk away from a hung mount.
final class ScanWorkers<Result: Sendable>: Sendable {
    struct Stalled: Error, CustomStringConvertible {
        var description: String { "it has not responded for \(Int(ScanWorkers.patienceSeconds)) seconds" }
    }

    private struct State {
        var results: [Result] = []
        var unfinished: Int = 0
        var lastSign: Double = Time.monotonic
    }

    /// Longer than a sleeping disk takes to spin up.
    static var patienceSeconds: Double { 30 }

    private let pool: WorkerPool
    private let cancellation: CancellationToken
    private let state: Locked<State> = Locked(State())
    private let signal: WakeSignal = WakeSignal()

    init(pool: WorkerPool, cancellation: CancellationToken) { (self.pool, self.cancellation) = (pool, cancellation) }

    /// Work may submit more work.
    func submit(_ work: @escaping @Sendable () -> Result) {
        state.withLock { $0.unfinished += 1 }
        pool.submit { [self] in
            guard !cancellation.isCancelled else { return signal.ring() }
            let result = work()
            let isLast = state.withLock { state in
                state.results.append(result)
                state.unfinished -= 1
                state.lastSign = Time.monotonic
                return state.unfinished == 0
            }
            if isLast { signal.ring() }
        }
    }

    /// For work that takes long while all is well.
    func showSignOfLife() { state.withLock { $0.lastSign = Time.monotonic } }

    /// What has been finished within `seconds`, or sooner if that is everything. Nil once all has been taken.
    func collect(seconds: Double) throws -> [Result]? {
        if state.withLock({ $0.unfinished > 0 && $0.results.isEmpty }) { signal.wait(seconds: seconds) }
        guard !cancellation.isCancelled else { throw CancellationError() }
        return try state.withLock { state in
            if state.results.isEmpty {
                guard state.unfinished > 0 else { return nil }
                guard Time.monotonic - state.lastSign < Self.patienceSeconds else { throw Stalled() }
            }
            defer { state.results = [] }
            return state.results
        }
    }

    func collectAll() throws -> [Result] {
        var all: [Result] = []
        while let results = try collect(seconds: 0.25) { all += results }
        return all
    }
}
