import CLinux
import Glibc

/// The running process and its surroundings.
public enum Process {
    public static var id: Int { Int(getpid()) }
    public static var isRoot: Bool { geteuid() == 0 }
    public static var coreCount: Int { max(1, sysconf(Int32(_SC_NPROCESSORS_ONLN))) }

    /// The command line without the program's name.
    /// Swift's `CommandLine` looks for it through /proc, and is empty in a chroot or an emulator where that fails.
    public static var arguments: [Bytes] {
        var words: [Bytes] = []
        while let word = linux_argument(words.count) { words.append(Bytes(cString: word)) }
        return Array(words.dropFirst())
    }

    /// The value of an environment variable. Nil when it is unset or empty.
    public static func environment(_ name: String) -> Bytes? {
        guard let value = getenv(name).map({ Bytes(cString: $0) }), !value.isEmpty else { return nil }
        return value
    }

    /// Sets an environment variable. That is safe only before any thread has started.
    public static func setEnvironment(_ name: String, to value: Bytes) { _ = value.withCString { setenv(name, $0, 1) } }

    public static var hostName: Bytes {
        let lengthLimit = 256
        var name = [CChar](repeating: 0, count: lengthLimit + 1)
        gethostname(&name, lengthLimit)
        return Bytes(cString: name)
    }

    public static var workingDirectory: FilePath { (try? Files.realPath(".")) ?? "/" }

    public static func print(_ text: String) { _ = write(STDOUT_FILENO, text, text.utf8.count) }

    /// Ends the process at once. It skips exit handlers, which would destroy what other threads may still use.
    public static func exit(_ status: Int32) -> Never { _exit(status) }

    /// Allows as many open descriptors as the system does, and returns that number.
    public static func raiseDescriptorLimit() -> Int { linux_raise_descriptor_limit() }

    /// Limits malloc to about one arena for each core.
    /// An arena for each of many short-lived threads would keep freed memory from being used again.
    public static func limitAllocatorArenas() { mallopt(M_ARENA_MAX, Int32(clamping: coreCount + 1)) }

    public static func returnFreedMemory() { malloc_trim(0) }

    /// What all threads have used so far.
    public static var processorTime: TimeSpan {
        var time = timespec()
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time)
        return .microseconds(time.tv_sec * 1_000_000 + time.tv_nsec / 1000)
    }
}
