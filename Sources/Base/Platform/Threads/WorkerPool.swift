/// Threads for work that blocks or takes long. They start on demand and sleep without a timer.
/// A pool of one thread also serves as an actor's executor.
public final class WorkerPool: SerialExecutor {
    private typealias Work = @Sendable () -> Void

    /// Who is to take up new work.
    private enum Taker {
        case sleeper(WakeSignal)
        case newThread
        /// All threads are busy, and the first that is done takes it.
        case nextFreeThread
    }

    /// What the threads share.
    private struct State {
        var waiting: ArraySlice<Work> = []
        var sleepers: [WakeSignal] = []
        var threads: Int = 0

        mutating func add(_ work: @escaping Work, threadLimit: Int) -> Taker {
            waiting.append(work)
            if let sleeper = sleepers.popLast() { return .sleeper(sleeper) }
            guard threads < threadLimit else { return .nextFreeThread }
            threads += 1
            return .newThread
        }

        /// Takes the oldest work. If there is none, the thread is noted as asleep on `signal`.
        mutating func takeWork(orSleepOn signal: WakeSignal) -> Work? {
            guard let work = waiting.first else {
                waiting = []
                sleepers.append(signal)
                return nil
            }
            // A slice keeps what it drops alive, and with it all that the work captured.
            waiting[waiting.startIndex] = {}
            waiting.removeFirst()
            return work
        }
    }

    private let name: String
    private let limit: Int
    private let priority: Thread.Priority
    private let state: Locked<State> = Locked(State())

    /// The pool for the file system. It is wide because a hung mount holds each thread that touches it.
    public static let files: WorkerPool = WorkerPool(name: "files", limit: 256)

    public init(name: String, limit: Int = 1, priority: Thread.Priority = .normal) {
        self.name = name
        self.limit = limit
        self.priority = priority
    }

    /// Runs `work` on one of the threads. If the calling task is cancelled first, the work never starts.
    public func run<Result: Sendable>(_ work: @escaping @Sendable () throws -> Result) async throws -> Result {
        try await run { (_: CancellationToken) in try work() }
    }

    /// Runs long work, whose token is cancelled along with the calling task.
    /// This returns only when the work has, so the caller may lend it what it owns.
    public func run<Result: Sendable>(
        isolation: isolated (any Actor)? = #isolation, _ work: @escaping @Sendable (CancellationToken) throws -> Result
    ) async throws -> Result {
        let token = CancellationToken()
        @Sendable func workUnlessCancelled() throws -> Result {
            try token.check()
            return try work(token)
        }
        return try await withTaskCancellationHandler {
            // Naming the isolation keeps this closure on the caller's actor. A hop would let the loop send one part of
            // a long reply before the worker had been given the next.
            try await withUnsafeThrowingContinuation(isolation: isolation) { continuation in
                submit { continuation.resume(with: Swift.Result(catching: workUnlessCancelled)) }
            }
        } onCancel: {
            token.cancel()
        }
    }

    public func enqueue(_ job: consuming ExecutorJob) {
        precondition(limit == 1, "only a pool of one thread is serial")
        let job = UnownedJob(job)
        submit { job.runSynchronously(on: self.asUnownedSerialExecutor()) }
    }

    /// Hands `work` to one of the threads, and returns at once.
    public func submit(_ work: @escaping @Sendable () -> Void) {
        let taker = state.withLock { $0.add(work, threadLimit: limit) }
        switch taker {
        case .sleeper(let signal):
            signal.ring()
        case .newThread:
            let hasStarted = Thread.start(named: name, serve)
            if !hasStarted { state.withLock { $0.threads -= 1 } }
        case .nextFreeThread:
            break
        }
    }

    @Sendable private func serve() {
        Thread.adopt(priority)
        let signal = WakeSignal()
        while true {
            let work = state.withLock { $0.takeWork(orSleepOn: signal) }
            if let work { work() } else { signal.wait() }
        }
    }
}
