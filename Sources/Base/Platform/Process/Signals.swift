import CLinux
import Glibc

/// Delivers signals as ordinary events on the loop.
public struct Signals: Sendable {
    /// What a signal asks for. SIGTERM and SIGINT both ask to terminate.
    public enum Signal: Sendable { case terminate, hangUp }

    private let descriptor: Descriptor

    /// Takes the signals over. It must run before any thread starts, because threads inherit the mask.
    public init() throws(SystemError) {
        signal(SIGPIPE, SIG_IGN)
        signal(SIGXFSZ, SIG_IGN)
        var mask = sigset_t()
        sigemptyset(&mask)
        for number in [SIGTERM, SIGINT, SIGHUP] { sigaddset(&mask, number) }
        pthread_sigmask(SIG_BLOCK, &mask, nil)
        let flags = Int32(SFD_NONBLOCK | SFD_CLOEXEC)
        descriptor = Descriptor(owning: try SystemError.check("receive signals") { signalfd(-1, &mask, flags) })
    }

    @Loop public func handle(_ handler: @escaping @Loop (Signal) -> Void) throws(SystemError) {
        try Loop.watch(descriptor) { [descriptor] _ in
            var info = signalfd_siginfo()
            while read(descriptor.number, &info, MemoryLayout<signalfd_siginfo>.size) > 0 {
                handler(info.ssi_signo == SIGHUP ? .hangUp : .terminate)
            }
        }
    }
}
