import CLinux
import Glibc

/// A shell command whose standard input we write to.
public final class ShellCommand {
    public private(set) var input: Descriptor?
    private let child: pid_t

    public init(_ command: Bytes) throws(SystemError) {
        var ends: [Int32] = [-1, -1]
        try SystemError.check("make a pipe") { linux_pipe(&ends) }
        let reading = Descriptor(owning: ends[0])
        let writing = Descriptor(owning: ends[1])
        let child = withExtendedLifetime(reading) { command.withCString { linux_spawn_shell($0, reading.number) } }
        guard child > 0 else { throw SystemError(code: -child, action: "run \(command)") }
        writing.setNonBlocking()
        self.child = child
        input = writing
    }

    /// Ends the command and all that it has started.
    public func kill() { Glibc.kill(-child, SIGKILL) }

    /// Closing the pipe asks the command to finish; a thread waits for that, so that nobody else has to.
    deinit {
        input = nil
        Thread.start(named: "reaper") { [child] in waitpid(child, nil, 0) }
    }
}
