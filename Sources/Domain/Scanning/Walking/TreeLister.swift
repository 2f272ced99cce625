import Model
import Platform
import Repositories

/// Lists folders on the scan's workers, side by side, and starts to watch them.
struct TreeLister: Sendable {
    /// What listing one folder has shown.
    struct Finding: Sendable {
        let folder: ListedFolder
        let digest: Int
        /// Nil if the index of paths has them already.
        let names: FolderNames?
        let unreadableNames: Set<Bytes>
    }

    private let context: ScanContext
    private let walk: FolderWalk
    private let workers: ScanWorkers<Finding?>
    private let knownNameDigests: [URI: Int]

    /// `knownNameDigests` has the `FolderNames.digest` of each folder in the index of paths.
    init(source: Source, walk: FolderWalk, context: ScanContext, knownNameDigests: [URI: Int]) {
        self.context = context
        self.walk = walk
        workers = context.workers(for: source)
        self.knownNameDigests = knownNameDigests
    }

    func submit(_ folder: WalkedFolder, isRecursive: Bool) {
        workers.submit(folder.uri) { try list(folder, isRecursive: isRecursive) }
    }

    /// What has been found since the last call, which may be nothing. Nil once all has been taken.
    /// A name that has proved to be no folder of the library has no finding.
    func nextOutcomes() throws -> [ScanWorkers<Finding?>.Outcome]? {
        try workers.collectBatch()
    }

    private func list(_ folder: WalkedFolder, isRecursive: Bool) throws -> Finding {
        context.watch(folder)
        let knownDigest = knownNameDigests[folder.uri]
        // All files of a new folder will be read, so their sizes and times decide nothing.
        let listing = try walk.list(folder, examiningFiles: knownDigest != nil)
        for name in listing.otherNames where isRecursive {
            workers.submit(folder.uri / name) { [patterns = listing.ignorePatterns] in
                try walk.subfolder(named: name, of: folder, ignoring: patterns).map { try list($0, isRecursive: true) }
            }
        }
        let namesDigest = FolderNames.digest(of: listing.mediaNames)
        let areNamesKnown = knownDigest == namesDigest
        return Finding(
            folder: ListedFolder(folder: folder, fileCount: listing.audio.count, namesDigest: namesDigest),
            digest: listing.digest,
            names: areNamesKnown ? nil : FolderNames(uri: folder.uri, names: listing.mediaNames.sorted()),
            unreadableNames: listing.unreadableNames)
    }
}
