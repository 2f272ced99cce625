import Model
import Platform
import Repositories
import Sources

/// The first pass of a scan: indexes a source's paths, and finds the folders whose songs differ from the index.
/// It opens no music.
struct ChangeDetector {
    /// A folder at which the listing begins.
    private struct Start {
        let folder: WalkedFolder
        let isRecursive: Bool
    }

    /// How many of the folders at a source's top are examined for one of its own. Other sources lie among the root's.
    private static let topFoldersToExamine: Int = 300

    private let source: Source
    private let context: ScanContext
    private let paths: PathRepository
    private var differences: FolderDifferences = FolderDifferences()
    /// What the index has of the folders within the scopes.
    private var knownFolders: [URI: FolderRepository.Summary] = [:]
    /// What the index of paths has of them.
    private var knownNameDigests: [URI: Int] = [:]
    private var listed: Set<URI> = []
    private var unreadable: [URI] = []

    init(source: Source, context: ScanContext, paths: PathRepository) {
        self.source = source
        self.context = context
        self.paths = paths
    }

    /// `scopes` are files or folders of the source. Throws if the source as a whole is not there.
    mutating func findDifferences(in scopes: [URI]) throws -> FolderDifferences {
        let starts = try findStarts(of: scopes)
        try listFolders(from: starts)
        try findVanishedFolders()
        return differences
    }

    // MARK: Where to begin

    /// Also loads what the index knows of the scopes.
    private mutating func findStarts(of scopes: [URI]) throws -> [Start] {
        let mayBeEmpty = try !hasSongsInIndex()
        let chains = try context.waiting(on: source) { [source, sources = context.sources] in
            try source.checkPresence(mayBeEmpty: mayBeEmpty)
            return try scopes.map { try FolderWalk(sources: sources).descend(to: $0, in: source) }
        }
        var starts: [Start] = []
        for (scope, chain) in zip(scopes, chains) {
            for folder in chain { differences.times[folder.uri] = folder.status.modified }
            guard let nearest = chain.last else { continue }
            // A file is scanned with its folder. So is something that is gone, which may have been either.
            let isScopeAFolder = nearest.uri == scope
            if isScopeAFolder || !starts.contains(where: { $0.folder.uri == nearest.uri }) {
                starts.append(Start(folder: nearest, isRecursive: isScopeAFolder))
            }
            try loadKnownFolders(for: scope, nearestFolder: nearest.uri)
        }
        return starts
    }

    private func hasSongsInIndex() throws -> Bool {
        try context.readIndex { index in
            let folders = FolderRepository(index)
            if let top = try folders.folder(at: source.name), !top.songs.isEmpty { return true }
            return try folders.children(of: source.name, limit: Self.topFoldersToExamine).contains {
                isOfSource($0.uri)
            }
        }
    }

    /// Loads the deepest folder that exists on the way to the scope, and the whole tree in it that leads to the scope.
    private mutating func loadKnownFolders(for scope: URI, nearestFolder: URI) throws {
        let nextName = scope.relative(to: nearestFolder)?.pieces(between: "/").first ?? ""
        let tree = nearestFolder / nextName
        try context.readIndex { index in
            let folders = FolderRepository(index)
            let paths = PathRepository(index)
            knownFolders.merge(try folders.summaries(below: tree)) { old, _ in old }
            knownNameDigests.merge(try paths.digests(below: tree)) { old, _ in old }
            knownFolders[nearestFolder] = try folders.folder(at: nearestFolder).map { folder in
                FolderRepository.Summary(modified: folder.modified, digest: folder.digest)
            }
            knownNameDigests[nearestFolder] = try paths.digest(of: nearestFolder)
        }
    }

    // MARK: What is on disk

    private mutating func listFolders(from starts: [Start]) throws {
        let lister = TreeLister(source: source, context: context, knownNameDigests: knownNameDigests)
        for start in starts { lister.submit(start.folder, isRecursive: start.isRecursive) }
        while let findings = try lister.nextFindings() { try record(findings) }
        differences.changed.sort { $0.folder.uri < $1.folder.uri }
    }

    private mutating func record(_ findings: [TreeLister.Finding]) throws {
        var changedNames: [FolderNames] = []
        for finding in findings {
            switch finding {
            case .listed(let folder, let digest, let names):
                // Scopes can overlap, and then a folder is listed twice.
                let isFirstListing = listed.insert(folder.folder.uri).inserted
                guard isFirstListing else { continue }
                compareWithIndex(folder, digest: digest)
                if let names { changedNames.append(names) }
            case .unreadable(let uri):
                unreadable.append(uri)
            case .gone:
                break
            }
        }
        try paths.save(changedNames)
    }

    private mutating func compareWithIndex(_ onDisk: ListedFolder, digest: Int) {
        let uri = onDisk.folder.uri
        let modified = onDisk.folder.status.modified
        differences.times[uri] = modified
        let known = knownFolders[uri]
        // A folder that the index lacks counts as one without files.
        let haveFilesChanged = digest != known?.digest ?? FolderListing.digestWithoutFiles
        let mustReread = context.rereadsAll && onDisk.fileCount > 0
        if haveFilesChanged || mustReread {
            differences.changed.append(onDisk)
            context.progress.update { $0.filesTotal += onDisk.fileCount }
        } else if let known, known.modified != modified {
            differences.touched.append(Folder(uri: uri, modified: modified))
        }
    }

    // MARK: What is no longer on disk

    /// Also takes them out of the index of paths.
    private mutating func findVanishedFolders() throws {
        for (uri, known) in knownFolders {
            // A cue sheet's folder comes and goes when the folder around it is read.
            let isCueSheet = known.digest == Folder.cueSheetDigest
            if isGone(isCueSheet ? uri.parent : uri) { differences.vanished.append(uri) }
        }
        let vanishedPaths = knownNameDigests.keys.filter(isGone)
        if !differences.vanished.isEmpty {
            // A disk that went away during the walk looks just like one whose folders were deleted.
            try context.waiting(on: source) { [source] in try source.checkPresence(mayBeEmpty: false) }
        }
        try paths.remove(vanishedPaths)
    }

    /// Whether this folder of the source was not listed, though nothing above it was unreadable.
    private func isGone(_ uri: URI) -> Bool {
        guard !listed.contains(uri), isOfSource(uri) else { return false }
        return !unreadable.contains(where: uri.isWithin)
    }

    private func isOfSource(_ uri: URI) -> Bool { context.sources.belongs(uri, to: source) }
}
