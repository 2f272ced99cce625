import Model
import Platform
import Repositories
import Sources

/// The first pass of a scan: indexes a source's paths, and finds the folders whose songs differ from the index.
/// It opens no music.
struct ChangeDetector {
    struct Visit: Sendable {
        let folder: WalkedFolder
        let fileCount: Int
    }

    private enum Finding: Sendable {
        /// The names are nil if the index of paths has them already.
        case listed(Visit, digest: Int, names: FolderNames?)
        case gone
        case unreadable(URI)
    }

    /// The folders whose files must be looked at, by path.
    private(set) var changed: [Visit] = []
    /// The folders whose own time alone differs.
    private(set) var touched: [Folder] = []
    private(set) var vanished: [URI] = []
    /// Of every folder that was listed or passed through.
    private(set) var times: [URI: Int] = [:]

    private let source: Source
    private let context: ScanContext
    private var knownFolders: [URI: (modified: Int, digest: Int)] = [:]
    private var knownPaths: [URI: Int] = [:]
    private var (listed, unreadable): (Set<URI>, [URI]) = ([], [])

    /// `scopes` are files or folders of one source. Throws if the source as a whole is not there.
    init(scopes: [URI], of source: Source, context: ScanContext, paths: PathRepository) throws {
        (self.source, self.context) = (source, context)
        let starts = try findStarts(of: scopes)
        let workers: ScanWorkers<Finding> = context.workers(for: source)
        for (folder, isRecursive) in starts {
            Self.visit(folder, isRecursive: isRecursive, workers: workers, knownPaths: knownPaths, context: context)
        }
        while let findings = try workers.collect(seconds: 0.1) {
            try paths.replace(findings.compactMap { note($0) }, removing: [])
        }
        changed.sort { $0.folder.uri < $1.folder.uri }

        // A cue sheet's folder comes and goes when the folder around it is read.
        vanished = knownFolders.filter { isGone($0.value.digest == Folder.cueSheetDigest ? $0.key.parent : $0.key) }
            .map(\.key)
        let vanishedPaths = knownPaths.keys.filter(isGone)
        // A disk that went away during the walk looks just like one whose folders were deleted.
        if !vanished.isEmpty { try context.waiting(on: source) { try source.checkPresence(mayBeEmpty: false) } }
        try paths.replace([], removing: vanishedPaths)
    }

    /// Also loads what the index knows of the scopes.
    private mutating func findStarts(of scopes: [URI]) throws -> [(WalkedFolder, isRecursive: Bool)] {
        let (source, sources) = (source, context.sources)
        let hasSongs = try context.readIndex { index in
            try FolderRepository(index).folder(at: source.name)?.songs.isEmpty == false
                || FolderRepository(index).children(of: source.name, limit: 300).contains {
                    sources.source(of: $0.uri)?.name == source.name
                }
        }
        let chains = try context.waiting(on: source) {
            try source.checkPresence(mayBeEmpty: !hasSongs)
            return try scopes.map { try FolderWalk(sources: sources).descend(to: $0, in: source) }
        }
        var starts: [(WalkedFolder, isRecursive: Bool)] = []
        for (scope, chain) in zip(scopes, chains) {
            for folder in chain { times[folder.uri] = folder.status.modified }
            guard let nearest = chain.last else { continue }
            // A file is scanned with its folder. So is something that is gone, which may have been either.
            let isFolder = nearest.uri == scope
            if isFolder || !starts.contains(where: { $0.0.uri == nearest.uri }) { starts.append((nearest, isFolder)) }
            let top = nearest.uri / (scope.relative(to: nearest.uri)?.pieces(between: "/").first ?? "")
            try context.readIndex { index in
                let paths = PathRepository(index)
                knownFolders.merge(try FolderRepository(index).digests(below: top)) { old, _ in old }
                knownPaths.merge(try paths.digests(below: top)) { old, _ in old }
                knownFolders[nearest.uri] = try FolderRepository(index).folder(at: nearest.uri).map {
                    ($0.modified, $0.digest)
                }
                knownPaths[nearest.uri] = try paths.digest(of: nearest.uri)
            }
        }
        return starts
    }

    private static func visit(
        _ folder: WalkedFolder, isRecursive: Bool, workers: ScanWorkers<Finding>, knownPaths: [URI: Int],
        context: ScanContext
    ) {
        workers.submit {
            do {
                context.watch(folder)
                let listing = try FolderWalk(sources: context.sources).list(folder) {
                    context.progress.skip($0, because: $1)
                }
                for child in isRecursive ? listing.subfolders : [] {
                    visit(child, isRecursive: true, workers: workers, knownPaths: knownPaths, context: context)
                }
                let isKnown = knownPaths[folder.uri] == FolderNames.digest(of: listing.mediaNames)
                return .listed(
                    Visit(folder: folder, fileCount: listing.audio.count), digest: listing.digest,
                    names: isKnown ? nil : FolderNames(path: folder.uri, names: listing.mediaNames.sorted()))
            } catch let error as SystemError where error.isMissingFile && folder.depth > 0 {
                return .gone
            } catch {
                context.progress.skip(folder.uri, because: error)
                return .unreadable(folder.uri)
            }
        }
    }

    private mutating func note(_ finding: Finding) -> FolderNames? {
        if case .unreadable(let uri) = finding { unreadable.append(uri) }
        guard case .listed(let visit, let digest, let names) = finding, listed.insert(visit.folder.uri).inserted else {
            return nil
        }
        let (uri, modified) = (visit.folder.uri, visit.folder.status.modified)
        times[uri] = modified
        let known = knownFolders[uri]
        if digest != known?.digest ?? 0 || (context.rereadsAll && visit.fileCount > 0) {
            changed.append(visit)
            context.progress.update { $0.filesTotal += visit.fileCount }
        } else if let known, known.modified != modified {
            touched.append(Folder(uri: uri, modified: modified))
        }
        return names
    }

    private func isGone(_ path: URI) -> Bool {
        !listed.contains(path) && context.sources.source(of: path)?.name == source.name
            && !unreadable.contains(where: path.isWithin)
    }
}
