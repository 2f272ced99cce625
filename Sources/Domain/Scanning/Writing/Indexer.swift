import DataFiles
import Model
import Platform
import Repositories
import SQLite
import Sources
import UserData

/// The one writer of the index, on a thread of its own.
///
/// A scan finds the folders that have changed, reads them, and stores them in batches. Each batch takes these steps,
/// whose order makes it safe to kill the server at any moment:
///
/// 1. The user data counts the batch as open, gets the identities of its songs, and is synced to disk.
/// 2. The user data marks the songs that are gone as missing.
/// 3. The index commits the batch.
///
/// At the end of a job, `closeBatches` runs the `Reconciler`, and `revise` settles corrections and albums.
actor Indexer {
    /// How many songs get a new date added in one commit.
    private static let songsPerRedating: Int = 10_000
    /// How many vanished folders make one batch.
    private static let foldersPerRemoval: Int = 400
    /// How often a long scan makes the albums of what it has read so far.
    private static let timeBetweenGroupings: TimeSpan = .seconds(2)

    /// A scan goes no faster than this thread, so its priority is above that of the threads which read ahead for it.
    private let thread: WorkerPool = WorkerPool(name: "indexer", priority: .low)
    private let dataFolder: DataFolder
    private(set) var database: Database
    let userData: UserDataStore
    private let reading: Int
    nonisolated let hasCommitted: Locked<Bool> = Locked(false)
    nonisolated let commitCount: Locked<Int> = Locked(0)
    /// The songs from before the running job that it has written or removed.
    var touched: Set<SongID> = []
    private var haveHeirsChanged: Bool = false
    /// The highest id that existed when the running job began.
    private(set) var knownBeforeJob: SongID = .unknown
    /// The highest id that existed when the latest scan began. Higher ones are that scan's own.
    private var highestKnownID: SongID = .unknown
    /// How many of the user data's open batches have reached the index.
    private var committedBatchCount: Int = 0
    /// Set while a scan reads more files than the library has.
    private var load: BulkLoad?

    var identityWriter: IdentityWriter { IdentityWriter(userData: userData, knownBeforeJob: knownBeforeJob) }
    var songs: SongRepository { SongRepository(database) }
    private var folders: FolderRepository { FolderRepository(database) }
    private var paths: PathRepository { PathRepository(database) }
    private var scans: ScanRepository { ScanRepository(database) }
    var log: IndexLog { IndexLog(database) }

    nonisolated var unownedExecutor: UnownedSerialExecutor { thread.asUnownedSerialExecutor() }

    /// `reading` is the hash of the `ReadingMethod`.
    init(folder: DataFolder, userData: UserDataStore, reading: Int) throws {
        let index = try folder.openIndex(owner: userData.owner)
        do { try IndexWriter(index).adopt(reading: reading) } catch {
            Log.warning("cannot mark the songs that are to be read again; the next start tries again: \(error)")
        }
        database = index
        self.reading = reading
        dataFolder = folder
        self.userData = userData
    }

    /// Whether the index has changed since the last call.
    nonisolated func takeCommitFlag() -> Bool { hasCommitted.withLock { exchange(&$0, with: false) } }

    /// Has the time of the last update be later than one that a client was told before the latest commit, since Cantata
    /// reloads its library only when that time grows. Returns false if the clock has not come that far yet.
    func advanceUpdateTime(past told: Int) throws -> Bool {
        guard try MetadataTable(database).value(.updated) == told else { return true }
        guard Time.now != told else { return false }
        try database.writing { try MetadataTable(database).set(.updated, to: Time.now) }
        return true
    }

    // MARK: The steps of a job, in their order

    /// Sets the index aside for an empty one.
    func replaceIndex(under readers: DatabaseReaders) throws {
        try readers.replacingIndex { database = try dataFolder.replaceIndex(owner: userData.owner) }
        try IndexWriter(database).adopt(reading: reading)
        hasCommitted.value = true
    }

    func beginJob() async throws {
        knownBeforeJob = try await userData.read { try IdentityRepository($0).highestID() }
        let wasUpgraded = try IndexWriter(database).adoptCurrentWords()
        guard wasUpgraded, try songs.highestID() != .unknown else { return }
        hasCommitted.value = true
        try await completeLookups()
    }

    /// Takes out of the library what belongs to no source any more. Its user data is kept, as for any missing song.
    func removeOrphans(context: ScanContext) async throws {
        let currentNames = context.sources.all.map(\.name)
        for name in try scans.scannedSources() where !currentNames.contains(name) {
            // The folders of all other sources lie below the root too.
            func isOrphan(_ uri: URI) -> Bool { !name.isRoot || context.sources.source(of: uri) == nil }
            try await removeFolders(folders.summaries(below: name).keys.filter(isOrphan), context: context)
            try paths.remove(paths.digests(below: name).keys.filter(isOrphan))
            let disks = DiskRepository(database)
            try disks.change(adding: [], removing: disks.all().filter { $0.isWithin(name) && isOrphan($0) })
            try scans.forget(name)
        }
    }

    /// Brings these files and folders of a source up to date. Returns the disks inside it that are away.
    func scan(_ scopes: [URI], of source: Source, context: ScanContext) async throws -> Set<URI> {
        try await beginScan(of: source, context: context)
        var detector = try ChangeDetector(source: source, context: context, index: database)
        let differences = try detector.findDifferences(in: scopes)
        context.progress.beginReading()
        if !differences.changed.isEmpty { Log.info(context.progress.status.logLine) }

        try await readChangedFolders(of: differences, in: source, context: context)
        try await completeLookups()
        if !differences.changed.isEmpty { try context.checkPresence(of: source) }
        // Removal comes after reading, so that songs which have moved are never absent from the library.
        try await removeFolders(differences.vanished, context: context)
        try updateTimes(of: differences.touched)

        let isWholeSource = scopes.contains(source.name)
        if isWholeSource {
            try await markUnconfirmedSongsMissing(in: source, context: context)
            try scans.recordEnd(of: source)
        }
        return differences.absentDisks
    }

    /// Makes the identities agree with the index, settles the heirs, and notes that this is done.
    func closeBatches(context: ScanContext) async throws {
        try await completeLookups()
        let openBatchCount = try context.readIdentities { try $0.openBatchCount() }
        guard openBatchCount > 0 else { return }
        // If this fails, the next job must look at everything.
        let needsRepair = openBatchCount != exchange(&committedBatchCount, with: 0)
        var reconciler = Reconciler(
            userData: userData, context: context, knownBeforeJob: knownBeforeJob, touched: touched)
        defer {
            touched = reconciler.touched
            haveHeirsChanged = !reconciler.misdated.isEmpty
        }
        try await reconciler.run(needsRepair: needsRepair)
        try updateDates(of: reconciler.misdated.sorted(), context: context)
        try await passOnToHeirs(reconciler.misdated)
        try log.synchronize()
        try await userData.write { try IdentityRepository($0).setOpenBatchCount(0) }
    }

    /// Empties the log, gives memory back, and returns what the job has changed.
    func finishJob(context: ScanContext) -> LibraryChanges {
        var changes = LibraryChanges()
        do {
            changes = try context.readers.readUserData { try LibraryChanges(of: touched, heirs: HeirRepository($0)) }
            changes.haveHeirsChanged = exchange(&haveHeirsChanged, with: false)
            context.progress.update { [count = touched.intersection(changes.removed).count] in $0.songsRemoved = count }
            touched = []
            try log.tidy()
        } catch {
            Log.warning("cannot finish the update: \(error)")
        }
        database.releaseCache()
        Process.returnFreedMemory()
        return changes
    }

    // MARK: The steps of a scan

    private func beginScan(of source: Source, context: ScanContext) async throws {
        highestKnownID = try await userData.read { try IdentityRepository($0).highestID() }
        context.progress.update { $0.phase = .listing }
        try IndexWriter(database).adoptCurrentWords()
        // A source's first scan cannot see which of the known songs are gone.
        // It leaves a batch open, so that the repair at the end of the job finds them.
        let mayOverlookVanishedSongs = try highestKnownID != .unknown && scans.lastScan(of: source) == nil
        if mayOverlookVanishedSongs { try await identityWriter.openBatch() }
        try scans.recordStart(of: source)
    }

    private func readChangedFolders(
        of differences: FolderDifferences, in source: Source, context: ScanContext
    ) async throws {
        let queue = try ReadingQueue(differences.changed, of: source, context: context, index: songs)
        load = try BulkLoad(of: differences.changed.reduce(0) { $0 + $1.fileCount }, into: database)
        defer { load = nil }
        if highestKnownID == .unknown && load != nil {
            return try await storeAsNewSongs(from: queue, folderTimes: differences.times, context: context)
        }
        try await identityWriter.completeContentIndex()
        var lastGrouping = Instant.now
        while let contents = try queue.nextBatch() {
            try await store(contents, folderTimes: differences.times, context: context)
            guard .now - lastGrouping >= Self.timeBetweenGroupings else { continue }
            try await groupAlbums(context: context)
            lastGrouping = .now
        }
    }

    private func removeFolders(_ uris: [URI], context: ScanContext) async throws {
        // Children go before their parents, which can then be pruned.
        var waiting = uris.sorted(by: >)[...]
        while !waiting.isEmpty {
            let batch = waiting.prefix(Self.foldersPerRemoval)
            waiting = waiting.dropFirst(batch.count)
            let emptied = try context.readIndex { index in try batch.map { try FolderContent(uri: $0, index: index) } }
            try await store(emptied, folderTimes: [:], context: context)
        }
    }

    /// Stores the new modification times of folders whose files are unchanged.
    private func updateTimes(of touched: [Folder]) throws {
        var changes = IndexChanges()
        for onDisk in touched {
            guard var folder = try folders.folder(at: onDisk.uri) else { continue }
            folder.modified = onDisk.modified
            changes.folders.append(folder)
        }
        try commit(changes)
    }

    /// Songs that were taken over by their URI and that a whole scan has not found are missing, like any that vanish.
    private func markUnconfirmedSongsMissing(in source: Source, context: ScanContext) async throws {
        let unconfirmed = try await userData.read { try IdentityRepository($0).unconfirmed() }
        let absent = unconfirmed.filter { context.sources.source(of: $0.uri) == source }
        guard !absent.isEmpty else { return }
        // An empty folder proves nothing, since its disk may not be mounted yet.
        guard (try? context.checkPresence(of: source)) != nil else { return }
        try await userData.write { database in
            for song in absent { try IdentityRepository(database).markMissing(song.id, from: song.uri) }
        }
        touched.formUnion(absent.map(\.id))
    }

    /// Gives the index the dates added that these songs' identities have.
    private func updateDates(of ids: [SongID], context: ScanContext) throws {
        for start in stride(from: 0, to: ids.count, by: Self.songsPerRedating) {
            var changes = IndexChanges()
            let identities = try context.readIdentities {
                try ids[start...].prefix(Self.songsPerRedating).compactMap($0.identity)
            }
            for identity in identities {
                guard let old = try songs.song(identity.id), old.song.added != identity.added else { continue }
                changes.songs.append(IndexChanges.Entry(old.added(at: identity.added)))
            }
            try commit(changes)
        }
    }

    // MARK: One batch

    /// Finds out which songs the folders' new and changed files are, and writes them.
    private func store(_ contents: [FolderContent], folderTimes: [URI: Int], context: ScanContext) async throws {
        let matcher = try context.readIdentities {
            try IdentityMatcher(files: contents.freshFiles, identities: $0, highestKnownID: highestKnownID)
        }
        let batch = try await identityWriter.register(contents, as: matcher.match(context: context))
        try await write(batch, folderTimes: folderTimes, context: context)
    }

    func write(_ batch: IdentifiedBatch, folderTimes: [URI: Int], context: ScanContext) async throws {
        guard !batch.contents.isEmpty else { return }
        let plan = try CommitPlan(batch, folderTimes: folderTimes, index: songs)
        if !plan.gone.isEmpty {
            let gone = plan.gone.map { (id: $0.id, uri: $0.uri, likeness: Likeness(of: $0.song)) }
            try await userData.write { database in
                let identities = IdentityRepository(database)
                for song in gone { try identities.markMissing(song.id, from: song.uri, likeness: song.likeness) }
            }
        }
        try await commitRetagged(corrected(plan.changes, context: context))
        committedBatchCount += 1
        context.progress.logAdditions(of: plan.additions, isFirstScan: highestKnownID == .unknown)

        let knownSongsWritten = plan.changes.songs.map(\.indexed.id).filter { $0 <= highestKnownID }
        touched.formUnion(knownSongsWritten + plan.gone.map(\.id))
    }

    func commit(_ changes: IndexChanges) throws {
        guard !changes.isEmpty else { return }
        try IndexWriter(database).apply(changes, as: load)
        hasCommitted.value = true
        commitCount.withLock { $0 += 1 }
        try log.keepWithinLimit()
    }
}
