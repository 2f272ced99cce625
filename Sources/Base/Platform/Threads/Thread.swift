import CLinux
import Glibc

public enum Thread {
    /// The lower ones let playback and clients go first when the processors are busy. Each is a niceness.
    public enum Priority: Int32, Sendable {
        case normal = 0
        case low = 5
        case lowest = 15
    }

    private final class Start {
        let name: String
        let body: @Sendable () -> Void

        init(name: String, body: @escaping @Sendable () -> Void) { (self.name, self.body) = (name, body) }
    }

    /// Starts a detached thread. Returns false if the system has none left to give.
    @discardableResult
    public static func start(named name: String, _ body: @escaping @Sendable () -> Void) -> Bool {
        let start = Unmanaged.passRetained(Start(name: name, body: body))
        let entry: @convention(c) (UnsafeMutableRawPointer?) -> UnsafeMutableRawPointer? = { argument in
            guard let argument else { return nil }
            let start = Unmanaged<Start>.fromOpaque(argument).takeRetainedValue()
            linux_name_thread(start.name)
            start.body()
            return nil
        }
        var attributes = pthread_attr_t()
        pthread_attr_init(&attributes)
        defer { pthread_attr_destroy(&attributes) }
        pthread_attr_setstacksize(&attributes, 2 << 20)
        pthread_attr_setdetachstate(&attributes, Int32(PTHREAD_CREATE_DETACHED))
        var thread = pthread_t()
        guard pthread_create(&thread, &attributes, entry, start.toOpaque()) == 0 else {
            start.release()
            Log.error("cannot start the \(name) thread")
            return false
        }
        return true
    }

    static func adopt(_ priority: Priority) {
        if priority != .normal { linux_lower_thread_priority(priority.rawValue) }
    }
}

/// State behind a pthread mutex, which ThreadSanitizer understands and `Synchronization.Mutex` is not.
/// Sendable because the state is reached only while the mutex is held.
public final class Locked<State>: @unchecked Sendable {
    @usableFromInline let mutex: UnsafeMutablePointer<pthread_mutex_t> = .allocate(capacity: 1)
    @usableFromInline var state: State

    public init(_ state: State) {
        self.state = state
        pthread_mutex_init(mutex, nil)
    }

    deinit {
        pthread_mutex_destroy(mutex)
        mutex.deallocate()
    }

    @inlinable public func withLock<Result, Failure>(
        _ body: (inout State) throws(Failure) -> Result
    ) throws(Failure) -> Result {
        pthread_mutex_lock(mutex)
        defer { pthread_mutex_unlock(mutex) }
        return try body(&state)
    }

    public var value: State {
        get { withLock { $0 } }
        set { withLock { $0 = newValue } }
    }
}

/// Wakes one sleeping thread. A ring that comes first is kept, so none is lost.
/// Sendable because the condition variable is used only with the flag's mutex.
public final class WakeSignal: @unchecked Sendable {
    private let hasRung: Locked<Bool> = Locked(false)
    private let condition: UnsafeMutablePointer<pthread_cond_t> = .allocate(capacity: 1)

    public init() {
        var attributes = pthread_condattr_t()
        pthread_condattr_init(&attributes)
        pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC)
        pthread_cond_init(condition, &attributes)
    }

    deinit {
        pthread_cond_destroy(condition)
        condition.deallocate()
    }

    public func ring() {
        hasRung.value = true
        pthread_cond_signal(condition)
    }

    /// Returns false if the time ran out first.
    @discardableResult
    public func wait(upTo limit: TimeSpan) -> Bool { wait(seconds: limit.seconds) }

    @discardableResult
    public func wait(seconds: Double? = nil) -> Bool {
        pthread_mutex_lock(hasRung.mutex)
        defer { pthread_mutex_unlock(hasRung.mutex) }
        if let seconds {
            let end = Time.monotonic + seconds.clamped(to: 0...1e8)
            var deadline = timespec(tv_sec: Int(end), tv_nsec: Int((end - end.rounded(.down)) * 999_999_999))
            while !hasRung.state, pthread_cond_timedwait(condition, hasRung.mutex, &deadline) == 0 {}
        } else {
            while !hasRung.state { pthread_cond_wait(condition, hasRung.mutex) }
        }
        defer { hasRung.state = false }
        return hasRung.state
    }
}
