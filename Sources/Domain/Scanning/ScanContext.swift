import DataFiles
import Model
import Platform
import Repositories
import SQLite
import Sources

/// The error of a source that is not there as a whole. Any other error of a scan is one of Nightjar's own files.
struct SourceOffline: Error {
    let reason: any Error
}

/// What the parts of one source's scan share.
struct ScanContext: Sendable {
    let readers: DatabaseReaders
    let sources: SourceMap
    /// Whether files are read even if their size and time are unchanged.
    let rereadsAll: Bool
    let progress: ScanProgress
    let cancellation: CancellationToken = CancellationToken()
    let activity: DiskActivity = DiskActivity()
    let hung: HungFolders
    /// Nil unless automatic updates are on.
    let watcher: FolderWatcher?

    /// The tags that the index keeps.
    var tags: TagSet { sources.settings.tags }

    func readIndex<Result>(_ body: (Database) throws -> Result) throws -> Result { try readers.readIndex(body) }

    func readIdentities<Result>(_ body: (IdentityRepository) throws -> Result) throws -> Result {
        try readers.readUserData { try body(IdentityRepository($0)) }
    }

    func workers<Value>(for source: Source) -> ScanWorkers<Value> {
        ScanWorkers(
            source: source, pool: sources.threads(of: source).scan, hung: hung, activity: activity,
            cancellation: cancellation)
    }

    /// Does some work on each of these files or folders of a source, side by side, and gives up on what hangs.
    func examine<Value: Sendable>(
        _ uris: some Sequence<URI>, in source: Source, _ work: @escaping @Sendable (URI) throws -> Value
    ) throws -> [ScanWorkers<Value>.Outcome] {
        let workers: ScanWorkers<Value> = self.workers(for: source)
        for uri in uris { workers.submit(uri) { try work(uri) } }
        return try workers.collectAll()
    }

    /// Throws `SourceOffline` if it is.
    func checkPresence(of source: Source, mayBeEmpty: Bool = false) throws {
        let outcomes = try examine([source.name], in: source) { _ in try source.checkPresence(mayBeEmpty: mayBeEmpty) }
        for case (_, .failure(let reason)) in outcomes { throw SourceOffline(reason: reason) }
    }

    /// Those of these disks inside a source that are away, with the reasons.
    func absences(among disks: Set<URI>, in source: Source) throws -> [URI: any Error] {
        var absences: [URI: any Error] = [:]
        for case (let uri, .failure(let reason)) in try examine(disks, in: source, source.checkPresence(ofDiskAt:)) {
            absences[uri] = reason
        }
        return absences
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
