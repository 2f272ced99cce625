import CLinux
import Glibc

/// What the calling thread has done so far.
public struct ThreadUsage: Sendable {
    /// How often it has gone to sleep, as for a disk or the network.
    public let sleepCount: Int
    /// How much it has fetched from storage, and not from the kernel's cache.
    public let blocksRead: Int

    public init() {
        var usage = rusage()
        linux_thread_usage(&usage)
        sleepCount = usage.ru_nvcsw
        blocksRead = usage.ru_inblock
    }
}
