import Platform

/// The threads that touch one source. Each has its own, so that one which hangs stalls no other.
public struct SourceThreads: Sendable {
    /// How many reads for clients may be under way in the source, in one of its top folders, and so on down.
    private static let readLimits: [Int] = [256, 64, 16, 8, 4, 2, 1]

    public let scan: ScanPool = ScanPool()
    /// For making offline copies.
    public let offline: WorkerPool = WorkerPool(name: "offline", priority: .lowest)

    /// For reads that a client waits for, which pass the gate first.
    let files: WorkerPool = WorkerPool(name: "files", limit: readLimits[0])
    let gate: Gate = Gate(limits: readLimits)

    func retire() {
        for pool in [scan.threads, offline, files] { pool.retire() }
    }
}
