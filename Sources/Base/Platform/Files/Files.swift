import CLinux
import Glibc

public struct FileStatus: Equatable, Sendable {
    public enum Kind: Sendable { case file, folder, link, fifo, socket, other }

    public let kind: Kind
    public let size: Int
    public let modified: Int
    public let modifiedNanoseconds: Int
    public let device: UInt
    public let inode: UInt
    let permissions: mode_t

    init(_ status: stat) {
        switch status.st_mode & S_IFMT {
        case S_IFREG: kind = .file
        case S_IFDIR: kind = .folder
        case S_IFLNK: kind = .link
        case S_IFIFO: kind = .fifo
        case S_IFSOCK: kind = .socket
        default: kind = .other
        }
        (size, device, inode) = (max(0, Int(status.st_size)), UInt(status.st_dev), UInt(status.st_ino))
        (modified, modifiedNanoseconds) = (status.st_mtim.tv_sec, status.st_mtim.tv_nsec)
        permissions = status.st_mode & 0o777
    }

    /// A hash of the size and the modification time, which is stored to tell later whether the file has changed.
    public var stamp: Int {
        var hash = StableHash()
        for number in [size, modified, modifiedNanoseconds] { hash.add(number) }
        return hash.value
    }
}

public struct FolderEntry: Sendable {
    public let name: Bytes
    /// Of the target, for a link.
    public let status: FileStatus
    public let isLink: Bool
}

/// Operations on paths. Any of them can block for as long as the file system likes.
public enum Files {
    public static func status(_ path: FilePath) throws(SystemError) -> FileStatus {
        BlockingCheck.assertOffLoop()
        var status = stat()
        try SystemError.check("open \(path)") { path.withCString { stat($0, &status) } }
        return FileStatus(status)
    }

    public static func kind(_ path: FilePath) -> FileStatus.Kind? { try? status(path).kind }

    /// Leaves out entries that vanish meanwhile and dangling links; any other fault fails the whole listing,
    /// so that a sick disk never looks like an emptied one.
    public static func list(_ path: FilePath) throws(SystemError) -> [FolderEntry] {
        BlockingCheck.assertOffLoop()
        guard let folder = path.withCString({ opendir($0) }) else {
            throw SystemError(code: errno, action: "open \(path)")
        }
        defer { closedir(folder) }
        var entries: [FolderEntry] = []
        while true {
            errno = 0
            guard let entry = readdir(folder) else {
                if errno != 0 { throw SystemError(code: errno, action: "list \(path)") }
                return entries
            }
            let offset = MemoryLayout<dirent>.offset(of: \.d_name) ?? 0
            let name = (UnsafeRawPointer(entry) + offset).assumingMemoryBound(to: CChar.self)
            if strcmp(name, ".") == 0 || strcmp(name, "..") == 0 { continue }
            var status = stat()
            guard fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) == 0 else {
                if errno == ENOENT { continue }
                throw SystemError(code: errno, action: "examine \(path / Bytes(cString: name))")
            }
            let isLink = status.st_mode & S_IFMT == S_IFLNK
            if isLink, fstatat(dirfd(folder), name, &status, 0) != 0 { continue }
            entries.append(FolderEntry(name: Bytes(cString: name), status: FileStatus(status), isLink: isLink))
        }
    }

    /// Whether the folder holds anything but hidden entries. Reads no more of it than it must.
    public static func hasVisibleEntries(_ path: FilePath) throws(SystemError) -> Bool {
        BlockingCheck.assertOffLoop()
        guard let folder = path.withCString({ opendir($0) }) else {
            throw SystemError(code: errno, action: "open \(path)")
        }
        defer { closedir(folder) }
        while let entry = readdir(folder) {
            if entry.pointee.d_name.0 != CChar(UInt8(ascii: ".")) { return true }
        }
        return false
    }

    /// Nil if there is nothing at `path`, or only a dangling link.
    public static func entry(_ path: FilePath) throws(SystemError) -> FolderEntry? {
        var link = stat()
        let isLink = path.withCString { lstat($0, &link) } == 0 && link.st_mode & S_IFMT == S_IFLNK
        do {
            return FolderEntry(name: path.fileName, status: try status(path), isLink: isLink)
        } catch {
            if error.isMissingFile { return nil }
            throw error
        }
    }

    public static func openRegular(_ path: FilePath) throws(SystemError) -> (file: Descriptor, size: Int) {
        BlockingCheck.assertOffLoop()
        let file = try Descriptor(path: path, mode: .read)
        let status = try file.status()
        guard status.kind == .file else {
            throw SystemError(code: status.kind == .folder ? EISDIR : EINVAL, action: "read \(path)")
        }
        return (file, status.size)
    }

    public static func read(_ path: FilePath, limit: Int) throws -> Bytes {
        let (file, size) = try openRegular(path)
        guard size <= limit else { throw SystemError(code: EFBIG, action: "read \(path) (limit \(limit) bytes)") }
        return try file.read(at: 0, count: size)
    }

    /// After a crash or power cut the path holds all of the old content or all of the new.
    public static func replace(_ path: FilePath, writing fill: (Descriptor) throws -> Void) throws {
        try replace(path) { file, _ in try fill(file) }
    }

    /// `fill` also gets the path of the empty draft.
    public static func replace(_ path: FilePath, filling fill: (Descriptor, FilePath) throws -> Void) throws {
        let target = (try? realPath(path)) ?? path
        let draft = target.parent / ".nightjar-\(UInt(bitPattern: StableHash(of: target.bytes).value)).tmp"
        do {
            let file = try Descriptor(path: draft, mode: .replace)
            if let old = try? status(target) { fchmod(file.number, old.permissions) }
            try fill(file, draft)
            try file.synchronize()
            try rename(draft, to: target)
        } catch {
            try? remove(draft)
            throw (error as? SystemError).map { SystemError(code: $0.code, action: "write \(path)") } ?? error
        }
    }

    public static func replace(_ path: FilePath, with content: Bytes) throws {
        try replace(path) { try $0.writeAll(content) }
    }

    public static func rename(_ path: FilePath, to target: FilePath) throws(SystemError) {
        try SystemError.check("rename \(path)") {
            path.withCString { from in target.withCString { Glibc.rename(from, $0) } }
        }
        synchronizeFolder(of: target)
    }

    public static func remove(_ path: FilePath) throws(SystemError) {
        try SystemError.check("remove \(path)") { path.withCString { Glibc.remove($0) } }
    }

    public static func removeTree(_ path: FilePath) {
        for entry in (try? list(path)) ?? [] {
            let isFolder = entry.status.kind == .folder && !entry.isLink
            if isFolder { removeTree(path / entry.name) } else { try? remove(path / entry.name) }
        }
        try? remove(path)
    }

    /// Makes the presence or absence of `path` survive a power cut.
    public static func synchronizeFolder(of path: FilePath) {
        try? Descriptor(path: path.parent.bytes.isEmpty ? "." : path.parent, mode: .read).synchronize()
    }

    public static func makeFolders(_ path: FilePath) throws(SystemError) {
        guard !path.bytes.isEmpty, kind(path) != .folder else { return }
        try makeFolders(path.parent)
        guard path.withCString({ mkdir($0, 0o777) }) == 0 || (errno == EEXIST && kind(path) == .folder) else {
            throw SystemError(code: errno, action: "create \(path)")
        }
    }

    public static func makeFIFO(_ path: FilePath) throws(SystemError) {
        try SystemError.check("create \(path)") { path.withCString { mkfifo($0, 0o666) } }
    }

    public static func realPath(_ path: FilePath) throws(SystemError) -> FilePath {
        BlockingCheck.assertOffLoop()
        guard let resolved = path.withCString({ realpath($0, nil) }) else {
            throw SystemError(code: errno, action: "open \(path)")
        }
        defer { free(resolved) }
        return FilePath(Bytes(cString: resolved))
    }

    public static func freeSpace(at path: FilePath) -> Int {
        var status = statvfs()
        guard path.withCString({ statvfs($0, &status) }) == 0 else { return 0 }
        return Int(clamping: status.f_bavail) &* Int(clamping: status.f_frsize)
    }

    public static func name(_ name: Bytes, matches pattern: Bytes) -> Bool {
        pattern.withCString { pattern in name.withCString { fnmatch(pattern, $0, 0) == 0 } }
    }
}
