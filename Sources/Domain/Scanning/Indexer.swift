import DataFiles
import Model
import Platform
import Repositories
import SQLite
import Sources
import UserData

/// The one writer of the index, on a thread of its own.
actor Indexer {
    /// How long the stickers and date of a song that has vanished are kept.
    private static let secondsToKeepMissing: Int = 365 * 86400
    private static let foldersPerRemoval: Int = 400

    /// A scan goes no faster than this thread, so it goes before those that read ahead for it.
    private let thread: WorkerPool = WorkerPool(name: "indexer", priority: .low)
    private let folder: DataFolder
    private var database: Database
    private let userData: UserDataStore
    private nonisolated let hasCommitted: Locked<Bool> = Locked(false)
    private var changes: LibraryChanges = LibraryChanges()
    private var highestKnownID: SongID = .unknown
    /// Those of the user data's open batches that have reached the index.
    private var closedBatchCount: Int = 0

    private var identityWriter: IdentityWriter { IdentityWriter(userData: userData) }

    nonisolated var unownedExecutor: UnownedSerialExecutor { thread.asUnownedSerialExecutor() }

    init(folder: DataFolder, userData: UserDataStore) throws {
        database = try folder.openIndex(owner: userData.owner)
        self.folder = folder
        self.userData = userData
    }

    /// Whether the index has changed since the last call.
    nonisolated func takeCommitFlag() -> Bool { hasCommitted.withLock { exchange(&$0, with: false) } }

    /// Sets the index aside for an empty one.
    func replaceIndex(under readers: DatabaseReaders) throws {
        try readers.replacingIndex { database = try folder.replaceIndex(owner: userData.owner) }
        hasCommitted.value = true
    }

    func scan(_ scopes: [URI], of source: Source, context: ScanContext) async throws {
        highestKnownID = try await userData.read { try IdentityRepository($0).highestID() }
        context.progress.update { $0.phase = .listing }
        // A first scan cannot see which of the known songs are gone, so it leaves a batch open.
        if highestKnownID != .unknown, try ScanRepository(database).lastScan(of: source) == nil {
            try await identityWriter.openBatch()
        }
        try ScanRepository(database).recordStart(of: source)
        let detected = try ChangeDetector(scopes: scopes, of: source, context: context, paths: PathRepository(database))
        context.progress.update { ($0.phase, $0.readingSince) = (.reading, $0.readingSince ?? .now) }
        if !detected.changed.isEmpty { Log.info(context.progress.status.logLine) }

        try await read(detected, of: source, context: context)
        // Last, so that songs which have moved are never absent from the library.
        try await remove(folders: detected.vanished, context: context)
        var touches = IndexChanges()
        for touched in detected.touched {
            guard var folder = try FolderRepository(database).folder(at: touched.uri) else { continue }
            folder.modified = touched.modified
            touches.folders.append(folder)
        }
        try commit(touches)
        if scopes.contains(source.name) { try await missUnconfirmedSongs(of: source, context: context) }
        if scopes.contains(source.name) { try ScanRepository(database).recordScan(of: source) }
    }

    /// Takes out of the library what belongs to no source any more. Its user data is kept, as for any missing song.
    func removeOrphans(context: ScanContext) async throws {
        let names = context.sources.all.map(\.name)
        for name in try ScanRepository(database).scannedSources() where !names.contains(name) {
            func isOrphan(_ path: URI) -> Bool { !name.isRoot || context.sources.source(of: path) == nil }
            try await remove(
                folders: FolderRepository(database).digests(below: name).keys.filter(isOrphan), context: context)
            let paths = PathRepository(database)
            try paths.replace([], removing: paths.digests(below: name).keys.filter(isOrphan))
            try ScanRepository(database).forget(name)
        }
    }

    /// If any batch has been left open, by a crash or a full disk, makes the identities agree with the index again.
    func closeBatches(context: ScanContext) async throws {
        let openCount = try context.readIdentities { try $0.openBatchCount() }
        guard openCount > 0 else { return }
        try database.checkpoint()
        let repair =
            try openCount == closedBatchCount
            ? nil : database.reading { try IdentityRepair(index: database, context: context) }
        try await userData.write { database in
            try repair?.mend(IdentityRepository(database))
            try IdentityRepository(database).setOpenBatchCount(0)
        }
        closedBatchCount = 0
        changes.removed.formUnion(repair?.absent.map(\.id) ?? [])
    }

    func finishJob() async -> LibraryChanges {
        let cutoff = Time.now - Self.secondsToKeepMissing
        try? await userData.write { try IdentityRepository($0).forget(missingBefore: cutoff) }
        try? database.checkpoint()
        database.releaseCache()
        Process.returnFreedMemory()
        defer { changes = LibraryChanges() }
        return changes
    }

    /// Songs that were taken over by path and that a whole scan has not found are missing, like any that vanish.
    /// An empty folder proves nothing, since its disk may not be mounted yet.
    private func missUnconfirmedSongs(of source: Source, context: ScanContext) async throws {
        let absent = try await userData.read { try IdentityRepository($0).unconfirmed() }.filter {
            context.sources.source(of: $0.uri) == source
        }
        guard !absent.isEmpty, try context.waiting(on: source, { try Files.hasVisibleEntries(source.path) }) else {
            return
        }
        try await userData.write { database in
            for song in absent { try IdentityRepository(database).markMissing(song.id, from: song.uri, at: Time.now) }
        }
        changes.removed.formUnion(absent.map(\.id))
    }

    private func read(_ detected: ChangeDetector, of source: Source, context: ScanContext) async throws {
        let workers: ScanWorkers<(contents: [FolderContent], fileCount: Int)> = context.workers(for: source)
        let reader = FolderReader(context: context) {
            context.progress.update { $0.filesDone += 1 }
            workers.showSignOfLife()
        }
        var (waiting, filesAhead) = (detected.changed[...], 0)
        func readAhead() throws {
            // A commit rewrites pages all over the indexes, so batches of a fixed size would make a scan quadratic.
            let batchLimit = try Int(SongRepository(database).highestID().number / 10).clamped(to: 4000...50_000)
            while filesAhead < batchLimit, let visit = waiting.popFirst() {
                filesAhead += visit.fileCount
                workers.submit {
                    do { return (try reader.read(visit.folder), visit.fileCount) } catch {
                        if !(error is CancellationError) { context.progress.skip(visit.folder.uri, because: error) }
                        return ([], visit.fileCount)
                    }
                }
            }
        }
        try readAhead()
        var previous = IdentifiedBatch()
        while let results = try workers.collect(seconds: 0.25) {
            filesAhead -= results.reduce(0) { $0 + $1.fileCount }
            try readAhead()
            let contents = results.flatMap(\.contents).sorted { $0.folder.uri < $1.folder.uri }
            guard highestKnownID == .unknown else {
                try await store(contents, times: detected.times, context: context)
                continue
            }
            // With no song known, none can have moved, so identities can go to disk during the last batch's commit.
            let registering = Loop.spawn { [identityWriter] () -> Result<IdentifiedBatch, any Error> in
                do { return .success(try await identityWriter.register(contents)) } catch { return .failure(error) }
            }
            do { try await write(previous, times: detected.times, context: context) } catch {
                _ = await registering.value
                throw error
            }
            previous = try await registering.value.get()
        }
        try await write(previous, times: detected.times, context: context)
    }

    private func remove(folders: [URI], context: ScanContext) async throws {
        // Children go before their parents, which can then be pruned.
        var waiting = folders.sorted(by: >)[...]
        while !waiting.isEmpty {
            let batch = waiting.prefix(Self.foldersPerRemoval)
            waiting = waiting.dropFirst(batch.count)
            let contents = try context.readIndex { index in
                try batch.map { try FolderContent(path: $0, index: index) }
            }
            try await store(contents, times: [:], context: context)
        }
    }

    private func store(_ contents: [FolderContent], times: [URI: Int], context: ScanContext) async throws {
        let verdict = try IdentityMatcher.verdict(on: contents, highestKnownID: highestKnownID, context: context)
        try await write(identityWriter.register(contents, as: verdict), times: times, context: context)
    }

    private func write(_ identified: IdentifiedBatch, times: [URI: Int], context: ScanContext) async throws {
        guard !identified.contents.isEmpty else { return }
        var identities = identified.identities[...]
        var batch = IndexChanges()
        var (present, former, ancestors): (Set<SongID>, [Song], Set<URI>) = ([], [], [])
        for content in identified.contents {
            var folder = content.folder
            for var entry in content.entries {
                if let fresh = entry.fresh, let identity = identities.popFirst() {
                    guard let identity else {
                        if !folder.isCueSheet { folder.digest = Folder.incompleteDigest }
                        continue
                    }
                    (entry.indexed.song.id, entry.indexed.song.added) = identity
                    batch.songs.append((entry.indexed, fresh.words))
                }
                guard let id = entry.indexed.song.id else { continue }
                present.insert(id)
                if !entry.indexed.isHidden { folder.songs.append(id) }
            }
            former += content.former.values.map(\.song)
            let isVoid = content.entries.isEmpty && folder.playlists.isEmpty
            guard folder != content.before, !isVoid || content.before != nil else { continue }
            batch.folders.append(folder)
            var path = folder.uri
            while !isVoid, !path.isRoot, ancestors.insert(path.parent).inserted { path = path.parent }
        }
        batch.ancestors = ancestors.map { Folder(uri: $0, modified: times[$0] ?? Time.now) }

        // A song that an earlier batch found elsewhere has left its old place already.
        let gone = try former.filter { song in
            try song.id.map { try !present.contains($0) && SongRepository(database).uri(of: $0) == song.uri } ?? false
        }
        batch.removedURIs = gone.map(\.uri)
        if !gone.isEmpty {
            try await userData.write { database in
                for song in gone {
                    try IdentityRepository(database).markMissing(song.id ?? .unknown, from: song.uri, at: Time.now)
                }
            }
        }
        try commit(batch)
        closedBatchCount += 1

        let returned = batch.songs.compactMap(\.indexed.song.id).filter { $0 <= highestKnownID }
        changes.removed.formUnion(gone.compactMap(\.id))
        changes.removed.subtract(returned)
        changes.altered.formUnion(returned)
        context.progress.update { [count = changes.removed.count] in $0.songsRemoved = count }
    }

    private func commit(_ batch: IndexChanges) throws {
        guard !batch.isEmpty else { return }
        try IndexWriter(database).apply(batch)
        hasCommitted.value = true
    }
}
