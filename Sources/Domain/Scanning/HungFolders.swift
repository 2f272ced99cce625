import Model
import Platform
import Sources

/// The folders in which a thread of a scan still hangs. Scans pass them by, and so lose no further thread.
final class HungFolders: Sendable {
    /// How many hung threads are replaced with new ones. One scan of a share that has died can lose two pools of them.
    private static let replacementLimit: Int = 4 * ScanPool.most
    /// With this many hung folders in it, a folder counts as hung itself. They are probably on one share.
    private static let siblingLimit: Int = 2

    /// The pool that was given another thread, if any was, for each thread that hangs in a folder.
    private let replacements: Locked<[URI: [WorkerPool?]]> = Locked([:])
    private let didRecover: @Sendable (URI) -> Void

    init(didRecover: @escaping @Sendable (URI) -> Void) { self.didRecover = didRecover }

    /// Whether this file or folder of the source lies in one that hangs.
    func covers(_ uri: URI, in source: Source) -> Bool {
        let hung = replacements.withLock { Array($0.keys) }
        guard !hung.isEmpty else { return false }
        let crowded = Dictionary(grouping: hung, by: \.parent).filter {
            $1.count >= Self.siblingLimit && $0 != source.name
        }
        return uri.nearest(among: Set(hung).union(crowded.keys))?.isWithin(source.name) == true
    }

    func insert(_ uris: [URI], of pool: WorkerPool) {
        replacements.withLock { replacements in
            for uri in uris {
                let widened = replacements.count < Self.replacementLimit ? pool : nil
                widened?.widen(by: 1)
                replacements[uri, default: []].append(widened)
            }
        }
    }

    func remove(_ uri: URI) {
        let (pools, hadSibling) = replacements.withLock { replacements in
            (replacements.removeValue(forKey: uri), replacements.keys.contains { $0.parent == uri.parent })
        }
        for pool in pools ?? [] { pool?.widen(by: -1) }
        didRecover(hadSibling ? uri.parent : uri)
    }
}
