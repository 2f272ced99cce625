import Glibc

/// Proves, in debug builds, that the event loop never makes a call that can block.
public enum BlockingCheck {
    /// The loop's thread, once clients are served. Before that nobody waits for it.
    private static let servingThread: Locked<pthread_t?> = Locked(nil)

    static var isOnLoop: Bool { servingThread.value == pthread_self() }

    @Loop public static func begin() { servingThread.value = pthread_self() }

    /// Call this at the start of whatever can block.
    public static func assertOffLoop(_ function: StaticString = #function) {
        assert(!isOnLoop, "\(function) can block, and was called on the event loop")
    }
}
