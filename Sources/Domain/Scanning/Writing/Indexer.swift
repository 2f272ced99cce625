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
/// At the end of a job, `closeBatches` repairs the identities if an open batch has not reached the index.
actor Indexer {
    /// How long the stickers and date of a song that has vanished are kept.
    private static let timeToKeepMissingSongs: TimeSpan = .seconds(365 * 24 * 3600)
    /// How many vanished folders make one batch.
    private static let foldersPerRemoval: Int = 400

    /// A scan goes no faster than this thread, so its priority is above that of the threads which read ahead for it.
    private let thread: WorkerPool = WorkerPool(name: "indexer", priority: .low)
    private let dataFolder: DataFolder
    private var database: Database
    private let userData: UserDataStore
    private nonisolated let hasCommitted: Locked<Bool> = Locked(false)
    /// What the running job has done to songs that were known before it.
    private var jobChanges: LibraryChanges = LibraryChanges()
    /// The highest id that existed when the latest scan began. Higher ones are that scan's own.
    private var highestKnownID: SongID = .unknown
    /// How many of the user data's open batches have reached the index.
    private var committedBatchCount: Int = 0

    private var identityWriter: IdentityWriter { IdentityWriter(userData: userData) }
    private var songs: SongRepository { SongRepository(database) }
    private var folders: FolderRepository { FolderRepository(database) }
    private var paths: PathRepository { PathRepository(database) }
    private var scans: ScanRepository { ScanRepository(database) }

    nonisolated var unownedExecutor: UnownedSerialExecutor { thread.asUnownedSerialExecutor() }

    init(folder: DataFolder, userData: UserDataStore) throws {
        database = try folder.openIndex(owner: userData.owner)
        dataFolder = folder
        self.userData = userData
    }

    /// Whether the index has changed since the last call.
    nonisolated func takeCommitFlag() -> Bool { hasCommitted.withLock { exchange(&$0, with: false) } }

    // MARK: The steps of a job, in their order

    /// Sets the index aside for an empty one.
    func replaceIndex(under readers: DatabaseReaders) throws {
        try readers.replacingIndex { database = try dataFolder.replaceIndex(owner: userData.owner) }
        hasCommitted.value = true
    }

    /// Takes out of the library what belongs to no source any more. Its user data is kept, as for any missing song.
    func removeOrphans(context: ScanContext) async throws {
        let currentNames = context.sources.all.map(\.name)
        for name in try scans.scannedSources() where !currentNames.contains(name) {
            // The folders of all other sources lie below the root too.
            func isOrphan(_ uri: URI) -> Bool { !name.isRoot || context.sources.source(of: uri) == nil }
            try await removeFolders(folders.summaries(below: name).keys.filter(isOrphan), context: context)
            try paths.remove(paths.digests(below: name).keys.filter(isOrphan))
            try scans.forget(name)
        }
    }

    /// Brings these files and folders of a source up to date.
    func scan(_ scopes: [URI], of source: Source, context: ScanContext) async throws {
        try await beginScan(of: source, context: context)
        var detector = ChangeDetector(source: source, context: context, paths: paths)
        let differences = try detector.findDifferences(in: scopes)
        context.progress.beginReading()
        if !differences.changed.isEmpty { Log.info(context.progress.status.logLine) }

        try await readChangedFolders(of: differences, in: source, context: context)
        // Removal comes after reading, so that songs which have moved are never absent from the library.
        try await removeFolders(differences.vanished, context: context)
        try updateTimes(of: differences.touched)

        let isWholeSource = scopes.contains(source.name)
        guard isWholeSource else { return }
        try await markUnconfirmedSongsMissing(in: source, context: context)
        try scans.recordEnd(of: source)
    }

    /// Notes that the identities agree with the index, once that is on disk.
    /// If a batch has been left open, by a crash or a full disk, it first makes them agree.
    func closeBatches(context: ScanContext) async throws {
        let openBatchCount = try context.readIdentities { try $0.openBatchCount() }
        guard openBatchCount > 0 else { return }
        try database.checkpoint()
        let needsRepair = openBatchCount != committedBatchCount
        let repair = try needsRepair ? database.reading { try IdentityRepair(index: database, context: context) } : nil
        try await userData.write { database in
            let identities = IdentityRepository(database)
            try repair?.apply(to: identities)
            try identities.setOpenBatchCount(0)
        }
        committedBatchCount = 0
        if let repair { jobChanges.removed.formUnion(repair.absent.map(\.id)) }
    }

    /// Forgets songs that have long been missing, gives memory back, and returns what the job has changed.
    func finishJob() async -> LibraryChanges {
        let cutoff = Time.now - Self.timeToKeepMissingSongs.wholeSeconds
        try? await userData.write { try IdentityRepository($0).forget(missingBefore: cutoff) }
        try? database.checkpoint()
        database.releaseCache()
        Process.returnFreedMemory()
        return exchange(&jobChanges, with: LibraryChanges())
    }

    // MARK: The steps of a scan

    private func beginScan(of source: Source, context: ScanContext) async throws {
        highestKnownID = try await userData.read { try IdentityRepository($0).highestID() }
        context.progress.update { $0.phase = .listing }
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
        guard highestKnownID != .unknown else {
            return try await storeAsNewSongs(from: queue, folderTimes: differences.times, context: context)
        }
        while let contents = try queue.nextBatch() {
            try await store(contents, folderTimes: differences.times, context: context)
        }
    }

    /// With no song known, none can have moved, so each batch's identities can go to disk while the batch before it is
    /// committed.
    private func storeAsNewSongs(from queue: ReadingQueue, folderTimes: [URI: Int], context: ScanContext) async throws {
        var previous = IdentifiedBatch()
        while let contents = try queue.nextBatch() {
            let registering = Loop.spawnThrowing { [identityWriter] in try await identityWriter.register(contents) }
            do {
                try await write(previous, folderTimes: folderTimes, context: context)
            } catch {
                // No write to the user data may outlast the scan.
                _ = await registering.result
                throw error
            }
            previous = try await registering.value
        }
        try await write(previous, folderTimes: folderTimes, context: context)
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
        let hasEntries = try context.waiting(on: source) { try Files.hasVisibleEntries(source.path) }
        guard hasEntries else { return }
        try await userData.write { database in
            for song in absent { try IdentityRepository(database).markMissing(song.id, from: song.uri, at: Time.now) }
        }
        jobChanges.removed.formUnion(absent.map(\.id))
    }

    // MARK: One batch

    /// Finds out which songs the folders' new and changed files are, and writes them.
    private func store(_ contents: [FolderContent], folderTimes: [URI: Int], context: ScanContext) async throws {
        let matches = try IdentityMatches(for: contents, highestKnownID: highestKnownID, context: context)
        let batch = try await identityWriter.register(contents, as: matches)
        try await write(batch, folderTimes: folderTimes, context: context)
    }

    private func write(_ batch: IdentifiedBatch, folderTimes: [URI: Int], context: ScanContext) async throws {
        guard !batch.contents.isEmpty else { return }
        let plan = try CommitPlan(batch, folderTimes: folderTimes, index: songs)
        if !plan.gone.isEmpty {
            try await userData.write { [gone = plan.gone] database in
                for song in gone { try IdentityRepository(database).markMissing(song.id, from: song.uri, at: Time.now) }
            }
        }
        try commit(plan.changes)
        committedBatchCount += 1

        let knownSongsWritten = plan.changes.songs.map(\.indexed.id).filter { $0 <= highestKnownID }
        jobChanges.removed.formUnion(plan.gone.map(\.id))
        jobChanges.removed.subtract(knownSongsWritten)
        jobChanges.altered.formUnion(knownSongsWritten)
        let removedCount = jobChanges.removed.count
        context.progress.update { $0.songsRemoved = removedCount }
    }

    private func commit(_ changes: IndexChanges) throws {
        guard !changes.isEmpty else { return }
        try IndexWriter(database).apply(changes)
        hasCommitted.value = true
    }
}
