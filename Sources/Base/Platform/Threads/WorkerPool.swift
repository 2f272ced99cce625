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

    /// What a thread does next.
    private enum Step {
        case work(Work)
        case sleep
        case end
    }

    /// What the threads share.
    private struct State {
        var waiting: ArraySlice<Work> = []
        var sleepers: [WakeSignal] = []
        var threads: Int = 0
        var threadLimit: Int
        /// A thread that finds no work ends if this many are asleep.
        var sleeperLimit: Int

        mutating func add(_ work: @escaping Work) -> Taker {
            waiting.append(work)
            if let sleeper = sleepers.popLast() { return .sleeper(sleeper) }
            guard threads < threadLimit else { return .nextFreeThread }
            threads += 1
            return .newThread
        }

        /// Takes the oldest work. If there is none, the thread ends, or is noted as asleep on `signal`.
        mutating func takeStep(signal: WakeSignal) -> Step {
            guard threads - sleepers.count <= threadLimit else {
                threads -= 1
                return .end
            }
            if let work = waiting.first {
                // A slice keeps what it drops alive, and with it all that the work captured.
                waiting[waiting.startIndex] = {}
                waiting.removeFirst()
                return .work(work)
            }
            waiting = []
            guard sleepers.count < sleeperLimit else {
                threads -= 1
                return .end
            }
            sleepers.append(signal)
            return .sleep
        }
    }

    /// The most threads that a wide pool keeps after a burst of work.
    private static let widestAtRest: Int = max(8, Process.coreCount + 2)

    private let name: String
    private let isSerial: Bool
    private let priority: Thread.Priority
    private let state: Locked<State>

    /// The pool for the file system. It is wide because a hung mount holds each thread that touches it.
    public static let files: WorkerPool = WorkerPool(name: "files", limit: 256)

    public init(name: String, limit: Int = 1, priority: Thread.Priority = .normal) {
        self.name = name
        isSerial = limit == 1
        self.priority = priority
        state = Locked(State(threadLimit: limit, sleeperLimit: min(limit, Self.widestAtRest)))
    }

    /// Allows more threads, or with a negative count fewer. One too many ends when its work does.
    public func widen(by count: Int) {
        state.withLock { $0.threadLimit += count }
        // New work is what starts a thread, which then takes the work that has been waiting.
        for _ in 0..<max(0, count) { submit {} }
    }

    /// From now on, each thread ends as soon as it has no work.
    public func retire() {
        let sleepers = state.withLock { state in
            state.sleeperLimit = 0
            return exchange(&state.sleepers, with: [])
        }
        for sleeper in sleepers { sleeper.ring() }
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
        precondition(isSerial, "only a pool of one thread is serial")
        let job = UnownedJob(job)
        submit { job.runSynchronously(on: self.asUnownedSerialExecutor()) }
    }

    /// Hands `work` to one of the threads, and returns at once.
    public func submit(_ work: @escaping @Sendable () -> Void) {
        let taker = state.withLock { $0.add(work) }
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
            switch state.withLock({ $0.takeStep(signal: signal) }) {
            case .work(let work): work()
            case .sleep: signal.wait()
            case .end: return
            }
        }
    }
}
