import CLinux
import Glibc

/// The event-loop thread. Connections, commands and players all live on it, so they call each other without a hop.
/// Nothing that can block or take long may run here.
@globalActor
public actor Loop {
    public static let shared: Loop = Loop()

    /// What a watched descriptor is ready for.
    public struct Readiness: Sendable {
        public let canRead: Bool
        public let canWrite: Bool
        /// The peer will send nothing more.
        public let hasHungUp: Bool
        /// The peer will not read anything either.
        public let isBroken: Bool

        fileprivate init(epollFlags flags: UInt32) {
            isBroken = flags & (EPOLLHUP.rawValue | EPOLLERR.rawValue) != 0
            hasHungUp = isBroken || flags & EPOLLRDHUP.rawValue != 0
            canRead = hasHungUp || flags & EPOLLIN.rawValue != 0
            canWrite = hasHungUp || flags & EPOLLOUT.rawValue != 0
        }
    }

    /// An action that waits for its time. Cancelling is optional: a timer fires once and is then forgotten.
    @Loop public final class Timer {
        fileprivate let deadline: Instant
        fileprivate let action: @Loop () -> Void

        fileprivate init(deadline: Instant, action: @escaping @Loop () -> Void) {
            self.deadline = deadline
            self.action = action
        }

        public func cancel() { Loop.timers.removeAll { $0 === self } }
    }

    private static let eventsPerPoll: Int = 256
    private static let executor: LoopExecutor = LoopExecutor()
    @Loop private static var handlers: [Int32: @Loop (Readiness) -> Void] = [:]
    /// The timers that have not fired. The soonest comes last.
    @Loop private static var timers: [Timer] = []
    /// The tasks that wait in `yield`.
    @Loop private static var yielded: [UnsafeContinuation<Void, Never>] = []

    public nonisolated var unownedExecutor: UnownedSerialExecutor { Self.executor.asUnownedSerialExecutor() }

    /// Runs `body` as part of the loop, and traps on any other thread.
    /// It is for a C library's callback that runs inside a call which the loop has made.
    public static func assumeIsolated<Result>(_ body: @Loop () throws -> Result) rethrows -> Result {
        shared.preconditionIsolated()
        return try withoutActuallyEscaping(body) { body in try unsafeBitCast(body, to: (() throws -> Result).self)() }
    }

    /// Makes the calling thread the loop.
    public static func run() -> Never {
        spawn { await dispatchEvents() }
        executor.run()
    }

    /// Calls `handler` when a descriptor becomes ready.
    /// It is edge-triggered: the handler hears of readiness once, until the descriptor has been drained.
    @Loop public static func watch(
        _ descriptor: Descriptor, handler: @escaping @Loop (Readiness) -> Void
    ) throws(SystemError) {
        let events = EPOLLIN.rawValue | EPOLLOUT.rawValue | EPOLLRDHUP.rawValue | EPOLLET.rawValue
        try executor.add(descriptor.number, events: events)
        handlers[descriptor.number] = handler
    }

    @Loop public static func unwatch(_ descriptor: Descriptor) {
        executor.remove(descriptor.number)
        handlers[descriptor.number] = nil
    }

    @discardableResult
    @Loop public static func after(_ delay: TimeSpan, _ action: @escaping @Loop () -> Void) -> Timer {
        let timer = Timer(deadline: .now + delay, action: action)
        let lastLater = timers.lastIndex { $0.deadline > timer.deadline }
        timers.insert(timer, at: lastLater.map { $0 + 1 } ?? 0)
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

    /// As `spawn`, for work that can fail. The caller must await the task, or its error is lost.
    public static func spawnThrowing<Result: Sendable>(
        _ action: @escaping @Loop () async throws -> Result
    ) -> Task<Result, any Error> {
        Task(executorPreference: executor, operation: action)
    }

    @Loop private static func dispatchEvents() async {
        var events = [epoll_event](repeating: epoll_event(), count: eventsPerPoll)
        while true {
            // Waits until the jobs that the last events resumed have run.
            await withUnsafeContinuation { executor.resumeWhenIdle($0) }
            let count = executor.poll(into: &events, waitingUpTo: longestSleep)
            for event in events.prefix(count) { handlers[event.data.fd]?(Readiness(epollFlags: event.events)) }
            fireDueTimers()
            resumeYielded()
        }
    }

    /// How long the loop may sleep if no descriptor becomes ready. Nil means for ever.
    @Loop private static var longestSleep: TimeSpan? {
        guard yielded.isEmpty else { return .zero }
        return timers.last.map { max(.zero, $0.deadline - .now) }
    }

    @Loop private static func fireDueTimers() {
        while let timer = timers.last, timer.deadline <= .now {
            timers.removeLast()
            timer.action()
        }
    }

    @Loop private static func resumeYielded() {
        for continuation in yielded { continuation.resume() }
        yielded.removeAll(keepingCapacity: true)
    }
}
