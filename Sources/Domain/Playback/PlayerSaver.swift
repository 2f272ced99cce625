import Model
import Platform
import Repositories
import UserData

/// Writes the players' state to the user data after each change.
/// One save runs at a time, and takes in all that has changed since the last. Playback never depends on it.
@Loop final class PlayerSaver {
    struct Saved: Sendable {
        let players: [(state: SavedPlayer, queue: SavedQueue)]
        let outputs: [SavedOutput]
        /// The songs that have vanished, and that no other stands in for.
        let vanished: Set<SongID>
    }

    /// Changes that no client waits for are saved no more often than this.
    private static let timeBetweenSaves: TimeSpan = .seconds(1)
    private static let timeBetweenPositionSaves: TimeSpan = .seconds(30)
    private static let timeUntilRetry: TimeSpan = .seconds(5)

    weak var partitions: Partitions?

    private let userData: UserDataStore
    private var savedPartitions: Set<PartitionName> = []
    private var savedOutputs: [SavedOutput] = []
    /// Whether something has changed since the last save began.
    private var isDue: Bool = false
    private var isSaving: Bool = false
    private var hasFailed: Bool = false
    private var waitingForThisSave: [UnsafeContinuation<Void, Never>] = []
    private var waitingForNextSave: [UnsafeContinuation<Void, Never>] = []
    private var timer: Loop.Timer?

    init(userData: UserDataStore) { self.userData = userData }

    func load() async throws -> Saved {
        let saved = try await userData.read { database in
            let repository = PlayerRepository(database)
            let players = try repository.players().map { (state: $0, queue: try repository.queue(of: $0.partition)) }
            let hasEntries = players.contains { $0.queue.replayedEntryCount > 0 }
            let vanished = hasEntries ? try HeirRepository(database).withoutSuccessor() : []
            return Saved(players: players, outputs: try OutputRepository(database).outputs(), vanished: vanished)
        }
        savedPartitions = Set(saved.players.map(\.state.partition))
        return saved
    }

    func saveSoon() {
        let wasDue = exchange(&isDue, with: true)
        if !wasDue && !isSaving { saveAfter(Self.timeBetweenSaves) }
    }

    /// Returns once all changes so far have been saved, or have failed to be.
    func waitUntilSaved() async {
        guard isDue || isSaving else { return }
        startSaving()
        await withUnsafeContinuation { waiter in
            if isDue { waitingForNextSave.append(waiter) } else { waitingForThisSave.append(waiter) }
        }
    }

    private func saveAfter(_ delay: TimeSpan) {
        timer?.cancel()
        timer = Loop.after(delay) { self.startSaving() }
    }

    private func startSaving() {
        guard !isSaving else { return }
        isSaving = true
        timer?.cancel()
        Loop.spawn { await self.saveWhileAwaited() }
    }

    private func saveWhileAwaited() async {
        repeat {
            isDue = false
            waitingForThisSave += exchange(&waitingForNextSave, with: [])
            await save()
            for waiter in exchange(&waitingForThisSave, with: []) { waiter.resume() }
        } while !waitingForNextSave.isEmpty
        isSaving = false
        let isAnyPlaying = partitions?.players.contains { $0.state.playback == .play } ?? false
        if hasFailed {
            saveAfter(Self.timeUntilRetry)
        } else if isDue || isAnyPlaying {
            saveAfter(isDue ? Self.timeBetweenSaves : Self.timeBetweenPositionSaves)
        }
    }

    private func save() async {
        guard let partitions else { return }
        let players = partitions.players.map {
            (state: savedState(of: $0, under: partitions.listening), edits: $0.state.queue.takeEdits())
        }
        for player in partitions.players { player.change { $0.noteBookmark() } }
        let bookmarks = partitions.bookmarks.unsaved
        let names = Set(partitions.players.map(\.name))
        let deleted = savedPartitions.subtracting(names)
        let outputs = partitions.outputs.map(\.saved)
        let changedOutputs = outputs.filter { !savedOutputs.contains($0) }
        do {
            try await userData.write { database in
                let repository = PlayerRepository(database)
                for name in deleted { try repository.delete(partition: name) }
                for (state, edits) in players {
                    try repository.save(state)
                    for edit in edits { try repository.record(edit, partition: state.partition) }
                }
                for output in changedOutputs { try OutputRepository(database).save(output) }
                for (song, position) in bookmarks { try BookmarkRepository(database).setPosition(position, in: song) }
            }
            partitions.bookmarks.didSave(bookmarks)
            savedPartitions = names
            savedOutputs = outputs
            if hasFailed { Log.info("The queue and options have been saved again") }
            hasFailed = false
        } catch {
            if !hasFailed { Log.warning("cannot save the queue and options, and will keep trying: \(error)") }
            hasFailed = true
            for player in partitions.players { player.state.queue.journal = QueueJournal() }
        }
    }

    private func savedState(of player: Player, under settings: ListeningSettings) -> SavedPlayer {
        var saved = SavedPlayer(partition: player.name)
        saved.state = player.state.playback
        saved.position = player.state.queue.savedPosition
        saved.elapsed = player.progress?.elapsed ?? .zero
        saved.heard = player.timeHeard
        saved.options = player.state.options
        saved.lastPlaylist = player.state.lastPlaylist
        saved.queueVersion = Int(player.state.queue.version)
        saved.configuredRandomMode = settings.randomMode
        saved.configuredAutoplay = settings.autoplay
        return saved
    }
}

extension PlayerState {
    /// Goes on from where the last run left off.
    mutating func restore(_ saved: SavedPlayer, queue savedQueue: SavedQueue, paused: Bool) {
        let entries = savedQueue.entries
        // The version goes on growing, so that a client which reconnects fetches the entries' new ids.
        queue = Queue(version: UInt32(saved.queueVersion.clamped(to: 1...Int(Int32.max))))
        setOptions(saved.options)
        let snapshot = QueueSnapshot(
            entries: entries, current: saved.position.flatMap { entries.indices.contains($0) ? $0 : nil },
            playback: paused && saved.state == .play ? .pause : saved.state, elapsed: max(.zero, saved.elapsed),
            lastPlaylist: saved.lastPlaylist)
        do { try restore(snapshot) } catch { Log.warning("cannot resume playback: \(error)") }
        listen?.heardEarlier = saved.heard.clamped(to: .zero...(.seconds(Int(Int32.max))))
        // What has just been loaded need not be saved.
        queue.journal = QueueJournal(of: savedQueue)
    }
}
