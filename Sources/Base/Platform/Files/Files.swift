import CLinux
import Glibc

/// Operations on paths. Any of them can block for as long as the file system likes.
public enum Files {
    /// The mode that lets everybody read and write. For a new file, the umask narrows it.
    static let openToAll: mode_t = 0o666
    static let openToOwner: mode_t = 0o600
    private static let newFolderMode: mode_t = 0o777

    public static func status(_ path: FilePath) throws(SystemError) -> FileStatus {
        BlockingCheck.assertOffLoop()
        var status = stat()
        try SystemError.check("open \(path)") { path.withCString { stat($0, &status) } }
        return FileStatus(status)
    }

    /// The type of what the path leads to. Nil if it cannot be examined.
    public static func kind(_ path: FilePath) -> FileStatus.Kind? { try? status(path).kind }

    /// Opens a file for reading, and refuses a folder, a device or a FIFO.
    public static func openRegular(_ path: FilePath) throws(SystemError) -> (file: Descriptor, size: Int) {
        BlockingCheck.assertOffLoop()
        let file = try Descriptor(path: path, mode: .read)
        let status = try file.status()
        guard status.kind == .file else {
            throw SystemError(code: status.kind == .folder ? EISDIR : EINVAL, action: "read \(path)")
        }
        return (file, status.size)
    }

    /// Reads a whole file, and refuses one of more than `limit` bytes.
    public static func read(_ path: FilePath, limit: Int) throws -> Bytes {
        let (file, size) = try openRegular(path)
        guard size <= limit else { throw SystemError(code: EFBIG, action: "read \(path) (limit \(limit) bytes)") }
        return try file.read(at: 0, count: size)
    }

    public static func rename(_ path: FilePath, to target: FilePath) throws(SystemError) {
        try SystemError.check("rename \(path)") {
            path.withCString { from in target.withCString { Glibc.rename(from, $0) } }
        }
    }

    public static func remove(_ path: FilePath) throws(SystemError) {
        try SystemError.check("remove \(path)") { path.withCString { Glibc.remove($0) } }
    }

    /// Removes as much as it can of a folder and its contents. It follows no link inside the folder.
    public static func removeTree(_ path: FilePath) {
        for entry in (try? list(path)) ?? [] {
            let isFolder = entry.status.kind == .folder && !entry.isLink
            if isFolder { removeTree(path / entry.name) } else { try? remove(path / entry.name) }
        }
        try? remove(path)
    }

    /// Makes a file's content, or the names in a folder, survive a power cut.
    public static func synchronize(_ path: FilePath) throws(SystemError) {
        BlockingCheck.assertOffLoop()
        let path = path.bytes.isEmpty ? "." : path
        do {
            try Descriptor(path: path, mode: .read).synchronize(whose: path)
        } catch {
            // This is how a file system says that it has nothing to sync, as many do of a folder.
            let isUnsupported = error.code == EINVAL || error.code == EROFS
            guard isUnsupported else { throw error }
        }
    }

    /// Makes a folder, and those above it that are missing.
    public static func makeFolders(_ path: FilePath) throws(SystemError) {
        guard !path.bytes.isEmpty, kind(path) != .folder else { return }
        try makeFolders(path.parent)
        do {
            try SystemError.check("create \(path)") { path.withCString { mkdir($0, newFolderMode) } }
        } catch {
            let wasMadeMeanwhile = error.isExistingFile && kind(path) == .folder
            guard wasMadeMeanwhile else { throw error }
        }
    }

    /// Keeps other users from a file, if it exists and its file system has permissions.
    public static func makePrivate(_ path: FilePath) { _ = path.withCString { chmod($0, openToOwner) } }

    public static func makeFIFO(_ path: FilePath) throws(SystemError) {
        try SystemError.check("create \(path)") { path.withCString { mkfifo($0, openToAll) } }
    }

    /// The absolute path without symbolic links.
    public static func realPath(_ path: FilePath) throws(SystemError) -> FilePath {
        BlockingCheck.assertOffLoop()
        guard let resolved = path.withCString({ realpath($0, nil) }) else {
            throw SystemError(code: errno, action: "open \(path)")
        }
        defer { free(resolved) }
        return FilePath(Bytes(cString: resolved))
    }

    /// The bytes that an ordinary user may still write to the disk. Zero if the disk cannot be examined.
    public static func freeSpace(at path: FilePath) -> Int {
        var status = statvfs()
        guard path.withCString({ statvfs($0, &status) }) == 0 else { return 0 }
        return Int(clamping: status.f_bavail) &* Int(clamping: status.f_frsize)
    }

    /// The name of the path's file system, such as `NFS`, if that is one on a network.
    public static func networkFileSystem(at path: FilePath) -> String? {
        path.withCString(linux_network_file_system).map { String(cString: $0) }
    }

    /// Whether a name fits a shell pattern such as `*.tmp`.
    public static func name(_ name: Bytes, matches pattern: Bytes) -> Bool {
        pattern.withCString { pattern in name.withCString { fnmatch(pattern, $0, 0) == 0 } }
    }
}
