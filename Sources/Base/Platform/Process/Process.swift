import CLinux
import Glibc

/// The running process and its surroundings.
public enum Process {
    public static var id: Int { Int(getpid()) }
    public static var isRoot: Bool { geteuid() == 0 }
    public static var coreCount: Int { max(1, sysconf(Int32(_SC_NPROCESSORS_ONLN))) }

    public static var arguments: [Bytes] {
        (1..<max(1, Int(CommandLine.argc))).compactMap { CommandLine.unsafeArgv[$0].map { Bytes(cString: $0) } }
    }

    /// Nil when the variable is unset or empty.
    public static func environment(_ name: String) -> Bytes? {
        getenv(name).map { Bytes(cString: $0) }.flatMap { $0.isEmpty ? nil : $0 }
    }

    public static var hostName: Bytes {
        var name = [CChar](repeating: 0, count: 257)
        gethostname(&name, 256)
        return Bytes(cString: name)
    }

    public static var workingDirectory: FilePath { (try? Files.realPath(".")) ?? "/" }

    public static func print(_ text: String) { _ = write(STDOUT_FILENO, text, text.utf8.count) }

    /// Skips exit handlers, which other threads may still depend on.
    public static func exit(_ status: Int32) -> Never { _exit(status) }

    /// Returns the number of descriptors that may now be open.
    public static func raiseDescriptorLimit() -> Int { linux_raise_descriptor_limit() }

    /// An arena for each of many short-lived threads would keep freed memory from being used again.
    public static func limitAllocatorArenas() { mallopt(M_ARENA_MAX, Int32(clamping: coreCount + 1)) }

    public static func returnFreedMemory() { malloc_trim(0) }
}

/// An entry of the system's user database.
public struct Account: Sendable {
    public let name: Bytes
    public let home: FilePath
    let user: uid_t
    let group: gid_t

    public init?(named name: Bytes) { self.init(name.withCString { getpwnam($0) }) }

    public static var current: Account? { Account(getpwuid(geteuid())) }

    private init?(_ entry: UnsafeMutablePointer<passwd>?) {
        guard let entry = entry?.pointee else { return nil }
        (name, home) = (Bytes(cString: entry.pw_name), FilePath(Bytes(cString: entry.pw_dir)))
        (user, group) = (entry.pw_uid, entry.pw_gid)
    }

    /// Gives up root for this account. Does nothing if the process runs as it already.
    public func become(group groupName: Bytes?) throws(SystemError) {
        var wantedGroup = group
        if let groupName {
            guard let entry = groupName.withCString({ getgrnam($0) }) else {
                throw SystemError(code: ENOENT, action: "find the group \(groupName)")
            }
            wantedGroup = entry.pointee.gr_gid
        }
        guard geteuid() != user || (groupName != nil && getegid() != wantedGroup) else { return }
        let action = "become the user \(name)"
        try SystemError.check(action) { setgid(wantedGroup) }
        try SystemError.check(action) { name.withCString { initgroups($0, wantedGroup) } }
        try SystemError.check(action) { setuid(user) }
        _ = home.withCString { setenv("HOME", $0, 1) }
    }
}

/// A shell command whose standard input we write to.
public final class ShellCommand {
    public private(set) var input: Descriptor?
    private let child: pid_t

    public init(_ command: Bytes) throws(SystemError) {
        var ends: [Int32] = [-1, -1]
        try SystemError.check("make a pipe") { linux_pipe(&ends) }
        let (reading, writing) = (Descriptor(owning: ends[0]), Descriptor(owning: ends[1]))
        let child = withExtendedLifetime(reading) { command.withCString { linux_spawn_shell($0, reading.number) } }
        guard child > 0 else { throw SystemError(code: -child, action: "run \(command)") }
        writing.setNonBlocking()
        (self.child, input) = (child, writing)
    }

    /// Ends the command and all that it has started.
    public func kill() { Glibc.kill(-child, SIGKILL) }

    /// Closing the pipe asks the command to finish; a thread waits for that, so that nobody else has to.
    deinit {
        input = nil
        Thread.start(named: "reaper") { [child] in waitpid(child, nil, 0) }
    }
}

/// A shared library that is loaded on first need and never unloaded.
public struct DynamicLibrary {
    private let handle: UnsafeMutableRawPointer

    public init?(named name: String) {
        guard let handle = dlopen(name, RTLD_NOW | RTLD_LOCAL) else { return nil }
        self.handle = handle
    }

    /// `Function` must be the symbol's `@convention(c)` type.
    public func function<Function>(_ name: String) -> Function? {
        dlsym(handle, name).map { unsafeBitCast($0, to: Function.self) }
    }
}
