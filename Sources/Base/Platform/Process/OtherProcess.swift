import Glibc

/// Another process on this machine, as far as `/proc` shows it.
public struct OtherProcess: Sendable {
    public let id: Int

    private var folder: FilePath { "/proc/\(id)" }

    public init(id: Int) { self.id = id }

    /// The process whose id a file holds, whether or not it still runs.
    public init?(pidFile: FilePath) {
        guard let id = (try? Files.read(pidFile, limit: 64))?.trimmed.integer, id > 0 else { return nil }
        self.id = id
    }

    public static func all(named name: Bytes) -> [OtherProcess] {
        let ids = ((try? Files.names(in: "/proc")) ?? []).compactMap(\.integer).filter { $0 != Process.id }
        return ids.map(OtherProcess.init).filter { $0.name == name }
    }

    /// The first 15 bytes of its program's name. Empty once it is gone.
    public var name: Bytes { read("comm").trimmed }
    /// Its command line without the program's name.
    public var arguments: [Bytes] { read("cmdline").pieces(between: "\0").dropFirst().filter { !$0.isEmpty } }
    public var workingDirectory: FilePath? { try? Files.realPath(folder / "cwd") }

    /// The value of one of its environment variables, if it has that and we may see it.
    public func environment(_ name: String) -> Bytes? {
        read("environ").pieces(between: "\0").lazy.compactMap { $0.removing(prefix: "\(name)=") }.first
    }

    /// Asks it to end.
    public func terminate() throws(SystemError) {
        try SystemError.check("stop process \(id)") { kill(pid_t(clamping: id), SIGTERM) }
    }

    private func read(_ file: Bytes) -> Bytes {
        (try? Descriptor(path: folder / file, mode: .read))?.drain(inPiecesOf: 4096) ?? Bytes()
    }
}
