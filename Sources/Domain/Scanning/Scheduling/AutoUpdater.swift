import Model
import Platform
import Sources

/// Turns changes on disk into updates. It waits for a lull, so that a copy or a move is seen as a whole.
@Loop final class AutoUpdater {
    private static let lull: TimeSpan = .seconds(1)
    private static let longestWait: TimeSpan = .seconds(5)
    /// The most scopes of one update. With more, looking at everything is as quick.
    private static let scopeLimit: Int = 1000

    /// Nil if the system has none to give.
    private(set) var watcher: FolderWatcher?
    private let update: @Loop ([URI]) -> Void
    /// The folders to scan with all below them.
    private var changedFolders: Set<URI> = []
    /// One changed file of each folder. It stands for all, since a file is scanned with its folder.
    private var changedFileByFolder: [URI: URI] = [:]
    /// When the first of the waiting changes came; nil if none is waiting.
    private var firstChange: Instant?
    private var lastChange: Instant = .now

    init(sources: SourceMap, update: @escaping @Loop ([URI]) -> Void) {
        self.update = update
        do {
            watcher = try FolderWatcher { [unowned self] in note($0) }
        } catch {
            Log.warning(
                "auto_update is off: \(error). Raise the sysctl fs.inotify.max_user_instances, or run `mpc update`")
        }
        do {
            try MountWatcher.start { [unowned self] point in
                let covered = sources.all.filter { $0.path.isWithin(point) }.map(\.name)
                for uri in covered + [sources.uri(ofPath: point)].compactMap(\.self) { noteChange(ofFolder: uri) }
            }
        } catch {
            Log.warning("auto_update will not notice disks that are mounted: \(error)")
        }
    }

    func noteChange(ofFolder uri: URI) { note(.entry(label: uri.bytes, name: "", isFolder: true)) }

    private func note(_ change: FolderWatcher.Change) {
        switch change {
        case .overflow: changedFolders.insert(.root)
        case .entry(let folder, FolderWalk.ignoreFileName, _): changedFolders.insert(URI(folder))
        case .entry(_, let name, _) where FileNames.isHidden(name, isInNamedSource: false): return
        case .entry(let folder, let name, isFolder: true): changedFolders.insert(URI(folder) / name)
        // A name without a suffix may be a link to a folder.
        case .entry(let folder, let name, _) where name.fileSuffix.isEmpty: changedFolders.insert(URI(folder) / name)
        case .entry(let folder, let name, _):
            guard FileNames.isMedia(name) else { return }
            changedFileByFolder[URI(folder)] = URI(folder) / name
        }
        if changedFolders.count + changedFileByFolder.count > Self.scopeLimit {
            changedFolders = [.root]
            changedFileByFolder = [:]
        }
        lastChange = .now
        guard firstChange == nil else { return }
        firstChange = lastChange
        updateAfterLull()
    }

    private func updateAfterLull() {
        let deadline = (firstChange ?? lastChange) + Self.longestWait
        let remaining = min(lastChange + Self.lull, deadline) - .now
        guard remaining <= .zero else {
            Loop.after(remaining) { self.updateAfterLull() }
            return
        }
        let scopes = Array(changedFolders) + changedFileByFolder.values
        changedFolders = []
        changedFileByFolder = [:]
        firstChange = nil
        update(scopes)
    }
}
