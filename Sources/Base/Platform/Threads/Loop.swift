import CLinux
import Glibc

/// The event-loop thread. Connections, commands and players all live on it, so they call each other without a hop.
/// Nothing that can block or take long may run here.
@globalActor
public actor Loop {
    public static let shared: Loop = Loop()

    public struct Readiness: Sendable {
        public let canRead: Bool
        public let canWrite: Bool
        /// The peer will send nothing more.
        public let hasHungUp: Bool
        /// The peer will not read anything either.
        public let isBroken: Bool
    }

    /// Cancelling is optional: a timer fires once and is then forgotten.
    @Loop public final class Timer {
        fileprivate let deadline: Instant
        fileprivate let action: @Loop () -> Void

        fileprivate init(deadline: Instant, action: @escaping @Loop () -> Void) {
            (self.deadline, self.action) = (deadline, action)
        }

        public func cancel() { Loop.timers.removeAll { $0 === self } }
    }

    private static let executor: LoopExecutor = LoopExecutor()
    @Loop private static var handlers: [Int32: @Loop (Readiness) -> Void] = [:]
    /// The soonest comes last.
    @Loop private static var timers: [Timer] = []
    @Loop private static var yielded: [UnsafeContinuation<Void, Never>] = []

    public nonisolated var unownedExecutor: UnownedSerialExecutor { Self.executor.asUnownedSerialExecutor() }

    /// For a C library's callback that runs inside a call which the loop has made. Traps on any other thread.
    public static func assumeIsolated<Result>(_ body: @Loop () throws -> Result) rethrows -> Result {
        shared.preconditionIsolated()
        return try withoutActuallyEscaping(body) { body in try unsafeBitCast(body, to: (() throws -> Result).self)() }
    }

    /// Makes the calling thread the loop.
    public static func run() -> Never {
        spawn { await dispatchEvents() }
        executor.run()
    }

    /// Edge-triggered: the handler hears of readiness once, until the descriptor has been drained.
    @Loop public static func watch(
        _ descriptor: Descriptor, handler: @escaping @Loop (Readiness) -> Void
    ) throws(SystemError) {
        let events = EPOLLIN.rawValue | EPOLLOUT.rawValue | EPOLLRDHUP.rawValue | EPOLLET.rawValue
        try executor.add(descriptor.number, events: events)
        handlers[descriptor.number] = handler
    }

    @Loop public static func unwatch(_ descriptor: Descriptor) {
        epoll_ctl(executor.poller, EPOLL_CTL_DEL, descriptor.number, nil)
        handlers[descriptor.number] = nil
    }

    @discardableResult
    @Loop public static func after(_ delay: TimeSpan, _ action: @escaping @Loop () -> Void) -> Timer {
        let timer = Timer(deadline: .now + delay, action: action)
        timers.insert(timer, at: timers.lastIndex { $0.deadline > timer.deadline }.map { $0 + 1 } ?? 0)
        return timer
    }

    @Loop public static func sleep(for delay: TimeSpan) async {
        await withUnsafeContinuation { continuation in after(delay) { continuation.resume() } }
    }

    /// Lets every other ready connection have its turn.
    @Loop public static func yield() async {
        await withUnsafeContinuation { yielded.append($0) }
    }

    /// Starts a task on the loop, from any thread. Tasks from one thread start in order.
    /// Use this instead of `Task`, whose continuations would resume by way of the global pool.
    @discardableResult
    public static func spawn<Result: Sendable>(_ action: @escaping @Loop () async -> Result) -> Task<Result, Never> {
        Task(executorPreference: executor, operation: action)
    }

    @Loop private static func dispatchEvents() async {
        var events = [epoll_event](repeating: epoll_event(), count: 256)
        while true {
            // Waits until the jobs that the last events resumed have run.
            await withUnsafeContinuation { executor.resumeWhenIdle($0) }
            let wait = yielded.isEmpty ? timers.last.map { max(.zero, $0.deadline - .now) } : .zero
            let count = executor.poll(into: &events, waitingUpTo: wait)
            for event in events.prefix(count) {
                let flags = event.events
                let isBroken = flags & (EPOLLHUP.rawValue | EPOLLERR.rawValue) != 0
                let hasHungUp = isBroken || flags & EPOLLRDHUP.rawValue != 0
                handlers[event.data.fd]?(
                    Readiness(
                        canRead: hasHungUp || flags & EPOLLIN.rawValue != 0,
                        canWrite: hasHungUp || flags & EPOLLOUT.rawValue != 0, hasHungUp: hasHungUp, isBroken: isBroken)
                )
            }
            while let timer = timers.last, timer.deadline <= .now { timers.removeLast().action() }
            for continuation in yielded { continuation.resume() }
            yielded.removeAll(keepingCapacity: true)
        }
    }
}

/// Runs the loop's jobs, and wakes it through an eventfd only when it is asleep.
private final class LoopExecutor: SerialExecutor, TaskExecutor {
    private struct State {
        var jobs: [UnownedJob] = []
        /// How many of them have been started.
        var started: Int = 0
        var isPolling: Bool = false
        var dispatcher: UnsafeContinuation<Void, Never>?
    }

    private static let jobsPerTurn: Int = 256

    let poller: Int32 = epoll_create1(Int32(EPOLL_CLOEXEC))
    private let alarm: Int32 = eventfd(0, Int32(EFD_CLOEXEC | EFD_NONBLOCK))
    private let state: Locked<State> = Locked(State())

    init() {
        // Each write is a new edge, so the counter never needs to be read.
        try? add(alarm, events: EPOLLIN.rawValue | EPOLLET.rawValue)
    }

    func add(_ descriptor: Int32, events: UInt32) throws(SystemError) {
        var event = epoll_event(events: events, data: epoll_data_t(fd: descriptor))
        try SystemError.check("watch a descriptor") { epoll_ctl(poller, EPOLL_CTL_ADD, descriptor, &event) }
    }

    func enqueue(_ job: consuming ExecutorJob) {
        let job = UnownedJob(job)
        let mustWake = state.withLock { state in
            state.jobs.append(job)
            defer { state.isPolling = false }
            return state.isPolling
        }
        if mustWake { eventfd_write(alarm, 1) }
    }

    func resumeWhenIdle(_ dispatcher: UnsafeContinuation<Void, Never>) {
        state.withLock { $0.dispatcher = dispatcher }
    }

    func poll(into events: inout [epoll_event], waitingUpTo wait: TimeSpan?) -> Int {
        let maySleep = state.withLock { state in
            state.isPolling = state.started == state.jobs.count
            return state.isPolling
        }
        let milliseconds = maySleep ? wait.map { Int32(clamping: ($0.microseconds + 999) / 1000) } ?? -1 : 0
        let count = epoll_wait(poller, &events, Int32(events.count), milliseconds)
        state.withLock { $0.isPolling = false }
        return max(0, Int(count))
    }

    func run() -> Never {
        while true {
            let (job, dispatcher): (UnownedJob?, UnsafeContinuation<Void, Never>?) = state.withLock { state in
                // Jobs that keep making more jobs must not keep events waiting for ever.
                if state.started == state.jobs.count || state.started == Self.jobsPerTurn {
                    state.jobs.removeFirst(state.started)
                    state.started = 0
                    return (nil, state.dispatcher.take())
                }
                state.started += 1
                return (state.jobs[state.started - 1], nil)
            }
            job?.runSynchronously(isolatedTo: asUnownedSerialExecutor(), taskExecutor: asUnownedTaskExecutor())
            dispatcher?.resume()
        }
    }
}
