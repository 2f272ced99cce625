import Model
import Platform
import Repositories
import SQLite
import Sources

/// The first pass of a scan: indexes a source's paths, and finds the folders whose songs differ from the index.
/// It opens no music, and concludes nothing about a folder that it could not read, or whose disk is away.
struct ChangeDetector {
    /// How many of the folders at a source's top are examined for one of its own. Other sources lie among the root's.
    private static let topFoldersToExamine: Int = 300

    private let source: Source
    private let context: ScanContext
    private let walk: FolderWalk
    private let index: Database
    private let knownDisks: Set<URI>
    private var differences: FolderDifferences = FolderDifferences()
    /// What the index has of the folders within the scopes.
    private var knownFolders: [URI: FolderRepository.Summary] = [:]
    /// What the index of paths has of them.
    private var knownNameDigests: [URI: Int] = [:]
    private var listed: Set<URI> = []
    /// Those of the listed folders at which a disk begins.
    private var listedDisks: Set<URI> = []
    /// Whatever lies in these stays as it is.
    private var unreadable: Set<URI> = []

    private var paths: PathRepository { PathRepository(index) }

    /// `index` is the connection that writes.
    init(source: Source, context: ScanContext, index: Database) throws {
        self.source = source
        self.context = context
        self.index = index
        walk = FolderWalk(sources: context.sources, reject: context.progress.skip)
        knownDisks = try DiskRepository(index).all()
    }

    /// `scopes` are files or folders of the source. Throws if the source as a whole is not there.
    mutating func findDifferences(in scopes: [URI]) throws -> FolderDifferences {
        let starts = try findStarts(of: scopes)
        // A disk that is away looks just like one whose folders were deleted, so it must be there before and after.
        let mayBeEmpty = try !hasSongsInIndex()
        try checkDisks(mayBeEmpty: mayBeEmpty)
        try listFolders(from: starts)
        try checkDisks(mayBeEmpty: mayBeEmpty)

        differences.changed.removeAll { [unreadable] in $0.folder.uri.nearest(among: unreadable) != nil }
        differences.changed.sort { $0.folder.uri < $1.folder.uri }
        try findVanishedFolders()
        try updateDisks()
        return differences
    }

    // MARK: Where to begin

    /// The folders to list, each with whether those below it are listed too. Loads what the index knows of them.
    private mutating func findStarts(of scopes: [URI]) throws -> [(folder: WalkedFolder, isRecursive: Bool)] {
        try context.checkPresence(of: source, mayBeEmpty: true)
        let chains = try context.examine(Self.outermost(of: scopes), in: source) { [walk, source, context] scope in
            let chain = try walk.descend(to: scope, in: source)
            guard let nearest = chain.last else { return chain }
            // An empty mount point is watched too, for whatever comes to it.
            context.watch(nearest)
            context.sources.threads(of: source).scan.adoptDisk(of: nearest.path, status: nearest.status)
            return chain
        }
        var starts: [URI: (folder: WalkedFolder, isRecursive: Bool)] = [:]
        for (scope, result) in chains {
            guard let chain = try unlessUnreadable(scope, result), let nearest = chain.last else { continue }
            for folder in chain { differences.times[folder.uri] = folder.status.modified }
            // A file is scanned with its folder. So is something that is gone, which may have been either.
            starts[nearest.uri] = (nearest, nearest.uri == scope)
            try loadKnownFolders(for: scope, nearestFolder: nearest.uri)
        }
        return Array(starts.values)
    }

    private static func outermost(of scopes: [URI]) -> Set<URI> {
        let all = Set(scopes)
        return all.filter { $0.isRoot || $0.parent.nearest(among: all) == nil }
    }

    private func hasSongsInIndex() throws -> Bool {
        let folders = FolderRepository(index)
        if let top = try folders.folder(at: source.name), !top.songs.isEmpty { return true }
        return try folders.children(of: source.name, limit: Self.topFoldersToExamine).contains { isOfSource($0.uri) }
    }

    /// Loads the deepest folder that exists on the way to the scope, and the whole tree in it that leads to the scope.
    private mutating func loadKnownFolders(for scope: URI, nearestFolder: URI) throws {
        let nextName = scope.relative(to: nearestFolder)?.pieces(between: "/").first ?? ""
        let tree = nearestFolder / nextName
        let folders = FolderRepository(index)
        let isTreeLoaded = tree != nearestFolder && knownNameDigests[tree] != nil
        guard !isTreeLoaded else { return }
        knownFolders.merge(try folders.summaries(below: tree)) { _, new in new }
        knownNameDigests.merge(try paths.digests(below: tree)) { _, new in new }
        knownFolders[nearestFolder] = try folders.folder(at: nearestFolder).map { folder in
            FolderRepository.Summary(modified: folder.modified, digest: folder.digest)
        }
        knownNameDigests[nearestFolder] = try paths.digest(of: nearestFolder)
    }

    // MARK: What is on disk

    private mutating func checkDisks(mayBeEmpty: Bool) throws {
        try context.checkPresence(of: source, mayBeEmpty: mayBeEmpty)
        let withSongs = Set(knownFolders.keys.compactMap { $0.nearest(among: knownDisks) }).filter(isOfSource)
        for (uri, reason) in try context.absences(among: withSongs.subtracting(differences.absentDisks), in: source) {
            differences.absentDisks.insert(uri)
            noteUnreadable(uri, because: reason)
        }
    }

    private mutating func listFolders(from starts: [(folder: WalkedFolder, isRecursive: Bool)]) throws {
        let lister = TreeLister(source: source, walk: walk, context: context, knownNameDigests: knownNameDigests)
        for start in starts { lister.submit(start.folder, isRecursive: start.isRecursive) }
        while let outcomes = try lister.nextOutcomes() {
            let findings = try outcomes.compactMap { try unlessUnreadable($0.uri, $0.result) ?? nil }
            for finding in findings { record(finding) }
            try paths.save(findings.compactMap { $0.names }.sorted { $0.uri < $1.uri })
            try IndexLog(index).keepWithinLimit()
        }
    }

    /// The value, or else nil with a note that nothing is known of the folder. A fault of the source's root is thrown.
    private mutating func unlessUnreadable<Value>(_ uri: URI, _ result: Result<Value, any Error>) throws -> Value? {
        do {
            return try result.get()
        } catch {
            guard uri != source.name else { throw SourceOffline(reason: error) }
            noteUnreadable(uri, because: error)
            return nil
        }
    }

    private mutating func noteUnreadable(_ uri: URI, because reason: any Error) {
        let isNew = unreadable.insert(uri).inserted
        if isNew { context.progress.skip(uri, unlessMovedOn: reason) }
    }

    private mutating func record(_ finding: TreeLister.Finding) {
        let onDisk = finding.folder
        let uri = onDisk.folder.uri
        let modified = onDisk.folder.status.modified
        listed.insert(uri)
        if onDisk.folder.beginsDisk { listedDisks.insert(uri) }
        // Each may be a folder that is named like a file.
        unreadable.formUnion(finding.unreadableNames.map { uri / $0 })
        differences.times[uri] = modified

        let known = knownFolders[uri]
        // A folder that the index lacks counts as one without files.
        let haveFilesChanged = finding.digest != known?.digest ?? FolderListing.digestWithoutFiles
        let mustReread = context.rereadsAll && onDisk.fileCount > 0
        if haveFilesChanged || mustReread {
            differences.changed.append(onDisk)
            context.progress.update { $0.filesTotal += onDisk.fileCount }
        } else if let known, known.modified != modified {
            differences.touched.append(Folder(uri: uri, modified: modified))
        }
    }

    // MARK: What is no longer on disk

    /// Also takes them out of the index of paths, and stops watching them.
    private mutating func findVanishedFolders() throws {
        for (uri, known) in knownFolders {
            // A cue sheet's folder comes and goes when the folder around it is read.
            let isCueSheet = known.digest == Folder.cueSheetDigest
            if isGone(isCueSheet ? uri.parent : uri) { differences.vanished.append(uri) }
        }
        let vanishedPaths = knownNameDigests.keys.filter(isGone)
        try paths.remove(vanishedPaths)
        context.watcher?.stopWatching(vanishedPaths.map(\.bytes))
    }

    private func updateDisks() throws {
        let seen = knownDisks.filter { knownNameDigests[$0] != nil && isSettled($0) }
        try DiskRepository(index).change(
            adding: listedDisks.subtracting(knownDisks), removing: seen.subtracting(listedDisks))
    }

    private func isGone(_ uri: URI) -> Bool { !listed.contains(uri) && isSettled(uri) }

    /// Whether this scan has the last word on the folder: it is the source's, and nothing above it was unreadable.
    private func isSettled(_ uri: URI) -> Bool { isOfSource(uri) && uri.nearest(among: unreadable) == nil }

    private func isOfSource(_ uri: URI) -> Bool { context.sources.belongs(uri, to: source) }
}
