import Model
import Platform

/// Turns changes on disk into updates. It waits for a lull, so that a copy or a move is seen as a whole.
@Loop final class AutoUpdater {
    private static let lullSeconds: Double = 1
    private static let longestWaitSeconds: Double = 5
    /// With more, looking at everything is as quick.
    private static let scopeLimit: Int = 1000

    private(set) var watcher: FolderWatcher?
    private let update: @Loop ([Bytes]) -> Void
    /// For changed files, one in each folder stands for all.
    private var (folders, files): (Set<Bytes>, [Bytes: Bytes]) = ([], [:])
    private var (firstChange, lastChange): (Double?, Double) = (nil, 0)

    init(update: @escaping @Loop ([Bytes]) -> Void) {
        self.update = update
        do { watcher = try FolderWatcher { [unowned self] in note($0) } } catch {
            Log.warning(
                "auto_update is off: \(error). Raise the sysctl fs.inotify.max_user_instances, or run `mpc update`")
        }
    }

    private func note(_ change: FolderWatcher.Change) {
        switch change {
        case .overflow: folders.insert("")
        case .entry(let folder, ".mpdignore", _): folders.insert(folder)
        case .entry(_, let name, _) where FolderWalk.isHidden(name, isInNamedSource: false): return
        case .entry(let folder, let name, isFolder: true): folders.insert(folder / name)
        // A name without a known suffix may be a link to a folder.
        case .entry(let folder, let name, _) where name.fileSuffix.isEmpty: folders.insert(folder / name)
        case .entry(let folder, let name, _):
            guard Sources.isMedia(name: name) else { return }
            files[folder] = folder / name
        }
        if folders.count + files.count > Self.scopeLimit { (folders, files) = ([""], [:]) }
        lastChange = Time.monotonic
        guard firstChange == nil else { return }
        firstChange = lastChange
        awaitLull()
    }

    private func awaitLull() {
        let remaining =
            min(lastChange + Self.lullSeconds, (firstChange ?? 0) + Self.longestWaitSeconds) - Time.monotonic
        guard remaining <= 0 else {
            Loop.after(remaining) { self.awaitLull() }
            return
        }
        let scopes = Array(folders) + files.values
        (folders, files, firstChange) = ([], [:], nil)
        update(scopes)
    }
}
