import CLinux
import Glibc

/// Reports changes in folders through inotify.
public final class FolderWatcher: Sendable {
    public enum Change: Sendable {
        /// `label` is the one that the folder is watched under. The name is empty for the folder itself.
        case entry(label: Bytes, name: Bytes, isFolder: Bool)
        /// The kernel has dropped events.
        case overflow
    }

    private static let mask: UInt32 = UInt32(
        IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO | IN_MOVE_SELF | IN_ONLYDIR)

    private let descriptor: Descriptor
    private let labels: Locked<[Int32: Bytes]> = Locked([:])

    @Loop public init(report: @escaping @Loop (Change) -> Void) throws(SystemError) {
        descriptor = Descriptor(
            owning: try SystemError.check("watch folders") { inotify_init1(Int32(IN_NONBLOCK | IN_CLOEXEC)) })
        try Loop.watch(descriptor) { [self] _ in
            var events = Bytes()
            while let count = try? descriptor.receive(into: &events, limit: 16 << 10), count > 0 {}
            for change in changes(in: events) { report(change) }
        }
    }

    /// May block. Watching a folder again, as after a rename, only changes its label.
    public func watch(_ path: FilePath, label: Bytes) throws(SystemError) {
        let watch = try SystemError.check("watch \(path)") {
            path.withCString { inotify_add_watch(descriptor.number, $0, Self.mask) }
        }
        labels.withLock { $0[watch] = label }
    }

    public func stopWatching(where isDone: (Bytes) -> Bool) {
        for (watch, label) in labels.value where isDone(label) { inotify_rm_watch(descriptor.number, watch) }
    }

    private func changes(in events: Bytes) -> [Change] {
        var (changes, offset): ([Change], Int) = ([], 0)
        while offset + 16 <= events.count {
            let watch = Int32(truncatingIfNeeded: events.littleEndian(at: offset, width: 4))
            let (flags, length) = (
                events.littleEndian(at: offset + 4, width: 4), events.littleEndian(at: offset + 12, width: 4)
            )
            let name = Bytes(events.part(from: offset + 16, count: length).array.prefix { $0 != 0 })
            offset += 16 + length
            if flags & Int(IN_Q_OVERFLOW) != 0 {
                changes.append(.overflow)
            } else if flags & Int(IN_IGNORED) != 0 {
                labels.withLock { $0[watch] = nil }
            } else if let label = labels.withLock({ $0[watch] }) {
                changes.append(.entry(label: label, name: name, isFolder: name.isEmpty || flags & Int(IN_ISDIR) != 0))
            }
        }
        return changes
    }
}
