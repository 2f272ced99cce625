import DataFiles
import Model
import Platform
import Sources

/// Keeps copies of sources' songs and covers in the data folder. Each source is copied on a thread of its own.
public final class OfflineCopier: Sendable {
    /// How complete the copies of one source are.
    public struct Status: Sendable {
        /// How many audio files have an up-to-date copy.
        public var files: Int = 0
        /// The size of all copies, with those of covers.
        public var bytes: Int = 0
        /// How many audio files have no up-to-date copy.
        public var missing: Int = 0
        /// Why some are missing.
        public var obstacle: String?
    }

    private let readers: DatabaseReaders
    private let sources: SourceMap
    /// Whether the data folder holds copies or may have come to. If not, no thread need look for stale ones.
    private let mayHaveCopies: Locked<Bool>
    /// By the name of the source.
    private let statuses: Locked<[URI: Status]> = Locked([:])
    /// The names of the sources whose pass has been asked for and has not begun.
    private let waitingSources: Locked<Set<URI>> = Locked([])

    public init(readers: DatabaseReaders, sources: SourceMap) {
        self.readers = readers
        self.sources = sources
        mayHaveCopies = Locked(Files.kind(sources.offlineRoot) != nil)
    }

    public func status(of source: Source) -> Status { statuses.withLock { $0[source.name] } ?? Status() }

    /// Brings the copies in line with the library and the settings, in the background.
    /// `whenDone` is called after each pass over a source that this starts.
    public func refresh(whenDone: @escaping @Sendable () -> Void) {
        let kept = sources.all.filter(\.keepsOffline)
        let keptNames = kept.map(\.name)
        statuses.withLock { statuses in statuses = statuses.filter { keptNames.contains($0.key) } }
        for source in kept {
            let isNewlyWaiting = waitingSources.withLock { $0.insert(source.name).inserted }
            guard isNewlyWaiting else { continue }
            sources.threads(of: source).offline.submit { [self] in
                waitingSources.withLock { _ = $0.remove(source.name) }
                runPass(over: source)
                whenDone()
            }
        }
        if mayHaveCopies.value { WorkerPool.files.submit { [self] in removeCopiesOfOtherSources() } }
    }

    private func runPass(over source: Source) {
        do {
            var pass = try CopyPass(over: source, readers: readers, sources: sources, statuses: statuses)
            mayHaveCopies.value = true
            try pass.run()
        } catch {
            statuses.withLock { $0[source.name, default: Status()].obstacle = "\(error)" }
        }
        if let obstacle = status(of: source).obstacle {
            Log.warning("cannot keep all of \(source.path) offline: \(obstacle)")
        }
    }

    /// Removes the folders of the sources that are gone or are no longer kept offline.
    private func removeCopiesOfOtherSources() {
        let wanted = sources.all.filter(\.keepsOffline).map(sources.offlineFolder)
        let entries = (try? Files.list(sources.offlineRoot)) ?? []
        for entry in entries {
            let path = sources.offlineRoot / entry.name
            if !wanted.contains(path) { Files.removeTree(path) }
        }
    }
}
