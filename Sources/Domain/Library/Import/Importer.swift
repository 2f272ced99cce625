import Model
import Platform
import Repositories

/// Queues the jobs that bring the library up to date, runs them one at a time, and reports on them.
@Loop public final class Importer {
    private struct Job {
        let id: Int
        let scopes: [Bytes]
        let rereadsAll: Bool
        let progress: ScanProgress = ScanProgress()
    }

    private static let jobLimit: Int = 32
    /// Clients reload the whole library when they hear of a change, so a long scan tells them only this often.
    private static let secondsBetweenReports: Double = 5

    /// Called when a job ends, before clients hear of it.
    public var didChangeSongs: @Loop (LibraryChanges) -> Void = { _ in }

    private let library: Library
    private let sources: Sources
    private let events: Events
    private let tags: TagSet
    private let indexer: Indexer
    private let hasCommitted: Locked<Bool>
    private var jobs: [Job] = []
    private var lastJobID: Int = 0
    private var reportTimer: Loop.Timer?

    public init(
        folder: DataFolder, userData: UserData, library: Library, sources: Sources, events: Events, tags: TagSet
    ) throws {
        (self.library, self.sources, self.events, self.tags) = (library, sources, events, tags)
        let hasCommitted = Locked(false)
        self.hasCommitted = hasCommitted
        indexer = try Indexer(folder: folder, userData: userData) { hasCommitted.value = true }
    }

    public var currentJobID: Int? { jobs.first?.id }

    /// When a scan of the whole source last came to its end.
    public func lastScan(of source: Source) throws -> Int? {
        try library.readBlocking { try ScanRepository($0.database).lastScan(of: source.name, at: source.path) }
    }

    /// Scans what the index does not hold yet, and with `everything` also looks for changes in the rest.
    public func start(updatingEverything everything: Bool) throws {
        let due = try sources.all.filter { try everything || lastScan(of: $0) == nil }.map(\.name)
        let scanned = try library.readBlocking { try ScanRepository($0.database).scannedSources() }
        if !due.isEmpty || !Set(scanned).isSubset(of: sources.all.map(\.name)) { try update(due) }
    }

    /// Each scope is a file or folder; the empty one is the whole library. Returns the job's id.
    @discardableResult
    public func update(_ scopes: [Bytes], rereadingAll: Bool = false) throws -> Int {
        guard scopes.allSatisfy(\.isConfinedPath) else { throw Failure(.argument, "Malformed path") }
        guard jobs.count <= Self.jobLimit else { throw Failure(.busyUpdating, "Update queue is full") }
        lastJobID = lastJobID % Int(Int32.max) + 1
        jobs.append(Job(id: lastJobID, scopes: scopes, rereadsAll: rereadingAll))
        if jobs.count == 1 {
            events.announce(.update)
            Loop.spawn { await self.runJobs() }
        }
        return lastJobID
    }

    private func runJobs() async {
        while let job = jobs.first {
            report(on: job.progress, since: Time.monotonic)
            await run(job)
            let changes = await indexer.finishJob()
            reportTimer?.cancel()
            Log.showProgress("")
            let figures = job.progress.figures
            Log.info(
                "Scan finished: \(figures.songsRead) read, \(figures.songsRemoved) removed, \(figures.skippedCount) skipped"
            )
            job.progress.state.withLock { $0.phase = .done }
            jobs.removeFirst()
            didChangeSongs(changes)
            events.announce(takeDatabaseChange().union(.update))
        }
    }

    private func run(_ job: Job) async {
        let context = ScanContext(
            library: library, sources: sources, tags: tags, rereadsAll: job.rereadsAll, progress: job.progress)
        do { try await indexer.removeOrphans(context: context) } catch {
            Log.error("cannot update the library: \(error)")
        }
        for source in sources.all {
            let scopes =
                job.scopes.contains("") ? [source.name] : job.scopes.filter { sources.source(of: $0) == source }
            guard !scopes.isEmpty else { continue }
            do {
                try await indexer.scan(scopes, of: source, context: context)
            } catch is CancellationError {
                return
            } catch {
                Log.warning("cannot scan \(source.path): \(error). Its songs stay in the library")
            }
        }
    }

    private func report(on progress: ScanProgress, since lastReport: Double) {
        let columns = Log.terminalColumns
        if let columns { Log.showProgress(progress.figures.bar(columns: columns)) }
        let isDue = Time.monotonic - lastReport >= Self.secondsBetweenReports
        if isDue {
            if columns == nil { Log.info(progress.figures.logLine) }
            events.announce(takeDatabaseChange())
        }
        let since = isDue ? Time.monotonic : lastReport
        reportTimer = Loop.after(columns == nil ? Self.secondsBetweenReports : 0.1) {
            self.report(on: progress, since: since)
        }
    }

    private func takeDatabaseChange() -> Subsystems {
        hasCommitted.withLock { flag in
            defer { flag = false }
            return flag ? .database : []
        }
    }
}
