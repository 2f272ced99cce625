/// Notes each call to the file system that comes back. It tells work on a slow disk from work on a hung one.
public final class DiskActivity: Sendable {
    private static let ofThisThread: TaskLocal<DiskActivity?> = TaskLocal(wrappedValue: nil)

    private let lastCall: Locked<Instant?> = Locked(nil)

    public init() {}

    /// Nil until a call has come back.
    public var latest: Instant? { lastCall.value }

    /// Runs `work`, and notes the calls that it makes.
    public func watching<Result>(_ work: () -> Result) -> Result { Self.ofThisThread.withValue(self, operation: work) }

    static func noteCall() { ofThisThread.get()?.lastCall.value = .now }
}
