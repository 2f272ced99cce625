/// Tells work on another thread that its result is no longer wanted. The work looks at it between its steps.
public final class CancellationToken: Sendable {
    private let flag: Locked<Bool> = Locked(false)

    public init() {}

    public var isCancelled: Bool { flag.value }

    public func cancel() { flag.value = true }

    /// Throws `CancellationError` once it has been cancelled.
    public func check() throws {
        if isCancelled { throw CancellationError() }
    }
}
