import CLinux
import Glibc

/// Reports changes in folders through inotify.
public final class FolderWatcher: Sendable {
    /// What the kernel has reported.
    public enum Change: Sendable {
        /// An entry of a folder has changed. `label` is one that the folder is watched under.
        /// The name is empty for the folder itself, as when it has moved or its disk has been unmounted.
        case entry(label: Bytes, name: Bytes, isFolder: Bool)
        /// The kernel has dropped events.
        case overflow
    }

    /// Which folder each label stands for. The kernel gives a folder one watch, however many paths lead to it.
    private struct Watches {
        var watchByLabel: [Bytes: Int32] = [:]
        var labelsByWatch: [Int32: [Bytes]] = [:]

        /// Returns the watch that the label had, if no other label has it.
        mutating func assign(_ label: Bytes, to watch: Int32?) -> Int32? {
            let former = exchange(&watchByLabel[label], with: watch)
            guard former != watch else { return nil }
            if let watch { labelsByWatch[watch, default: []].append(label) }
            guard let former else { return nil }
            labelsByWatch[former]?.removeAll { $0 == label }
            guard labelsByWatch[former] == [] else { return nil }
            labelsByWatch[former] = nil
            return former
        }
    }

    private static let bytesPerRead: Int = 16 << 10
    private static let watchedEvents: UInt32 = UInt32(
        IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO | IN_MOVE_SELF | IN_ONLYDIR)

    private let descriptor: Descriptor
    private let watches: Locked<Watches> = Locked(Watches())

    @Loop public init(report: @escaping @Loop (Change) -> Void) throws(SystemError) {
        let flags = Int32(IN_NONBLOCK | IN_CLOEXEC)
        descriptor = Descriptor(owning: try SystemError.check("watch folders") { inotify_init1(flags) })
        try Loop.watch(descriptor) { [self] _ in
            for change in changes(in: descriptor.drain(inPiecesOf: Self.bytesPerRead)) { report(change) }
        }
    }

    /// Watches a folder under this label, in place of any other that had the label. It may block.
    public func watch(_ path: FilePath, label: Bytes) throws(SystemError) {
        let watch = try SystemError.check("watch \(path)") {
            path.withCString { inotify_add_watch(descriptor.number, $0, Self.watchedEvents) }
        }
        // The watch that the label had is left to the kernel. Its folder may have moved, and be getting a new label.
        watches.withLock { _ = $0.assign(label, to: watch) }
    }

    public var labels: [Bytes] { watches.withLock { Array($0.watchByLabel.keys) } }

    public func stopWatching(_ labels: [Bytes]) {
        let unused = watches.withLock { watches in labels.compactMap { watches.assign($0, to: nil) } }
        for watch in unused { inotify_rm_watch(descriptor.number, watch) }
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

            if event.has(IN_Q_OVERFLOW) { changes.append(.overflow) }
            let labels = watches.withLock { $0.labelsByWatch[event.wd] } ?? []
            let name = Bytes(paddedName.array.prefix { $0 != 0 })
            changes += labels.map { .entry(label: $0, name: name, isFolder: name.isEmpty || event.has(IN_ISDIR)) }
            let hasWatchEnded = event.has(IN_IGNORED)
            if hasWatchEnded { stopWatching(labels) }
        }
        return changes
    }
}

extension inotify_event {
    fileprivate func has(_ flag: Int32) -> Bool { mask & UInt32(flag) != 0 }
}
