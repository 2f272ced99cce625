import Glibc

/// A file or folder, as a listing shows it.
public struct FolderEntry: Sendable {
    public let name: Bytes
    /// For a link, this is the status of its target.
    public let status: FileStatus
    public let isLink: Bool
}

/// Reading what folders hold.
extension Files {
    /// Lists a folder. It leaves out entries that vanish meanwhile and dangling links; any other fault fails the
    /// whole listing, so that a sick disk never looks like an emptied one.
    public static func list(_ path: FilePath) throws(SystemError) -> [FolderEntry] {
        BlockingCheck.assertOffLoop()
        let folder = try openFolder(path)
        defer { closedir(folder) }
        var entries: [FolderEntry] = []
        while let name = try nextName(in: folder, at: path) {
            let isDotOrDotDot = strcmp(name, ".") == 0 || strcmp(name, "..") == 0
            if isDotOrDotDot { continue }
            if let entry = try examine(name, in: folder, at: path) { entries.append(entry) }
        }
        return entries
    }

    /// Whether the folder holds anything but hidden entries. Reads no more of it than it must.
    public static func hasVisibleEntries(_ path: FilePath) throws(SystemError) -> Bool {
        BlockingCheck.assertOffLoop()
        let folder = try openFolder(path)
        defer { closedir(folder) }
        while let entry = readdir(folder) {
            let isHidden = entry.pointee.d_name.0 == CChar(UInt8(ascii: "."))
            if !isHidden { return true }
        }
        return false
    }

    /// What a listing would show for one path. Nil if there is nothing at `path`, or only a dangling link.
    public static func entry(_ path: FilePath) throws(SystemError) -> FolderEntry? {
        var ownStatus = stat()
        let exists = path.withCString { lstat($0, &ownStatus) } == 0
        let isLink = exists && FileStatus(ownStatus).kind == .link
        do {
            return FolderEntry(name: path.fileName, status: try status(path), isLink: isLink)
        } catch {
            if error.isMissingFile { return nil }
            throw error
        }
    }

    private static func openFolder(_ path: FilePath) throws(SystemError) -> OpaquePointer {
        guard let folder = path.withCString({ opendir($0) }) else {
            throw SystemError(code: errno, action: "open \(path)")
        }
        return folder
    }

    /// The name of the next entry, which is valid until the next call. Nil at the end of the folder.
    private static func nextName(in folder: OpaquePointer, at path: FilePath) throws(SystemError)
        -> UnsafePointer<CChar>?
    {
        // Only errno tells a fault from the end.
        errno = 0
        guard let entry = readdir(folder) else {
            if errno != 0 { throw SystemError(code: errno, action: "list \(path)") }
            return nil
        }
        let nameOffset = MemoryLayout<dirent>.offset(of: \.d_name) ?? 0
        return (UnsafeRawPointer(entry) + nameOffset).assumingMemoryBound(to: CChar.self)
    }

    /// The entry of a name in an open folder. Nil if it has vanished, or is a dangling link.
    private static func examine(
        _ name: UnsafePointer<CChar>, in folder: OpaquePointer, at path: FilePath
    ) throws(SystemError) -> FolderEntry? {
        var status = stat()
        guard fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) == 0 else {
            if errno == ENOENT { return nil }
            throw SystemError(code: errno, action: "examine \(path / Bytes(cString: name))")
        }
        let isLink = status.st_mode & S_IFMT == S_IFLNK
        if isLink {
            let hasTarget = fstatat(dirfd(folder), name, &status, 0) == 0
            guard hasTarget else { return nil }
        }
        return FolderEntry(name: Bytes(cString: name), status: FileStatus(status), isLink: isLink)
    }
}
