import Model
import Platform
import Repositories

/// The first pass of a scan: which folders differ from the index. It opens no music.
struct Survey: Sendable {
    struct Visit: Sendable {
        let folder: WalkedFolder
        let fileCount: Int
    }

    /// The folders whose files must be looked at, by path.
    var changed: [Visit] = []
    /// The folders whose own time alone differs.
    var touched: [Folder] = []
    var vanished: [Bytes] = []
    /// Of every folder seen, for those that become ancestors of new ones.
    var times: [Bytes: Int] = [:]

    struct Offline: Error, CustomStringConvertible {
        let description: String
    }

    private enum Finding: Sendable {
        case listed(WalkedFolder, digest: Int, fileCount: Int)
        case unreadable(Bytes)
    }

    /// `scopes` are files or folders of one source. Throws if the source as a whole is not there.
    init(scopes: [Bytes], of source: Source, context: ScanContext) throws {
        let (walk, progress) = (FolderWalk(sources: context.sources), context.progress)
        let hasContent = try context.library.readBlocking { catalog in
            try catalog.folders.folder(at: source.name)?.songs.isEmpty == false
                || catalog.folders.children(of: source.name, limit: 64).contains {
                    context.sources.source(of: $0.path) == source
                }
        }
        let chains = try context.waiting(on: source) {
            // An empty folder is most often the mount point of a disk that is not mounted.
            guard try Files.hasVisibleEntries(source.path) || !hasContent else {
                throw Offline(description: "its folder is empty")
            }
            return try scopes.map { try walk.descend(to: $0, in: source) }
        }

        let crew = Crew<Finding>(pool: context.pool(for: source), progress: progress)
        @Sendable func visit(_ folder: WalkedFolder, isRecursive: Bool) {
            crew.submit {
                do {
                    let listing = try walk.list(folder) { progress.skip($0, because: $1) }
                    for child in isRecursive ? listing.subfolders : [] { visit(child, isRecursive: true) }
                    return .listed(folder, digest: listing.digest, fileCount: listing.audio.count)
                } catch let error as SystemError where error.isMissingFile && folder.uri != source.name {
                    return .listed(folder, digest: 0, fileCount: 0)
                } catch {
                    progress.skip(folder.uri, because: error)
                    return .unreadable(folder.uri)
                }
            }
        }

        var known: [Bytes: (modified: Int, digest: Int)] = [:]
        for (scope, chain) in zip(scopes, chains) {
            for folder in chain { times[folder.uri] = folder.status.modified }
            guard let nearest = chain.last else { continue }
            // A file is scanned with its folder. So is something that is gone, which may have been either.
            visit(nearest, isRecursive: nearest.uri == scope)
            try context.library.readBlocking { catalog in
                let top =
                    nearest.uri == scope
                    ? scope : nearest.uri / (scope.relative(to: nearest.uri)?.pieces(between: "/").first ?? "")
                known.merge(try catalog.folders.digests(below: top)) { old, _ in old }
                if let own = try catalog.folders.folder(at: nearest.uri) {
                    known[own.path] = (own.modified, own.digest)
                }
            }
        }

        var (seen, unreadable): (Set<Bytes>, [Bytes]) = ([], [])
        while let findings = try crew.collect(seconds: 0.1) {
            for finding in findings {
                switch finding {
                case .unreadable(let uri):
                    unreadable.append(uri)
                case .listed(let folder, let digest, let fileCount):
                    guard seen.insert(folder.uri).inserted else { continue }
                    note(folder, digest: digest, fileCount: fileCount, known: known[folder.uri], context: context)
                }
            }
        }
        changed.sort { $0.folder.uri < $1.folder.uri }
        vanished = known.keys.filter { path in
            // A cue sheet's folder comes and goes when the folder around it is read.
            let isKept = seen.contains(known[path]?.digest == Folder.cueSheetDigest ? path.parent : path)
            return !isKept && context.sources.source(of: path) == source
                && !unreadable.contains(where: path.isWithin)
        }
        // A disk that went away during the walk looks just like one whose folders were deleted.
        guard try vanished.isEmpty || context.waiting(on: source, { try Files.hasVisibleEntries(source.path) }) else {
            throw Offline(description: "its folder is empty")
        }
    }

    private mutating func note(
        _ folder: WalkedFolder, digest: Int, fileCount: Int, known: (modified: Int, digest: Int)?, context: ScanContext
    ) {
        times[folder.uri] = folder.status.modified
        if digest != known?.digest ?? 0 || (context.rereadsAll && fileCount > 0) {
            changed.append(Visit(folder: folder, fileCount: fileCount))
            context.progress.state.withLock { $0.filesTotal += fileCount }
        } else if let known, known.modified != folder.status.modified {
            touched.append(Folder(path: folder.uri, modified: folder.status.modified))
        }
    }
}
