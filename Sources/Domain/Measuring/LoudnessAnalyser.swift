import Codecs
import DataFiles
import Model
import Platform
import Repositories
import Sources
import UserData

/// Measures the songs that have no gain tags, one at a time and in the background. Queued songs go first.
@Loop public final class LoudnessAnalyser {
    /// Results are saved no more often than this, unless a queue waits for them. It spares an SD card.
    private static let timeBetweenSaves: TimeSpan = .seconds(5)
    /// How many albums may be half done. Beyond it, the oldest starts again later.
    private static let jobLimit: Int = 4

    /// The songs that are to be heard soon, the soonest first.
    public var upcomingSongs: @Loop () -> [SongID] = { [] }
    public var isScanning: @Loop () -> Bool = { false }

    private nonisolated let finder: ProgrammeFinder
    private let sources: SourceMap
    private let userData: UserDataStore
    private let planningThread: WorkerPool = WorkerPool(name: "loudness plan", priority: .lowest)

    /// The programmes that have been begun. The last is worked on.
    private var jobs: [MeasuringJob] = []
    /// The next comes last.
    private var waiting: [ProgrammeFinder.Waiting] = []
    /// The songs that need no further look until the library changes.
    private var settled: Set<SongID> = []
    private var outOfReach: Set<SongID> = []
    private var unsaved: [SongID: LoudnessRecord] = [:]
    private var lastSave: Instant = .now
    private var doneCount: Int = 0
    private var current: URI?
    /// Whether the whole library needs another look. That waits until no scan is running.
    private var isReviewDue: Bool = false
    /// A survey takes a while in a large library, so it waits until the queues are served.
    private var isSurveyDue: Bool = false
    private var hasQueueChanged: Bool = false
    private var isWorking: Bool = false

    public init(readers: DatabaseReaders, sources: SourceMap, userData: UserDataStore) {
        finder = ProgrammeFinder(readers: readers)
        self.sources = sources
        self.userData = userData
    }

    public var progress: MeasuringProgress {
        var progress = MeasuringProgress()
        progress.done = doneCount
        progress.outOfReach = outOfReach.count
        progress.current = current
        let begun = Set(jobs.flatMap(\.songs))
        progress.waiting = jobs.reduce(0) { $0 + $1.unopened.count }
        for item in waiting where !settled.contains(item.song) && !begun.contains(item.song) {
            progress.waiting += item.songCount
        }
        return progress
    }

    /// Nil unless the song has been measured as it is now. It may block.
    public nonisolated func measurement(of song: Song) throws -> Measurement? {
        try song.id.flatMap(finder.member)?.measurement
    }

    public func followLibrary() {
        isReviewDue = true
        followQueues()
    }

    /// Takes up what has waited for the end of a scan.
    public func followScans() { followQueues() }

    public func followQueues() {
        hasQueueChanged = true
        // Their disk may be back.
        if !outOfReach.isEmpty { settled.subtract(upcomingSongs().filter(outOfReach.contains)) }
        guard !exchange(&isWorking, with: true) else { return }
        Loop.spawn { await self.workUntilDone() }
    }

    private func workUntilDone() async {
        defer { isWorking = false }
        do {
            guard try await planningThread.run({ LoudnessMeter.isAvailable }) else { return }
            while hasQueueChanged {
                while try await takeStep() {}
                try await save()
            }
        } catch {
            Log.warnOnce("loudness cannot be measured for now: \(error)")
        }
    }

    /// Returns false if there was nothing to do.
    private func takeStep() async throws -> Bool {
        hasQueueChanged = false
        if isReviewDue, !isScanning() { try await startOver() }
        let isForQueue = try await turnToQueues()
        if !isForQueue, isSurveyDue { try await surveyLibrary() }
        if jobs.isEmpty { try await beginNextWaiting() }
        guard var job = jobs.last, let (member, isForAlbum) = job.next else { return false }

        let finding = await measure(member.song, sparesTagged: !isForAlbum)
        unsaved.merge(job.take(finding)) { _, later in later }
        if finding == nil { outOfReach.insert(member.id) } else { outOfReach.remove(member.id) }
        if finding != nil, !isForAlbum { doneCount += 1 }
        jobs.removeLast()
        if job.next != nil { jobs.append(job) } else if !job.mayBeOutdated { settled.formUnion(job.songs) }
        if isForQueue || job.mayBeOutdated || .now - lastSave >= Self.timeBetweenSaves { try await save() }
        return true
    }

    // MARK: Choosing

    private func startOver() async throws {
        isReviewDue = false
        isSurveyDue = true
        settled = []
        outOfReach = []
        for index in jobs.indices { jobs[index].mayBeOutdated = true }
        try await save()
    }

    /// Makes the programme of the first queued song that needs it the one to work on. Returns whether there is one.
    private func turnToQueues() async throws -> Bool {
        let songs = upcomingSongs().filter { !settled.contains($0) }
        guard !songs.isEmpty else { return false }
        let (programme, passed) = try await firstNeedingWork(among: songs)
        settled.formUnion(passed)
        guard let programme else { return false }
        var job = MeasuringJob(programme)
        if let index = jobs.firstIndex(where: { $0.songs == job.songs }) { job = jobs.remove(at: index) }
        job.hurry(songs)
        // One that is given up may have left the list of those that wait.
        if jobs.count >= Self.jobLimit { isSurveyDue = true }
        jobs = jobs.suffix(Self.jobLimit - 1) + [job]
        return true
    }

    private func surveyLibrary() async throws {
        try await save()
        waiting = try await planningThread.run { [finder] in try finder.allWaiting() }.reversed()
        isSurveyDue = false
        if !waiting.isEmpty { Log.info("loudness: \(progress.waiting) songs to go") }
    }

    private func beginNextWaiting() async throws {
        while jobs.isEmpty, let song = waiting.last?.song {
            if !settled.contains(song) {
                jobs = try await firstNeedingWork(among: [song]).programme.map { [MeasuringJob($0)] } ?? []
            }
            waiting.removeLast()
        }
    }

    private func firstNeedingWork(among songs: [SongID]) async throws -> ProgrammeFinder.Choice {
        let duringScan = isScanning()
        // What is passed over now may need work once the scan has ended.
        if duringScan { isReviewDue = true }
        return try await planningThread.run { [finder] in
            try finder.firstNeedingWork(among: songs, duringScan: duringScan)
        }
    }

    // MARK: Measuring

    /// Nil if the file is out of reach. Each song gets a thread of its own, since an idle thread stays idle.
    private func measure(_ song: Song, sparesTagged: Bool) async -> LoudnessFinding? {
        current = song.uri
        defer { current = nil }
        return await withUnsafeContinuation { waiter in
            let hasStarted = Thread.start(named: "loudness") { [sources] in
                Thread.adopt(.lowest)
                waiter.resume(returning: Self.measure(song, in: sources, sparesTagged: sparesTagged))
            }
            if !hasStarted { waiter.resume(returning: nil) }
        }
    }

    private nonisolated static func measure(_ song: Song, in sources: SourceMap, sparesTagged: Bool) -> LoudnessFinding?
    {
        do {
            let finding = try AudioReader.measure(
                song, at: sources.audioLocation(of: song), sparesTagged: sparesTagged, didOpen: Thread.becomeIdle)
            if case .unreadable(let cause) = finding { Log.warning("cannot measure \(song.uri): \(cause)") }
            return finding
        } catch {
            Log.warnOnce("some songs are out of reach, and their loudness is measured later")
            Log.debug("cannot measure \(song.uri) for now: \(error)")
            return nil
        }
    }

    private func save() async throws {
        lastSave = .now
        guard !unsaved.isEmpty else { return }
        try await userData.write { [unsaved] database in
            for (song, record) in unsaved { try LoudnessRepository(database).save(record, of: song) }
        }
        unsaved = [:]
    }
}
