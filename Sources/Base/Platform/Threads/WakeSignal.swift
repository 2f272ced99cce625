import Glibc

/// Wakes one sleeping thread. A ring that comes first is kept, so none is lost.
/// Sendable because the condition variable is used only with the flag's mutex.
public final class WakeSignal: @unchecked Sendable {
    /// A longer wait is cut to this, which is about three years.
    private static let longestWait: TimeSpan = .seconds(100_000_000)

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

    /// Sleeps until the signal rings. Returns false if there is a limit, and it ran out first.
    @discardableResult
    public func wait(upTo limit: TimeSpan? = nil) -> Bool {
        pthread_mutex_lock(hasRung.mutex)
        defer { pthread_mutex_unlock(hasRung.mutex) }
        if let limit {
            var deadline = (Instant.now + limit.clamped(to: TimeSpan.zero...Self.longestWait)).asTimespec
            var hasTimeLeft = true
            while !hasRung.state, hasTimeLeft {
                hasTimeLeft = pthread_cond_timedwait(condition, hasRung.mutex, &deadline) == 0
            }
        } else {
            while !hasRung.state { pthread_cond_wait(condition, hasRung.mutex) }
        }
        return exchange(&hasRung.state, with: false)
    }
}
