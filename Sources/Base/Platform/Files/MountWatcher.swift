import CLinux
import Glibc

/// Reports where file systems are mounted and unmounted, of which inotify says too little.
@Loop public enum MountWatcher {
    /// A line of the kernel's table.
    private struct Mount: Hashable {
        let device: Bytes
        let point: FilePath
    }

    private static let table: FilePath = "/proc/self/mounts"

    /// Calls `report` with each mount point that changes, until the process ends.
    public static func start(report: @escaping @Loop (FilePath) -> Void) throws(SystemError) {
        let descriptor = try Descriptor(path: table, mode: .read)
        var known = mounts()
        try Loop.watch(descriptor) { _ in
            // The watch lasts only as long as its descriptor.
            defer { withExtendedLifetime(descriptor) {} }
            let former = exchange(&known, with: mounts())
            for mount in known.symmetricDifference(former) { report(mount.point) }
        }
    }

    private static func mounts() -> Set<Mount> {
        guard let file = table.withCString({ setmntent($0, "re") }) else { return [] }
        defer { endmntent(file) }
        var mounts: Set<Mount> = []
        while let entry = getmntent(file)?.pointee {
            mounts.insert(
                Mount(device: Bytes(cString: entry.mnt_fsname), point: FilePath(Bytes(cString: entry.mnt_dir))))
        }
        return mounts
    }
}
