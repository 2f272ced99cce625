/// The error of work on a disk that has not answered in time.
public struct Unresponsive: Error, CustomStringConvertible {
    public init() {}

    public var description: String { "it does not respond" }
}

extension Loop {
    /// The one caller who waits for some work. Of the work's result and the reasons to give up, the first counts.
    @Loop private final class Waiter<Value: Sendable> {
        private var continuation: UnsafeContinuation<Value, any Error>?
        private var result: Result<Value, any Error>?

        func wait() async throws -> Value {
            try await withUnsafeThrowingContinuation { continuation in
                if let result { continuation.resume(with: result) } else { self.continuation = continuation }
            }
        }

        func resume(with result: Result<Value, any Error>) {
            guard self.result == nil else { return }
            self.result = result
            continuation.take()?.resume(with: result)
        }
    }

    /// Runs work that may hang. If the calling task is cancelled or the time runs out, this throws at once.
    /// The work is then cancelled, and left to end when it can.
    @Loop public static func abandonable<Value: Sendable>(
        after timeLimit: TimeSpan? = nil, _ work: @escaping @Loop () async throws -> Value
    ) async throws -> Value {
        try Task.checkCancellation()
        let waiter = Waiter<Value>()
        let timer = timeLimit.map { after($0) { waiter.resume(with: .failure(Unresponsive())) } }
        let task = spawn {
            do { waiter.resume(with: .success(try await work())) } catch { waiter.resume(with: .failure(error)) }
        }
        defer {
            timer?.cancel()
            task.cancel()
        }
        return try await withTaskCancellationHandler {
            try await waiter.wait()
        } onCancel: {
            spawn { waiter.resume(with: .failure(CancellationError())) }
        }
    }
}
