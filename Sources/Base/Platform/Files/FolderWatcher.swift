import CLinux
import Glibc

/// Reports changes in folders through inotify.
public final class FolderWatcher: Sendable {
    /// What the kernel has reported.
    public enum Change: Sendable {
        /// An entry of a folder has changed. `label` is the one that the folder is watched under.
        /// The name is empty for the folder itself.
        case entry(label: Bytes, name: Bytes, isFolder: Bool)
        /// The kernel has dropped events.
        case overflow
    }

    private static let bytesPerRead: Int = 16 << 10
    private static let watchedEvents: UInt32 = UInt32(
        IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO | IN_MOVE_SELF | IN_ONLYDIR)

    private let descriptor: Descriptor
    /// The label of each watched folder, by the number of its watch.
    private let labels: Locked<[Int32: Bytes]> = Locked([:])

    @Loop public init(report: @escaping @Loop (Change) -> Void) throws(SystemError) {
        let flags = Int32(IN_NONBLOCK | IN_CLOEXEC)
        descriptor = Descriptor(owning: try SystemError.check("watch folders") { inotify_init1(flags) })
        try Loop.watch(descriptor) { [self] _ in
            for change in changes(in: descriptor.drain(inPiecesOf: Self.bytesPerRead)) { report(change) }
        }
    }

    /// Starts to watch a folder, which may block. Watching it again, as after a rename, only changes its label.
    public func watch(_ path: FilePath, label: Bytes) throws(SystemError) {
        let watch = try SystemError.check("watch \(path)") {
            path.withCString { inotify_add_watch(descriptor.number, $0, Self.watchedEvents) }
        }
        labels.withLock { $0[watch] = label }
    }

    /// Stops watching the folders whose labels pass the test.
    public func stopWatching(where isDone: (Bytes) -> Bool) {
        for (watch, label) in labels.value where isDone(label) { inotify_rm_watch(descriptor.number, watch) }
    }

    /// Reads a run of records, each an `inotify_event` and then a name that is padded with zeros.
    private func changes(in records: Bytes) -> [Change] {
        let headerSize = MemoryLayout<inotify_event>.size
        var changes: [Change] = []
        var offset = 0
        while offset + headerSize <= records.count {
            let event = records.array.withUnsafeBytes { bytes in
                bytes.loadUnaligned(fromByteOffset: offset, as: inotify_event.self)
            }
            let paddedName = records.part(from: offset + headerSize, count: Int(event.len))
            offset += headerSize + Int(event.len)

            if event.has(IN_Q_OVERFLOW) {
                changes.append(.overflow)
            } else if event.has(IN_IGNORED) {
                labels.withLock { $0[event.wd] = nil }
            } else if let label = labels.withLock({ $0[event.wd] }) {
                let name = Bytes(paddedName.array.prefix { $0 != 0 })
                changes.append(.entry(label: label, name: name, isFolder: name.isEmpty || event.has(IN_ISDIR)))
            }
        }
        return changes
    }
}

extension inotify_event {
    fileprivate func has(_ flag: Int32) -> Bool { mask & UInt32(flag) != 0 }
}
