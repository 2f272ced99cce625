import DataFiles
import Model
import Platform
import SQLite
import Sources
import UserData

/// Names a scan job. Clients know it as `updating_db`.
public struct ScanJobID: Hashable, Sendable {
    public let number: Int
}

/// Queues the jobs that bring the library up to date, and runs them one at a time.
@Loop public final class ScanScheduler {
    /// What the rest of the server hears of scans.
    public enum Event: Sendable {
        case jobsBegan
        /// The running job has changed the index. A long job says so every few seconds.
        case indexChanged
        case jobEnded(LibraryChanges, hasChangedIndex: Bool)
        /// No job is left. It names the sources that the jobs scanned without a fault.
        case caughtUp(scanned: Set<URI>)
        /// A source has gone away, or has come back.
        case presenceChanged
    }

    /// One request for an update.
    private struct Job {
        let id: ScanJobID
        /// The files and folders to look at. The root stands for every source.
        var scopes: [URI]
        let rereadsAll: Bool
        let progress: ScanProgress = ScanProgress()
    }

    private static let jobLimit: Int = 32

    public var onEvent: @Loop (Event) -> Void = { _ in }

    private let readers: DatabaseReaders
    private let sources: SourceMap
    private let indexer: Indexer
    private let rebuilder: IndexRebuilder
    private let absent: AbsentSources
    private let reporter: ScanReporter = ScanReporter()
    private var autoUpdater: AutoUpdater?
    /// The first is running.
    private var jobs: [Job] = []
    private var lastFinishedJob: Job?
    private var lastJobID: ScanJobID = ScanJobID(number: 0)
    private var running: (source: URI, cancellation: CancellationToken)?
    /// What finished jobs have left out, with the reasons.
    private var earlierSkips: [URI: String] = [:]

    public init(
        folder: DataFolder, userData: UserDataStore, readers: DatabaseReaders, sources: SourceMap, probe: SourceProbe
    ) throws {
        self.readers = readers
        self.sources = sources
        indexer = try Indexer(folder: folder, userData: userData)
        rebuilder = IndexRebuilder(readers: readers, indexer: indexer)
        absent = AbsentSources(sources: sources, probe: probe)
        // Every job starts by replacing a damaged index.
        readers.whenIndexProvesDamaged { [weak self] in Loop.spawn { [weak self] in self?.schedule([]) } }
    }

    public var currentJobID: ScanJobID? { jobs.first?.id }

    /// The name of the source that is being scanned.
    public var currentSource: URI? { running?.source }

    /// How far the running job has come, or else how the last one ended.
    public var status: ScanStatus? { (jobs.first ?? lastFinishedJob)?.progress.status }

    /// The files that scans since the start have left out and that are still left out, with the reasons.
    public var skipped: [URI: String] { earlierSkips.merging(jobs.first?.progress.status.skipped ?? [:]) { $1 } }

    // MARK: Asking for scans

    /// Scans the `interrupted` sources and those that the index does not hold yet. Returns whether there is any work.
    /// Automatic updates begin with a look at everything.
    public func start(interrupted: [URI]) throws -> Bool {
        let isAutomatic = sources.settings.updatesAutomatically
        if isAutomatic { autoUpdater = AutoUpdater { [unowned self] in schedule($0) } }
        let history = try ScanHistory(of: sources.all, readers: readers)
        let due = sources.all.map(\.name).filter { name in
            isAutomatic || interrupted.contains(name) || history.neverScanned.contains(name)
        }
        guard !due.isEmpty || history.needsTidying else { return false }
        schedule(due)
        return true
    }

    /// Queues a job that a client has asked for, unless too many are waiting.
    public func request(_ scope: URI, rereadingAll: Bool) throws -> ScanJobID {
        guard scope.isConfined else { throw Failure.malformedPath }
        guard jobs.count <= Self.jobLimit else { throw Failure(.busyUpdating, "Update queue is full") }
        return enqueue([scope], rereadsAll: rereadingAll)
    }

    /// Queues a job that must not be refused. If too many are waiting, the last of them looks at everything instead.
    /// A job without scopes only tidies up.
    @discardableResult
    public func schedule(_ scopes: [URI]) -> ScanJobID {
        guard jobs.count > Self.jobLimit else { return enqueue(scopes, rereadsAll: false) }
        jobs[jobs.count - 1].scopes = [.root]
        return lastJobID
    }

    /// Returns the ids of the jobs that it stopped.
    public func cancelAll() -> [ScanJobID] {
        let ids = jobs.map(\.id)
        jobs = Array(jobs.prefix(1))
        if !jobs.isEmpty { jobs[0].scopes = [] }
        running?.cancellation.cancel()
        return ids
    }

    /// Ends the scanning and watching of a source that has been unmounted.
    public func forget(source name: URI) {
        if running?.source == name { running?.cancellation.cancel() }
        autoUpdater?.watcher?.stopWatching { URI($0).isWithin(name) }
    }

    private func enqueue(_ scopes: [URI], rereadsAll: Bool) -> ScanJobID {
        lastJobID = ScanJobID(number: lastJobID.number % Int(Int32.max) + 1)
        jobs.append(Job(id: lastJobID, scopes: scopes, rereadsAll: rereadsAll))
        if jobs.count == 1 {
            onEvent(.jobsBegan)
            Loop.spawn { await self.runJobs() }
        }
        return lastJobID
    }

    // MARK: Running them

    private func runJobs() async {
        var scanned: Set<URI> = []
        while let job = jobs.first {
            reporter.begin(job.progress) { [self] in
                let hasChangedIndex = indexer.takeCommitFlag()
                if hasChangedIndex { onEvent(.indexChanged) }
            }
            scanned.formUnion(await runFirstJob())
            let changes = await indexer.finishJob()
            reporter.end(job.progress)
            job.progress.update { $0.phase = .done }
            earlierSkips = skipped.filter { sources.source(of: $0.key) != nil }
            lastFinishedJob = jobs.removeFirst()
            onEvent(.jobEnded(changes, hasChangedIndex: indexer.takeCommitFlag()))
        }
        onEvent(.caughtUp(scanned: scanned.subtracting(absent.names)))
        if autoUpdater != nil { absent.awaitReturn { [self] in schedule($0) } }
    }

    /// Returns the sources that it scanned without a fault.
    private func runFirstJob() async -> Set<URI> {
        do {
            let isIndexNew = try await rebuilder.replaceIndexIfDamaged()
            if isIndexNew { jobs[0].scopes = [.root] }
            try await indexer.removeOrphans(context: context())
        } catch {
            failFirstJob(error)
        }
        var scanned: Set<URI> = []
        for name in sources.all.map(\.name) {
            // Sources and scopes can change while an earlier source is scanned.
            guard let source = sources.source(named: name) else { continue }
            let wanted = jobs[0].scopes
            let scopes = wanted.contains(.root) ? [name] : wanted.filter { sources.belongs($0, to: source) }
            guard !scopes.isEmpty else { continue }
            let isComplete = await scan(scopes, of: source)
            if isComplete { scanned.insert(name) }
        }
        do { try await indexer.closeBatches(context: context()) } catch { failFirstJob(error) }
        return scanned
    }

    /// Returns whether the scan came to its end.
    private func scan(_ scopes: [URI], of source: Source) async -> Bool {
        let context = context()
        running = (source.name, context.cancellation)
        defer { running = nil }
        earlierSkips = earlierSkips.filter { !scopes.contains(where: $0.key.isWithin) }
        do {
            try await indexer.scan(scopes, of: source, context: context)
            note(source, isAbsent: false)
            return true
        } catch is CancellationError {
            Log.info("The scan of \(source.path) was stopped")
        } catch let error as DatabaseError {
            failFirstJob(error)
        } catch {
            // Threads that hung must not go on with this scan if the source ever answers.
            context.cancellation.cancel()
            Log.warning("\(source.path) is offline: \(error). Its songs stay in the library")
            note(source, isAbsent: true)
        }
        return false
    }

    private func context() -> ScanContext {
        ScanContext(
            readers: readers, sources: sources, rereadsAll: jobs[0].rereadsAll, progress: jobs[0].progress,
            watcher: autoUpdater?.watcher)
    }

    private func note(_ source: Source, isAbsent: Bool) {
        guard absent.names.contains(source.name) != isAbsent else { return }
        absent.names.formSymmetricDifference([source.name])
        onEvent(.presenceChanged)
    }

    private func failFirstJob(_ error: any Error) {
        Log.error("cannot update the library: \(error)")
        jobs[0].progress.update { $0.failure = "\(error)" }
        readers.examine(error)
    }
}
