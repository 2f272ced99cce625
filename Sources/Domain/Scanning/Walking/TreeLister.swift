import Model
import Platform
import Repositories

/// Lists folders on the scan's workers, side by side, and starts to watch them.
struct TreeLister: Sendable {
    /// What became of listing one folder.
    enum Finding: Sendable {
        /// The names are nil if the index of paths has them already.
        case listed(ListedFolder, digest: Int, names: FolderNames?)
        /// It has been removed since its parent was listed.
        case gone
        case unreadable(URI)
    }

    private static let longestWaitForFindings: TimeSpan = .milliseconds(100)

    private let context: ScanContext
    private let workers: ScanWorkers<Finding>
    private let knownNameDigests: [URI: Int]

    /// `knownNameDigests` has the `FolderNames.digest` of each folder in the index of paths.
    init(source: Source, context: ScanContext, knownNameDigests: [URI: Int]) {
        self.context = context
        workers = context.workers(for: source)
        self.knownNameDigests = knownNameDigests
    }

    func submit(_ folder: WalkedFolder, isRecursive: Bool) {
        workers.submit {
            do {
                return try list(folder, isRecursive: isRecursive)
            } catch let error as SystemError where error.isMissingFile && !folder.isRootOfSource {
                return .gone
            } catch {
                context.progress.skip(folder.uri, because: error)
                return .unreadable(folder.uri)
            }
        }
    }

    /// What has been found since the last call, which may be nothing. Nil once all has been taken.
    func nextFindings() throws -> [Finding]? { try workers.collect(upTo: Self.longestWaitForFindings) }

    private func list(_ folder: WalkedFolder, isRecursive: Bool) throws -> Finding {
        context.watch(folder)
        let listing = try FolderWalk(sources: context.sources).list(folder) { context.progress.skip($0, because: $1) }
        if isRecursive {
            for subfolder in listing.subfolders { submit(subfolder, isRecursive: true) }
        }
        let areNamesKnown = knownNameDigests[folder.uri] == FolderNames.digest(of: listing.mediaNames)
        let names = areNamesKnown ? nil : FolderNames(uri: folder.uri, names: listing.mediaNames.sorted())
        return .listed(
            ListedFolder(folder: folder, fileCount: listing.audio.count), digest: listing.digest, names: names)
    }
}
