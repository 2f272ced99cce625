import CLinux
import Glibc

/// What `stat` says of a file.
public struct FileStatus: Equatable, Sendable {
    /// The type of a file.
    public enum Kind: Sendable { case file, folder, link, fifo, socket, other }

    public let kind: Kind
    public let size: Int
    /// When it was last changed, in seconds since 1970.
    public let modified: Int
    public let modifiedNanoseconds: Int
    /// When it was last changed in any way, as by a rename, in nanoseconds since 1970.
    public let touched: Int
    public let device: UInt
    public let inode: UInt
    /// When it was made, in nanoseconds since 1970. Zero unless a listing gave this, and the file system keeps it.
    public let created: Int
    let permissions: mode_t

    init(_ status: stat, created: Int = 0) {
        switch status.st_mode & S_IFMT {
        case S_IFREG: kind = .file
        case S_IFDIR: kind = .folder
        case S_IFLNK: kind = .link
        case S_IFIFO: kind = .fifo
        case S_IFSOCK: kind = .socket
        default: kind = .other
        }
        size = max(0, Int(status.st_size))
        modified = status.st_mtim.tv_sec
        modifiedNanoseconds = status.st_mtim.tv_nsec
        touched = status.st_ctim.tv_sec &* 1_000_000_000 &+ status.st_ctim.tv_nsec
        device = UInt(status.st_dev)
        inode = UInt(status.st_ino)
        self.created = created
        permissions = status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO)
    }

    /// Whether its disk says that it spins. Virtual disks often say so too.
    /// Nil where the file system names no disk, as shares, btrfs and ZFS do not.
    public var isOnSpinningDisk: Bool? {
        let answer = linux_disk_spins(device)
        return answer < 0 ? nil : answer == 1
    }

    /// A hash of the size and the modification time, which is stored to tell later whether the file has changed.
    public var stamp: Int {
        var hash = StableHash()
        for number in [size, modified, modifiedNanoseconds] { hash.add(number) }
        return hash.value
    }
}
