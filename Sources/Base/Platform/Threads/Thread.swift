import CLinux
import Glibc

/// Starts the system's threads.
public enum Thread {
    /// A thread's niceness. The lower priorities let playback and clients go first when the processors are busy.
    public enum Priority: Int32, Sendable {
        case normal = 0
        case low = 5
        case lowest = 15
    }

    /// What a new thread is handed.
    private final class Start {
        let name: String
        let body: @Sendable () -> Void

        init(name: String, body: @escaping @Sendable () -> Void) {
            self.name = name
            self.body = body
        }
    }

    private static let stackSize: Int = 2 << 20
    /// It lies below that of the sound servers and of the kernel's interrupts, which the sound goes to.
    private static let realTimePriority: Int32 = 4

    /// Starts a detached thread. Returns false if the system has none left to give.
    @discardableResult
    public static func start(named name: String, _ body: @escaping @Sendable () -> Void) -> Bool {
        let start = Unmanaged.passRetained(Start(name: name, body: body))
        let entry: @convention(c) (UnsafeMutableRawPointer?) -> UnsafeMutableRawPointer? = { argument in
            guard let argument else { return nil }
            let start = Unmanaged<Start>.fromOpaque(argument).takeRetainedValue()
            linux_name_thread(start.name)
            start.body()
            return nil
        }
        var attributes = pthread_attr_t()
        pthread_attr_init(&attributes)
        defer { pthread_attr_destroy(&attributes) }
        pthread_attr_setstacksize(&attributes, stackSize)
        pthread_attr_setdetachstate(&attributes, Int32(PTHREAD_CREATE_DETACHED))
        var thread = pthread_t()
        let status = pthread_create(&thread, &attributes, entry, start.toOpaque())
        guard status == 0 else {
            start.release()
            Log.error("cannot start the \(name) thread")
            return false
        }
        return true
    }

    /// Lets the calling thread go before all ordinary ones. Returns false if the process is not allowed to.
    public static func requestRealTime() -> Bool { linux_make_thread_real_time(realTimePriority) == 0 }

    /// Lets the calling thread run only when nothing else wants to. There is no way back.
    public static func becomeIdle() { linux_make_thread_idle() }

    /// Gives the calling thread this priority.
    public static func adopt(_ priority: Priority) {
        if priority != .normal { linux_lower_thread_priority(priority.rawValue) }
    }
}
