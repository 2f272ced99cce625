import Model
import Platform
import Repositories
import UserData

/// Writes the players' state to the user data after each change.
/// One save runs at a time, and takes in all that has changed since the last. Playback never depends on it.
@Loop final class PlayerSaver {
    struct Saved: Sendable {
        let players: [(state: SavedPlayer, entries: [QueueEntry])]
        let outputs: [SavedOutput]
    }

    private static let timeBetweenPositionSaves: TimeSpan = .seconds(30)
    private static let timeUntilRetry: TimeSpan = .seconds(5)

    weak var partitions: Partitions?

    private let userData: UserDataStore
    /// One for each partition that has been saved.
    private var journals: [PartitionName: QueueJournal] = [:]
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
            let players = try repository.players().map { ($0, try repository.queue(of: $0.partition)) }
            return Saved(players: players, outputs: try repository.outputs())
        }
        for player in saved.players { journals[player.state.partition] = QueueJournal() }
        return saved
    }

    func saveSoon() {
        isDue = true
        guard !isSaving else { return }
        isSaving = true
        Loop.spawn { await self.saveWhileDue() }
    }

    /// Returns once all changes so far have been saved, or have failed to be.
    func waitUntilSaved() async {
        guard isSaving else { return }
        await withUnsafeContinuation { waiter in
            if isDue { waitingForNextSave.append(waiter) } else { waitingForThisSave.append(waiter) }
        }
    }

    private func saveWhileDue() async {
        while isDue {
            isDue = false
            waitingForThisSave = exchange(&waitingForNextSave, with: [])
            await save()
            for waiter in exchange(&waitingForThisSave, with: []) { waiter.resume() }
        }
        isSaving = false
        timer?.cancel()
        let isAnyPlaying = partitions?.players.contains { $0.state.playback == .play } ?? false
        guard hasFailed || isAnyPlaying else { return }
        timer = Loop.after(hasFailed ? Self.timeUntilRetry : Self.timeBetweenPositionSaves) { self.saveSoon() }
    }

    private func save() async {
        guard let partitions else { return }
        let players = partitions.players.map { (state: savedState(of: $0), edit: takeEdit(of: $0)) }
        let deleted = journals.keys.filter { partitions.player(named: $0) == nil }
        let outputs = partitions.outputs.map(\.saved)
        do {
            try await userData.write { database in
                let repository = PlayerRepository(database)
                for name in deleted { try repository.delete(partition: name) }
                for (state, edit) in players {
                    try repository.save(state)
                    if let edit { try repository.record(edit, partition: state.partition) }
                }
                for output in outputs { try repository.save(output) }
            }
            for name in deleted { journals[name] = nil }
            if hasFailed { Log.info("The queue and options have been saved again") }
            hasFailed = false
        } catch {
            if !hasFailed { Log.warning("cannot save the queue and options, and will keep trying: \(error)") }
            hasFailed = true
            for player in partitions.players { player.state.queue.markUnsaved() }
        }
    }

    /// Nil if the queue is as it was last saved.
    private func takeEdit(of player: Player) -> QueueEdit? {
        let hasNeverBeenSaved = journals[player.name] == nil
        if hasNeverBeenSaved { player.state.queue.markUnsaved() }
        guard let ends = player.state.queue.takeSavedEnds() else { return nil }
        return journals[player.name, default: QueueJournal()].edit(of: player.state.queue.entries, keeping: ends)
    }

    private func savedState(of player: Player) -> SavedPlayer {
        var saved = SavedPlayer(partition: player.name)
        saved.state = player.state.playback
        saved.position = player.state.queue.current
        saved.elapsed = player.progress?.elapsed ?? .zero
        saved.options = player.state.options
        saved.lastPlaylist = player.state.lastPlaylist
        saved.queueVersion = Int(player.state.queue.version)
        return saved
    }
}

extension PlayerState {
    /// Goes on from where the last run left off. A configured `replayGain` takes the place of the saved one.
    mutating func restore(_ saved: SavedPlayer, entries: [QueueEntry], paused: Bool, replayGain: ReplayGainMode?) {
        // The version goes on growing, so that a client which reconnects fetches the entries' new ids.
        queue = Queue(version: UInt32(saved.queueVersion.clamped(to: 1...Int(Int32.max))))
        var options = saved.options
        options.replayGain = replayGain ?? options.replayGain
        setOptions(options)
        let snapshot = QueueSnapshot(
            entries: entries, current: saved.position.flatMap { entries.indices.contains($0) ? $0 : nil },
            playback: paused && saved.state == .play ? .pause : saved.state, elapsed: max(.zero, saved.elapsed),
            lastPlaylist: saved.lastPlaylist)
        do { try restore(snapshot) } catch { Log.warning("cannot resume playback: \(error)") }
        // What has just been loaded need not be saved.
        queue.takeSavedEnds()
    }
}
