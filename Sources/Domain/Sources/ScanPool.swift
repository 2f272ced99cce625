import Platform

/// The threads that scan one source. They are many while they wait for a network, and few on a spinning disk.
public final class ScanPool: Sendable {
    /// The work that has ended since the number of threads was last judged.
    private struct Period {
        let start: Instant = .now
        let processTimeAtStart: TimeSpan = Process.processorTime
        var workCount: Int = 0
        /// How much of it has had to wait.
        var waitCount: Int = 0
        /// Whether any has waited for blocks that the kernel did not have in its cache.
        var hasWaitedForBlocks: Bool = false

        var wantedWidth: Int {
            let capacity = (.now - start).seconds * Double(Process.coreCount)
            let isBusy = (Process.processorTime - processTimeAtStart).seconds >= ScanPool.busyShare * capacity
            let mostlyWaits = 2 * waitCount > workCount
            return mostlyWaits && !isBusy ? ScanPool.most : ScanPool.usual
        }
    }

    public static let most: Int = 32
    /// More would make a disk's head jump between folders.
    private static let fewest: Int = 3
    private static let usual: Int = Process.coreCount.clamped(to: fewest...most)
    /// With this share of all processors in use, further threads would gain nothing.
    private static let busyShare: Double = 0.75
    private static let periodLength: TimeSpan = .milliseconds(30)

    public let threads: WorkerPool = WorkerPool(name: "scan", limit: usual, priority: .lowest)
    /// The most threads that should wait for the source's disk at a time.
    private let limitOfDisk: Locked<Int> = Locked(usual)
    private let state: Locked<(width: Int, period: Period)> = Locked((usual, Period()))

    /// Takes this folder's disk for that of the source. May block.
    public func adoptDisk(of folder: FilePath, status: FileStatus) {
        limitOfDisk.value =
            switch status.isOnSpinningDisk {
            case true?: Self.fewest
            case false?: Self.most
            case nil: Files.networkFileSystem(at: folder) == nil ? Self.usual : Self.most
            }
    }

    public func submit(_ work: @escaping @Sendable () -> Void) {
        threads.submit { [self] in
            let before = ThreadUsage()
            work()
            let after = ThreadUsage()
            let hasReadDisk = after.blocksRead > before.blocksRead
            noteWork(hasWaited: after.sleepCount > before.sleepCount, hasReadDisk: hasReadDisk)
        }
    }

    /// At the end of a period, moves the number of threads towards what would have suited it, by a factor of two at most.
    private func noteWork(hasWaited: Bool, hasReadDisk: Bool) {
        state.withLock { state in
            state.period.workCount += 1
            if hasWaited { state.period.waitCount += 1 }
            if hasWaited && hasReadDisk { state.period.hasWaitedForBlocks = true }
            guard .now - state.period.start >= Self.periodLength else { return }
            let limit = state.period.hasWaitedForBlocks ? limitOfDisk.value : Self.most
            let width = min(state.period.wantedWidth, limit).clamped(to: state.width / 2...state.width * 2)
            threads.widen(by: width - state.width)
            state = (width, Period())
        }
    }
}
