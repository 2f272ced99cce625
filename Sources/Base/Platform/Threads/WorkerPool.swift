/// Threads for work that blocks or takes long. They start on demand and sleep without a timer.
/// A pool of one thread also serves as an actor's executor.
public final class WorkerPool: SerialExecutor {
    private typealias Work = @Sendable () -> Void

    private struct State {
        var waiting: ArraySlice<Work> = []
        var sleepers: [WakeSignal] = []
        var threads: Int = 0
    }

    private let name: String
    private let limit: Int
    private let priority: Thread.Priority
    private let state: Locked<State> = Locked(State())

    /// For the file system. It is wide because a hung mount holds each thread that touches it.
    public static let files: WorkerPool = WorkerPool(name: "files", limit: 256)

    public init(name: String, limit: Int = 1, priority: Thread.Priority = .normal) {
        (self.name, self.limit, self.priority) = (name, limit, priority)
    }

    /// Runs `work` on one of the threads. If the calling task is cancelled first, the work never starts.
    public func run<Result: Sendable>(_ work: @escaping @Sendable () throws -> Result) async throws -> Result {
        try await run { (_: CancellationToken) in try work() }
    }

    /// For long work, whose token is cancelled along with the calling task.
    /// This returns only when the work has, so the caller may lend it what it owns.
    public func run<Result: Sendable>(_ work: @escaping @Sendable (CancellationToken) throws -> Result) async throws
        -> Result
    {
        let token = CancellationToken()
        @Sendable func workUnlessCancelled() throws -> Result {
            try token.check()
            return try work(token)
        }
        return try await withTaskCancellationHandler {
            try await withUnsafeThrowingContinuation { continuation in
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

    public func submit(_ work: @escaping @Sendable () -> Void) {
        let (sleeper, needsThread): (WakeSignal?, Bool) = state.withLock { state in
            state.waiting.append(work)
            if let sleeper = state.sleepers.popLast() { return (sleeper, false) }
            guard state.threads < limit else { return (nil, false) }
            state.threads += 1
            return (nil, true)
        }
        sleeper?.ring()
        if needsThread, !Thread.start(named: name, serve) { state.withLock { $0.threads -= 1 } }
    }

    @Sendable private func serve() {
        Thread.adopt(priority)
        let doorbell = WakeSignal()
        while true {
            let work: Work? = state.withLock { state in
                guard let work = state.waiting.first else {
                    state.waiting = []
                    state.sleepers.append(doorbell)
                    return nil
                }
                // A slice keeps what it drops alive, and with it all that the work captured.
                state.waiting[state.waiting.startIndex] = {}
                state.waiting.removeFirst()
                return work
            }
            if let work { work() } else { doorbell.wait() }
        }
    }
}
