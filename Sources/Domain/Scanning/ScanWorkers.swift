import Model
import Platform
import Sources

/// Runs a scan's file work on other threads, so that it uses every core and can walk away from what hangs.
final class ScanWorkers<Value: Sendable>: Sendable {
    /// What has become of the work on one file or folder.
    typealias Outcome = (uri: URI, result: Result<Value, any Error>)

    /// What the workers share with the thread that collects.
    private struct State {
        /// The outcomes that have not been collected yet.
        var outcomes: [Outcome] = []
        var waitingCount: Int = 0
        /// What each thread is working on, by the number of that work.
        var running: [Int: URI] = [:]
        var lastNumber: Int = 0
        var latestActivity: Instant?
        /// How long the collector has waited since anything last moved.
        var silence: TimeSpan = .zero
        /// Whether no call has come back since work was last given up.
        var hasJustGivenUp: Bool = false

        var isDone: Bool { waitingCount == 0 && running.isEmpty }
    }

    /// How long the disk may be silent. It is longer than a sleeping one takes to spin up.
    private static var silenceLimit: TimeSpan { .seconds(30) }
    private static var timeBetweenChecks: TimeSpan { .milliseconds(250) }
    /// Each batch costs a commit, which rewrites some pages. So the wait for one is this share of the time so far.
    private static var batchesPerTimeSoFar: Int { 8 }
    private static var longestWaitForBatch: TimeSpan { .seconds(15) }

    private let source: Source
    private let pool: ScanPool
    private let hung: HungFolders
    private let cancellation: CancellationToken
    private let activity: DiskActivity
    private let start: Instant = .now
    private let state: Locked<State> = Locked(State())
    /// Rings when all work is done, or some has been dropped.
    private let signal: WakeSignal = WakeSignal()

    init(source: Source, pool: ScanPool, hung: HungFolders, activity: DiskActivity, cancellation: CancellationToken) {
        self.activity = activity
        self.source = source
        self.pool = pool
        self.hung = hung
        self.cancellation = cancellation
    }

    /// Queues work, which may itself submit more. Once the scan is cancelled, work that has not begun is dropped.
    func submit(_ uri: URI, _ work: @escaping @Sendable () throws -> Value) {
        guard !hung.covers(uri, in: source) else {
            return state.withLock { $0.outcomes.append((uri, .failure(Unresponsive()))) }
        }
        state.withLock { $0.waitingCount += 1 }
        pool.submit { [self] in
            guard !cancellation.isCancelled else { return signal.ring() }
            // It may have been found to hang while this waited.
            let isHung = hung.covers(uri, in: source)
            let number = begin(uri)
            finish(
                number, with: (uri, isHung ? .failure(Unresponsive()) : activity.watching { Result(catching: work) }))
        }
    }

    /// The outcomes since the last call, once all work has ended or some time has passed. Nil once all have been taken.
    func collectBatch() throws -> [Outcome]? {
        let wait = TimeSpan.microseconds((.now - start).microseconds / Self.batchesPerTimeSoFar)
        let deadline = Instant.now + wait.clamped(to: Self.timeBetweenChecks...Self.longestWaitForBatch)
        guard var batch = try collect(upTo: Self.timeBetweenChecks) else { return nil }
        while .now < deadline, let outcomes = try collect(upTo: Self.timeBetweenChecks) { batch += outcomes }
        return batch
    }

    /// The outcomes since the last call. If there are none, it first waits for all work to end, but only up to `limit`.
    /// Nil once all have been taken. Work that hangs fails alone; if the work after it hangs too, this throws.
    private func collect(upTo limit: TimeSpan) throws -> [Outcome]? {
        let mustWait = state.withLock { !$0.isDone && $0.outcomes.isEmpty }
        if mustWait { signal.wait(upTo: limit) }
        try cancellation.check()
        return try state.withLock { state in
            if state.outcomes.isEmpty && state.isDone { return nil }
            let latest = activity.latest
            let hasAnswered = exchange(&state.latestActivity, with: latest) != latest
            if hasAnswered { state.hasJustGivenUp = false }
            // Waits are counted and no clock is read, since time also passes while the process is stopped.
            state.silence = hasAnswered || !state.outcomes.isEmpty ? .zero : state.silence + limit
            if state.silence >= Self.silenceLimit { try giveUp(on: &state) }
            return exchange(&state.outcomes, with: [])
        }
    }

    /// Waits for all work to end, and returns its outcomes.
    func collectAll() throws -> [Outcome] {
        var all: [Outcome] = []
        while let outcomes = try collect(upTo: Self.timeBetweenChecks) { all += outcomes }
        return all
    }

    private func begin(_ uri: URI) -> Int {
        state.withLock { state in
            state.waitingCount -= 1
            state.lastNumber += 1
            state.running[state.lastNumber] = uri
            return state.lastNumber
        }
    }

    private func finish(_ number: Int, with outcome: Outcome) {
        let isLast = state.withLock { state in
            let wasGivenUp = state.running.removeValue(forKey: number) == nil
            if wasGivenUp { hung.remove(outcome.uri) } else { state.outcomes.append(outcome) }
            return state.isDone
        }
        if isLast { signal.ring() }
    }

    private func giveUp(on state: inout State) throws {
        state.silence = .zero
        let uris = exchange(&state.running, with: [:]).values
        hung.insert(Array(uris), of: pool.threads)
        state.outcomes += uris.map { ($0, .failure(Unresponsive())) }
        let isSecondTime = exchange(&state.hasJustGivenUp, with: true)
        if isSecondTime && state.waitingCount > 0 { throw SourceOffline(reason: Unresponsive()) }
    }
}
