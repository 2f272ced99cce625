import Model
import Platform
import Sources

/// Turns changes on disk into updates. It waits for a lull, so that a copy or a move is seen as a whole.
@Loop final class AutoUpdater {
    private static let lull: TimeSpan = .seconds(1)
    private static let longestWait: TimeSpan = .seconds(5)
    /// With more, looking at everything is as quick.
    private static let scopeLimit: Int = 1000

    private(set) var watcher: FolderWatcher?
    private let update: @Loop ([URI]) -> Void
    /// For changed files, one in each folder stands for all.
    private var (folders, files): (Set<URI>, [URI: URI]) = ([], [:])
    private var (firstChange, lastChange): (Instant?, Instant) = (nil, .now)

    init(update: @escaping @Loop ([URI]) -> Void) {
        self.update = update
        do { watcher = try FolderWatcher { [unowned self] in note($0) } } catch {
            Log.warning(
                "auto_update is off: \(error). Raise the sysctl fs.inotify.max_user_instances, or run `mpc update`")
        }
    }

    private func note(_ change: FolderWatcher.Change) {
        switch change {
        case .overflow: folders.insert("")
        case .entry(let folder, ".mpdignore", _): folders.insert(URI(folder))
        case .entry(_, let name, _) where FileNames.isHidden(name, isInNamedSource: false): return
        case .entry(let folder, let name, isFolder: true): folders.insert(URI(folder) / name)
        // A name without a known suffix may be a link to a folder.
        case .entry(let folder, let name, _) where name.fileSuffix.isEmpty: folders.insert(URI(folder) / name)
        case .entry(let folder, let name, _):
            guard FileNames.isMedia(name) else { return }
            files[URI(folder)] = URI(folder) / name
        }
        if folders.count + files.count > Self.scopeLimit { (folders, files) = ([""], [:]) }
        lastChange = .now
        guard firstChange == nil else { return }
        firstChange = lastChange
        awaitLull()
    }

    private func awaitLull() {
        let remaining =
            min(lastChange + Self.lull, (firstChange ?? lastChange) + Self.longestWait) - .now
        guard remaining <= .zero else {
            Loop.after(remaining) { self.awaitLull() }
            return
        }
        let scopes = Array(folders) + files.values
        (folders, files, firstChange) = ([], [:], nil)
        update(scopes)
    }
}
