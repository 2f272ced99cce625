import DataFiles
import Model
import Platform
import Repositories
import SQLite
import Sources

/// What the parts of one source's scan share.
struct ScanContext: Sendable {
    let readers: DatabaseReaders
    let sources: SourceMap
    /// Whether files are read even if their size and time are unchanged.
    let rereadsAll: Bool
    let progress: ScanProgress
    let cancellation: CancellationToken = CancellationToken()
    /// Nil unless automatic updates are on.
    let watcher: FolderWatcher?

    /// The tags that the index keeps.
    var tags: TagSet { sources.settings.tags }

    func readIndex<Result>(_ body: (Database) throws -> Result) throws -> Result { try readers.readIndex(body) }

    func readIdentities<Result>(_ body: (IdentityRepository) throws -> Result) throws -> Result {
        try readers.readUserData { try body(IdentityRepository($0)) }
    }

    func workers<Result>(for source: Source) -> ScanWorkers<Result> {
        ScanWorkers(pool: sources.workers(for: .scan, in: source), cancellation: cancellation)
    }

    /// Runs work that touches a source, and gives up on it if the source hangs.
    func waiting<Value: Sendable>(on source: Source, _ work: @escaping @Sendable () throws -> Value) throws -> Value {
        let workers: ScanWorkers<Result<Value, any Error>> = self.workers(for: source)
        workers.submit { Result(catching: work) }
        guard let result = try workers.collectAll().first else { throw CancellationError() }
        return try result.get()
    }

    /// Has the folder watched for automatic updates.
    /// Call it before listing the folder, so that no change falls between the two.
    func watch(_ folder: WalkedFolder) {
        guard let watcher, folder.depth <= sources.settings.watchedDepth else { return }
        do {
            try watcher.watch(folder.path, label: folder.uri.bytes)
        } catch {
            guard error.isOutOfSpace else { return }
            Log.warnOnce(
                "auto_update has run out of inotify watches, so changes in some folders need `mpc update`. "
                    + "Raise the sysctl fs.inotify.max_user_watches above the number of your folders")
        }
    }
}
