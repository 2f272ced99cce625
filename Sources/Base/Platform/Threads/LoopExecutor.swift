import CLinux
import Glibc

/// Runs the loop's jobs, and wakes it through an eventfd only when it is asleep.
final class LoopExecutor: SerialExecutor, TaskExecutor {
    /// What the loop's thread does next.
    private enum Step {
        case run(UnownedJob)
        /// Lets the task that polls for events go on, if it is waiting.
        case endTurn(dispatcher: UnsafeContinuation<Void, Never>?)
    }

    /// What the loop shares with the threads that give it jobs.
    private struct State {
        var jobs: [UnownedJob] = []
        /// How many of the jobs have been started.
        var started: Int = 0
        /// Whether the loop is asleep in `poll`, or about to be.
        var isPolling: Bool = false
        var dispatcher: UnsafeContinuation<Void, Never>?

        var hasJobsToStart: Bool { started < jobs.count }

        mutating func takeStep() -> Step {
            if hasJobsToStart, started < jobsPerTurn {
                started += 1
                return .run(jobs[started - 1])
            }
            jobs.removeFirst(started)
            started = 0
            return .endTurn(dispatcher: dispatcher.take())
        }
    }

    /// The most jobs between two polls. Jobs that keep making more jobs must not keep events waiting for ever.
    private static let jobsPerTurn: Int = 256
    /// The timeout with which `epoll_wait` waits for ever.
    private static let noTimeout: Int32 = -1

    private let poller: Int32 = epoll_create1(Int32(EPOLL_CLOEXEC))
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

    func remove(_ descriptor: Int32) { epoll_ctl(poller, EPOLL_CTL_DEL, descriptor, nil) }

    func enqueue(_ job: consuming ExecutorJob) {
        let job = UnownedJob(job)
        let mustWake = state.withLock { state in
            state.jobs.append(job)
            return exchange(&state.isPolling, with: false)
        }
        if mustWake { eventfd_write(alarm, 1) }
    }

    /// Resumes the dispatcher at the end of this turn.
    func resumeWhenIdle(_ dispatcher: UnsafeContinuation<Void, Never>) {
        state.withLock { $0.dispatcher = dispatcher }
    }

    /// Fills the start of `events` and returns how many there are. It does not sleep while jobs are waiting.
    func poll(into events: inout [epoll_event], waitingUpTo wait: TimeSpan?) -> Int {
        let maySleep = state.withLock { state in
            state.isPolling = !state.hasJobsToStart
            return state.isPolling
        }
        let timeout = maySleep ? Self.timeout(for: wait) : 0
        let count = epoll_wait(poller, &events, Int32(events.count), timeout)
        state.withLock { $0.isPolling = false }
        return max(0, Int(count))
    }

    func run() -> Never {
        while true {
            let step = state.withLock { $0.takeStep() }
            switch step {
            case .run(let job):
                job.runSynchronously(isolatedTo: asUnownedSerialExecutor(), taskExecutor: asUnownedTaskExecutor())
            case .endTurn(let dispatcher):
                dispatcher?.resume()
            }
        }
    }

    /// The wait in milliseconds. It is rounded up, so that the loop does not wake before a timer is due.
    private static func timeout(for wait: TimeSpan?) -> Int32 {
        guard let wait else { return noTimeout }
        return Int32(clamping: (wait.microseconds + 999) / 1000)
    }
}
