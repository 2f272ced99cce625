import DataFiles
import Model
import Platform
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
    private static let longestWaitBehindScan: TimeSpan = .seconds(2)
    private static let timeBetweenLooksAtClock: TimeSpan = .milliseconds(50)

    public var onEvent: @Loop (Event) -> Void = { _ in }
    /// The last step of each job, for what must be up to date by the time that clients hear of its end.
    public var finishJob: @Loop () async -> Void = {}

    private let readers: DatabaseReaders
    private let sources: SourceMap
    private let indexer: Indexer
    private let rebuilder: IndexRebuilder
    private let absent: AbsentDisks
    private lazy var hung: HungFolders = HungFolders { [weak self] uri in
        Loop.spawn { [weak self] in self?.autoUpdater?.noteChange(ofFolder: uri) }
    }
    private let reporter: ScanReporter = ScanReporter()
    private var autoUpdater: AutoUpdater?
    /// The first is running.
    private var jobs: [Job] = []
    private var lastFinishedJob: Job?
    private var lastJobID: ScanJobID = ScanJobID(number: 0)
    /// Those who wait for the end of a job.
    private var waiters: [Int: (job: ScanJobID, continuation: UnsafeContinuation<Void, Never>)] = [:]
    private var lastWaiterNumber: Int = 0
    private var running: (source: URI, cancellation: CancellationToken, activity: DiskActivity)?
    /// What finished jobs have left out, with the reasons.
    private var earlierSkips: [URI: String] = [:]
    /// The latest time of an update that a client was told, and how many commits there had been when one first was.
    private var toldUpdate: (time: Int, commitCount: Int)?

    public init(folder: DataFolder, userData: UserDataStore, readers: DatabaseReaders, sources: SourceMap) throws {
        self.readers = readers
        self.sources = sources
        indexer = try Indexer(
            folder: folder, userData: userData, reading: ReadingMethod.hash(keeping: sources.settings.tags))
        rebuilder = IndexRebuilder(readers: readers, indexer: indexer)
        absent = AbsentDisks(sources: sources)
        // Every job starts by replacing a damaged index.
        readers.whenIndexProvesDamaged { [weak self] in Loop.spawn { [weak self] in self?.schedule([]) } }
    }

    public var currentJobID: ScanJobID? { jobs.first?.id }

    /// The name of the source that is being scanned.
    public var currentSource: URI? { running?.source }

    /// When the source last answered the scan that is running on it; nil if none is, or it has had no answer yet.
    public func latestAnswer(from source: Source) -> Instant? {
        running?.source == source.name ? running?.activity.latest : nil
    }

    /// How far the running job has come, or else how the last one ended.
    public var status: ScanStatus? { (jobs.first ?? lastFinishedJob)?.progress.status }

    /// The files that scans since the start have left out and that are still left out, with the reasons.
    public var skipped: [URI: String] { earlierSkips.merging(jobs.first?.progress.status.skipped ?? [:]) { $1 } }

    /// Notes what `read` tells a client of the time of the last update.
    public func tellingUpdateTime<Result>(_ read: () async throws -> Result, time: (Result) -> Int?) async rethrows
        -> Result
    {
        let commitCount = indexer.commitCount.value
        let result = try await read()
        if let time = time(result), time != toldUpdate?.time { toldUpdate = (time, commitCount) }
        return result
    }

    // MARK: Asking for scans

    /// Scans the `interrupted` sources and those that the index does not hold yet, or holds as read in another way.
    /// Returns whether there is any work.
    /// Automatic updates begin with a look at everything.
    public func start(interrupted: [URI]) throws -> Bool {
        let isAutomatic = sources.settings.updatesAutomatically
        if isAutomatic { autoUpdater = AutoUpdater(sources: sources) { [unowned self] in schedule($0) } }
        let history = try ScanHistory(of: sources.all, readers: readers)
        let due = sources.all.map(\.name).filter { name in
            isAutomatic || interrupted.contains(name) || history.unscanned.contains(name)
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

    /// Has the index take up the corrections, and waits for that unless other jobs hold it up for long.
    public func applyCorrections() async {
        // Each job applies them at its end, so one that has yet to begin will do.
        let job = jobs.count > 1 ? jobs[1].id : schedule([])
        let isHeldUp = jobs.first?.id != job && !jobs[0].scopes.isEmpty
        await withUnsafeContinuation { continuation in
            lastWaiterNumber += 1
            waiters[lastWaiterNumber] = (job, continuation)
            guard isHeldUp else { return }
            Loop.after(Self.longestWaitBehindScan) { [self, number = lastWaiterNumber] in
                waiters.removeValue(forKey: number)?.continuation.resume()
            }
        }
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
        absent.uris = absent.uris.filter { !$0.isWithin(name) }
        guard let watcher = autoUpdater?.watcher else { return }
        watcher.stopWatching(watcher.labels.filter { URI($0).isWithin(name) })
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
            let changes = await indexer.finishJob(context: context())
            await finishJob()
            await advanceUpdateTime()
            reporter.end(job.progress)
            job.progress.update { $0.phase = .done }
            earlierSkips = skipped.filter { sources.source(of: $0.key) != nil }
            lastFinishedJob = jobs.removeFirst()
            onEvent(.jobEnded(changes, hasChangedIndex: indexer.takeCommitFlag()))
            for (number, waiter) in waiters where !jobs.contains(where: { $0.id == waiter.job }) {
                waiters.removeValue(forKey: number)?.continuation.resume()
            }
        }
        onEvent(.caughtUp(scanned: scanned.subtracting(absent.uris)))
        if let autoUpdater { absent.awaitReturn(autoUpdater.noteChange(ofFolder:)) }
    }

    /// Waits for the next second if need be, which is only if a client has asked in this one.
    private func advanceUpdateTime() async {
        guard let told = toldUpdate, told.commitCount != indexer.commitCount.value else { return }
        while (try? await indexer.advanceUpdateTime(past: told.time)) == false {
            await Loop.sleep(for: Self.timeBetweenLooksAtClock)
        }
    }

    /// Returns the sources that it scanned without a fault.
    private func runFirstJob() async -> Set<URI> {
        do {
            let isIndexNew = try await rebuilder.replaceIndexIfDamaged()
            if isIndexNew { jobs[0].scopes = [.root] }
            try await indexer.beginJob()
            try await indexer.removeOrphans(context: context())
            try await indexer.groupAlbums(context: context())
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
        do {
            try await indexer.closeBatches(context: context())
            try await indexer.revise(context: context())
        } catch {
            failFirstJob(error)
        }
        return scanned
    }

    /// Returns whether the scan came to its end.
    private func scan(_ scopes: [URI], of source: Source) async -> Bool {
        let context = context()
        running = (source.name, context.cancellation, context.activity)
        defer {
            running = nil
            // Threads that hung must not go on with this scan if their disk ever answers.
            context.cancellation.cancel()
        }
        let scopeSet = Set(scopes)
        func isInScope(_ uri: URI) -> Bool { uri.nearest(among: scopeSet) != nil && sources.belongs(uri, to: source) }
        earlierSkips = earlierSkips.filter { !isInScope($0.key) }
        do {
            let absentDisks = try await indexer.scan(scopes, of: source, context: context)
            note(source, isAbsent: false)
            absent.uris = absent.uris.filter { !isInScope($0) }.union(absentDisks)
            return true
        } catch is CancellationError {
            Log.info("The scan of \(source.path) was stopped")
        } catch let error as SourceOffline {
            Log.warning("\(source.path) is offline: \(error.reason). Its songs stay in the library")
            note(source, isAbsent: true)
        } catch {
            failFirstJob(error)
        }
        return false
    }

    private func context() -> ScanContext {
        ScanContext(
            readers: readers, sources: sources, rereadsAll: jobs[0].rereadsAll, progress: jobs[0].progress,
            hung: hung, watcher: autoUpdater?.watcher)
    }

    private func note(_ source: Source, isAbsent: Bool) {
        guard absent.uris.contains(source.name) != isAbsent else { return }
        absent.uris.formSymmetricDifference([source.name])
        onEvent(.presenceChanged)
    }

    private func failFirstJob(_ error: any Error) {
        Log.error("cannot update the library: \(error)")
        jobs[0].progress.update { $0.failure = "\(error)" }
        readers.examine(error)
    }
}
