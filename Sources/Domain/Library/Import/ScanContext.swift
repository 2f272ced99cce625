import Model
import Platform

/// What the parts of one source's scan share.
struct ScanContext: Sendable {
    let library: Library
    let sources: Sources
    let rereadsAll: Bool
    let progress: ScanProgress
    let interruption: Locked<Bool>
    let watcher: FolderWatcher?

    var tags: TagSet { sources.settings.tags }

    /// The threads mostly wait for the disk, so there are more of them than a small machine has cores.
    func crew<Result>(for source: Source) -> Crew<Result> {
        Crew(
            pool: sources.pool(named: "scan", for: source, limit: max(3, Process.coreCount)), interruption: interruption
        )
    }

    /// Runs work that touches a source, and gives up on it if the source hangs.
    func waiting<Value: Sendable>(on source: Source, _ work: @escaping @Sendable () throws -> Value) throws -> Value {
        let crew: Crew<Result<Value, any Error>> = crew(for: source)
        crew.submit { Result(catching: work) }
        guard let result = try crew.collectAll().first else { throw CancellationError() }
        return try result.get()
    }

    /// Call before listing the folder, so that no change falls between the two.
    func watch(_ folder: WalkedFolder) {
        guard let watcher, folder.depth <= sources.settings.watchedDepth else { return }
        do { try watcher.watch(folder.path, label: folder.uri) } catch {
            guard error.isOutOfSpace else { return }
            Log.warnOnce(
                "auto_update has run out of inotify watches, so changes in some folders need `mpc update`. "
                    + "Raise the sysctl fs.inotify.max_user_watches above the number of your folders")
        }
    }
}
