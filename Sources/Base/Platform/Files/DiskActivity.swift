/// Counts the calls to the file system that have come back. It tells work on a slow disk from work on a hung one.
public final class DiskActivity: Sendable {
    private static let ofThisThread: TaskLocal<DiskActivity?> = TaskLocal(wrappedValue: nil)

    private let count: Locked<Int> = Locked(0)

    public init() {}

    public var callCount: Int { count.value }

    /// Runs `work`, and counts the calls that it makes.
    public func counting<Result>(_ work: () -> Result) -> Result { Self.ofThisThread.withValue(self, operation: work) }

    static func noteCall() { ofThisThread.get()?.count.withLock { $0 += 1 } }
}
