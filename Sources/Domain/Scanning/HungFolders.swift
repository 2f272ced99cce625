import Model
import Platform

/// The folders in which a thread of an earlier scan still hangs. Scans pass them by, and so lose no further thread.
final class HungFolders: Sendable {
    /// How many hung threads are replaced with new ones.
    private static let replacementLimit: Int = 32

    /// The pool that was given another thread, if any was, for each thread that hangs in a folder.
    private let replacements: Locked<[URI: [WorkerPool?]]> = Locked([:])
    private let didRecover: @Sendable (URI) -> Void

    init(didRecover: @escaping @Sendable (URI) -> Void) { self.didRecover = didRecover }

    func contains(_ uri: URI) -> Bool { replacements.withLock { $0[uri] != nil } }

    func insert(_ uri: URI, of pool: WorkerPool) {
        replacements.withLock { replacements in
            let widened = replacements.count < Self.replacementLimit ? pool : nil
            widened?.widen(by: 1)
            replacements[uri, default: []].append(widened)
        }
    }

    func remove(_ uri: URI) {
        for pool in replacements.withLock({ $0.removeValue(forKey: uri) }) ?? [] { pool?.widen(by: -1) }
        didRecover(uri)
    }
}
