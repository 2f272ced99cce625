import Model
import Platform
import Repositories
import SQLite

/// A source as `sources` shows it.
public struct SourceReport: Sendable {
    public let source: Source
    public let isScanning: Bool
    public let offlineReason: String?
    public let songCount: Int
    public let skippedCount: Int
    public let lastScan: Int?
    public let copies: OfflineCopier.Status
}

/// Queues the jobs that bring the library up to date, runs them one at a time, and reports on them.
@Loop public final class Importer {
    private struct Job {
        let id: Int
        var scopes: [Bytes]
        let rereadsAll: Bool
        let progress: ScanProgress = ScanProgress()
    }

    private static let jobLimit: Int = 32
    /// A disk that damages every new index must not cause scans without end.
    private static let rebuildLimit: Int = 3
    /// Clients reload the whole library when they hear of a change, so a long scan tells them only this often.
    private static let secondsBetweenReports: Double = 5
    private static let secondsBetweenLooksForSources: Double = 10

    /// Called when a job ends, before clients hear of it.
    public var didChangeSongs: @Loop (LibraryChanges) -> Void = { _ in }
    /// Called when no job is left, with the sources that the jobs scanned without a fault.
    var didCatchUp: @Loop (Set<Bytes>) -> Void = { _ in }

    private let library: Library
    private let sources: Sources
    private let events: Events
    private let indexer: Indexer
    private let copier: OfflineCopier
    private let probe: SourceProbe
    private let hasCommitted: Locked<Bool>
    private var autoUpdater: AutoUpdater?
    private var jobs: [Job] = []
    private var lastJob: Job?
    private var lastJobID: Int = 0
    private var rebuildCount: Int = 0
    private var scanning: (source: Bytes, interruption: Locked<Bool>)?
    private var earlierSkips: [Bytes: String] = [:]
    /// Scanned again as soon as they are back.
    private var offline: Set<Bytes> = []
    private var (reportTimer, lookTimer): (Loop.Timer?, Loop.Timer?)

    public init(folder: DataFolder, userData: UserData, library: Library, sources: Sources, events: Events) throws {
        (self.library, self.sources, self.events) = (library, sources, events)
        (copier, probe) = (OfflineCopier(library: library, sources: sources), SourceProbe(sources: sources))
        let hasCommitted = Locked(false)
        self.hasCommitted = hasCommitted
        indexer = try Indexer(folder: folder, userData: userData) { hasCommitted.value = true }
        library.whenIndexProvesDamaged { [weak self] in
            Loop.spawn { [weak self] in _ = try? self?.update([], isCapped: false) }
        }
    }

    public var currentJobID: Int? { jobs.first?.id }

    /// Of the job that is running, or else of the last one.
    public var progress: ScanProgress.Figures? { (jobs.first ?? lastJob)?.progress.figures }

    /// The files that scans since the start have left out and that are still left out, with the reasons.
    public var skipped: [Bytes: String] { earlierSkips.merging(jobs.first?.progress.figures.skipped ?? [:]) { $1 } }

    /// When a scan of the whole source last came to its end.
    public func lastScan(of source: Source) throws -> Int? {
        try library.readBlocking { try ScanRepository($0.database).lastScan(of: source.name, at: source.path) }
    }

    public func reports() async throws -> [SourceReport] {
        let counts = try await library.read { [sources] catalog in
            try catalog.leaveLoop()
            var counts = try sources.all.reduce(into: [Bytes: Int]()) {
                $0[$1.name] = try catalog.folders.songs(below: $1.name)?.count
            }
            let named = counts.filter { !$0.key.isEmpty }.values.reduce(0, +)
            counts[""]? -= named
            return counts
        }
        let reasons = await probe.offlineReasons { counts[$0.name] ?? 0 > 0 }
        let skipped = Dictionary(grouping: skipped.keys) { sources.source(of: $0)?.name }
        return try sources.all.map { source in
            SourceReport(
                source: source, isScanning: scanning?.source == source.name, offlineReason: reasons[source.name],
                songCount: counts[source.name] ?? 0, skippedCount: skipped[source.name]?.count ?? 0,
                lastScan: try lastScan(of: source), copies: copier.status(of: source))
        }
    }

    /// Scans the `interrupted` sources and those that the index does not hold yet. Automatic updates begin with
    /// a look at everything.
    public func start(interrupted: [Bytes]) throws {
        let isAutomatic = sources.settings.updatesAutomatically
        if isAutomatic { autoUpdater = AutoUpdater { [unowned self] in _ = try? update($0, isCapped: false) } }
        let due = try sources.all.filter { try isAutomatic || interrupted.contains($0.name) || lastScan(of: $0) == nil }
            .map(\.name)
        let scanned = try library.readBlocking { try ScanRepository($0.database).scannedSources() }
        let wasCutShort = (try? library.readIdentities { try $0.openBatchCount() }) ?? 0 > 0
        guard due.isEmpty, !wasCutShort, Set(scanned).isSubset(of: sources.all.map(\.name)) else {
            return _ = try update(due)
        }
        refreshCopies()
    }

    /// Each scope is a file or folder; the empty one is the whole library. Returns the job's id.
    /// Work that is not capped joins the last job when the queue of jobs is full.
    @discardableResult
    public func update(_ scopes: [Bytes], rereadingAll: Bool = false, isCapped: Bool = true) throws -> Int {
        guard scopes.allSatisfy(\.isConfinedPath) else { throw Failure(.argument, "Malformed path") }
        guard jobs.count <= Self.jobLimit else {
            guard !isCapped else { throw Failure(.busyUpdating, "Update queue is full") }
            jobs[jobs.count - 1].scopes = [""]
            return lastJobID
        }
        lastJobID = lastJobID % Int(Int32.max) + 1
        jobs.append(Job(id: lastJobID, scopes: scopes, rereadsAll: rereadingAll))
        if jobs.count == 1 {
            events.announce(.update)
            Loop.spawn { await self.runJobs() }
        }
        return lastJobID
    }

    /// Returns the ids of the jobs that it stopped.
    func cancel() -> [Int] {
        let ids = jobs.map(\.id)
        jobs = Array(jobs.prefix(1))
        if !jobs.isEmpty { jobs[0].scopes = [] }
        scanning?.interruption.value = true
        return ids
    }

    func stopScanning(_ name: Bytes) {
        if scanning?.source == name { scanning?.interruption.value = true }
        autoUpdater?.watcher?.stopWatching { $0.isWithin(name) }
    }

    private func runJobs() async {
        var scanned: Set<Bytes> = []
        while let job = jobs.first {
            report(on: job.progress, since: Time.monotonic)
            await runFirstJob(scanned: &scanned)
            let changes = await indexer.finishJob()
            reportTimer?.cancel()
            Log.showProgress("")
            let figures = job.progress.figures
            Log.info(
                "Scan finished: \(figures.songsRead) read, \(figures.songsRemoved) removed, \(figures.skipped.count) skipped"
            )
            job.progress.state.withLock { $0.phase = .done }
            earlierSkips = skipped.filter { sources.source(of: $0.key) != nil }
            lastJob = jobs.removeFirst()
            didChangeSongs(changes)
            events.announce(takeDatabaseChange().union(.update))
        }
        didCatchUp(scanned.subtracting(offline))
        refreshCopies()
        lookForSourcesLater()
    }

    private func runFirstJob(scanned: inout Set<Bytes>) async {
        func context(_ interruption: Locked<Bool>) -> ScanContext {
            ScanContext(
                library: library, sources: sources, rereadsAll: jobs[0].rereadsAll, progress: jobs[0].progress,
                interruption: interruption, watcher: autoUpdater?.watcher)
        }
        do {
            try await replaceIndexIfDamaged()
            try await indexer.removeOrphans(context: context(Locked(false)))
        } catch {
            failFirstJob(error)
        }
        for name in sources.all.map(\.name) {
            let wanted = jobs[0].scopes
            let scopes = wanted.contains("") ? [name] : wanted.filter { sources.source(of: $0)?.name == name }
            guard !scopes.isEmpty, let source = sources.all.first(where: { $0.name == name }) else { continue }
            let interruption = Locked(false)
            scanning = (name, interruption)
            defer { scanning = nil }
            earlierSkips = earlierSkips.filter { !scopes.contains(where: $0.key.isWithin) }
            do {
                try await indexer.scan(scopes, of: source, context: context(interruption))
                scanned.insert(name)
                if offline.remove(name) != nil { events.announce(.mount) }
            } catch is CancellationError {
                Log.info("The scan of \(source.path) was stopped")
            } catch let error as DatabaseError {
                failFirstJob(error)
            } catch {
                // Threads that hung must not go on with this scan if the source ever answers.
                interruption.value = true
                Log.warning("\(source.path) is offline: \(error). Its songs stay in the library")
                if offline.insert(name).inserted { events.announce(.mount) }
            }
        }
        do { try await indexer.closeBatches(context: context(Locked(false))) } catch { failFirstJob(error) }
    }

    private func replaceIndexIfDamaged() async throws {
        guard let damage = library.indexDamage else { return }
        guard rebuildCount < Self.rebuildLimit else {
            throw Failure(.system, "the index has been damaged again (\(damage)); check the disk, then restart")
        }
        DataFolder.logDamage(ofIndex: damage)
        try await indexer.replaceIndex(of: library)
        rebuildCount += 1
        jobs[0].scopes = [""]
    }

    private func failFirstJob(_ error: any Error) {
        Log.error("cannot update the library: \(error)")
        jobs[0].progress.state.withLock { $0.failure = "\(error)" }
        library.examine(error)
    }

    private func refreshCopies() { copier.refresh { [events] in Loop.spawn { events.announce(.mount) } } }

    /// Nothing tells of a disk's return, so while one is away, and only then, the server wakes to look.
    private func lookForSourcesLater() {
        lookTimer?.cancel()
        offline.formIntersection(sources.all.map(\.name))
        guard !offline.isEmpty, autoUpdater != nil else { return }
        lookTimer = Loop.after(Self.secondsBetweenLooksForSources) {
            Loop.spawn { [self] in
                let back = offline.subtracting(await probe.offlineReasons { _ in true }.keys)
                if back.isEmpty { lookForSourcesLater() } else { _ = try? update(Array(back), isCapped: false) }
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
