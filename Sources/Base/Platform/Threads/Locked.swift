import Glibc

/// State behind a pthread mutex. ThreadSanitizer understands that, but not `Synchronization.Mutex`.
/// It is Sendable because the state is reached only while the mutex is held.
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

    /// The whole state. Reading and writing each take the lock, so a change in place needs `withLock`.
    public var value: State {
        get { withLock { $0 } }
        set { withLock { $0 = newValue } }
    }
}
