import CLinux
import Glibc

/// A file or folder, as a listing shows it.
public struct FolderEntry: Sendable {
    public let name: Bytes
    /// For a link, this is the status of its target.
    public let status: FileStatus
    public let isLink: Bool
}

/// A name in a folder that is being read. It is valid during the visit alone.
public struct FolderItem {
    public let name: Bytes
    /// Whether the folder itself tells that this is an ordinary file. Not every file system does.
    public let isKnownAsFile: Bool

    fileprivate let cName: UnsafePointer<CChar>
    fileprivate let folder: Int32
    fileprivate let folderPath: FilePath

    /// What is known of an ordinary file without a call. Its status has only the kind.
    public var unexaminedFile: FolderEntry? {
        var status = stat()
        status.st_mode = S_IFREG
        return isKnownAsFile ? FolderEntry(name: name, status: FileStatus(status), isLink: false) : nil
    }

    /// Nil if it has vanished, or is a dangling link. This touches the entry itself, which may be a mount that hangs.
    public func examine() throws(SystemError) -> FolderEntry? {
        try Files.examine(cName, in: folder, as: name, whose: folderPath / name)
    }
}

/// Reading what folders hold.
extension Files {
    /// Lists a folder, without the entries that cannot be examined.
    public static func list(_ path: FilePath) throws(SystemError) -> [FolderEntry] {
        var entries: [FolderEntry] = []
        try forEachItem(in: path) { item in
            if let entry = try? item.examine() { entries.append(entry) }
        }
        return entries
    }

    /// The names in a folder. No entry is touched.
    public static func names(in path: FilePath) throws(SystemError) -> [Bytes] {
        var names: [Bytes] = []
        try forEachItem(in: path) { names.append($0.name) }
        return names
    }

    /// Nil if they are more than `limit`. Reads no more of the folder than it must.
    public static func names(in path: FilePath, limit: Int) throws(SystemError) -> [Bytes]? {
        let folder = try openFolder(path)
        defer { closedir(folder) }
        var names: [Bytes] = []
        while let item = try nextItem(in: folder, at: path) {
            guard names.count < limit else { return nil }
            names.append(item.name)
        }
        return names
    }

    /// Throws unless the folder was read to its end, so that a sick disk never looks like an emptied one.
    public static func forEachItem(in path: FilePath, _ visit: (FolderItem) -> Void) throws(SystemError) {
        let folder = try openFolder(path)
        defer { closedir(folder) }
        while let item = try nextItem(in: folder, at: path) { visit(item) }
    }

    /// Whether the folder holds anything but hidden entries. Reads no more of it than it must.
    public static func hasVisibleEntries(_ path: FilePath) throws(SystemError) -> Bool {
        let folder = try openFolder(path)
        defer { closedir(folder) }
        while let item = try nextItem(in: folder, at: path) {
            if !item.name.hasPrefix(".") { return true }
        }
        return false
    }

    /// What a listing would show for one path. Nil if there is nothing at `path`, or only a dangling link.
    public static func entry(_ path: FilePath) throws(SystemError) -> FolderEntry? {
        BlockingCheck.assertOffLoop()
        defer { DiskActivity.noteCall() }
        return try path.withCString { name throws(SystemError) in
            try examine(name, in: AT_FDCWD, as: path.fileName, whose: path)
        }
    }

    /// Whether the path is a symbolic link, wherever it leads.
    public static func isLink(_ path: FilePath) throws(SystemError) -> Bool {
        try path.withCString { name throws(SystemError) in
            try status(of: name, in: AT_FDCWD, flags: AT_SYMLINK_NOFOLLOW, whose: path)?.kind == .link
        }
    }

    fileprivate static func examine(
        _ name: UnsafePointer<CChar>, in folder: Int32, as shownName: Bytes, whose path: @autoclosure () -> FilePath
    )
        throws(SystemError) -> FolderEntry?
    {
        guard let own = try status(of: name, in: folder, flags: AT_SYMLINK_NOFOLLOW, whose: path()) else { return nil }
        let isLink = own.kind == .link
        guard let status = isLink ? try status(of: name, in: folder, flags: 0, whose: path()) : own else { return nil }
        return FolderEntry(name: shownName, status: status, isLink: isLink)
    }

    /// Nil if the name leads nowhere.
    private static func status(
        of name: UnsafePointer<CChar>, in folder: Int32, flags: Int32, whose path: @autoclosure () -> FilePath
    )
        throws(SystemError) -> FileStatus?
    {
        var status = stat()
        var created = 0
        let code = linux_examine(folder, name, flags, &status, &created) == 0 ? 0 : errno
        switch code {
        case 0: return FileStatus(status, created: created)
        case ENOENT, ENOTDIR, ELOOP: return nil
        default: throw SystemError(code: code, action: "examine \(path())")
        }
    }

    private static func openFolder(_ path: FilePath) throws(SystemError) -> OpaquePointer {
        BlockingCheck.assertOffLoop()
        guard let folder = path.withCString({ opendir($0) }) else {
            throw SystemError(code: errno, action: "open \(path)")
        }
        return folder
    }

    /// Nil at the end of the folder. It passes over `.` and `..`.
    private static func nextItem(in folder: OpaquePointer, at path: FilePath) throws(SystemError) -> FolderItem? {
        defer { DiskActivity.noteCall() }
        // Only errno tells a fault from the end.
        errno = 0
        guard let entry = readdir(folder) else {
            if errno != 0 { throw SystemError(code: errno, action: "list \(path)") }
            return nil
        }
        let nameOffset = MemoryLayout<dirent>.offset(of: \.d_name) ?? 0
        let name = (UnsafeRawPointer(entry) + nameOffset).assumingMemoryBound(to: CChar.self)
        if strcmp(name, ".") == 0 || strcmp(name, "..") == 0 { return try nextItem(in: folder, at: path) }
        return FolderItem(
            name: Bytes(cString: name), isKnownAsFile: entry.pointee.d_type == DT_REG, cName: name,
            folder: dirfd(folder),
            folderPath: path)
    }
}
