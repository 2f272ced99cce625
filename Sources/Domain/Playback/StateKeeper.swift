import Library
import Model
import Platform
import Repositories
import Sound

/// Writes the players' state to the user data after each change. One save runs at a time, and takes in all that
/// has changed since the last. Playback never depends on it.
@Loop final class StateKeeper {
    private static let secondsBetweenPositionSaves: Double = 30
    private static let secondsUntilRetry: Double = 5
    /// What one edit costs to replay at start, in entries.
    private static let editOverhead: Int = 50

    weak var partitions: Partitions?
    private let userData: UserData
    /// For each saved partition, the entries in its edits. Once they far exceed the queue, it is written whole.
    private var journalLengths: [Bytes: Int] = [:]
    private var (isDue, isSaving, hasFailed): (Bool, Bool, Bool) = (false, false, false)
    private var waitingForThisSave: [UnsafeContinuation<Void, Never>] = []
    private var waitingForNextSave: [UnsafeContinuation<Void, Never>] = []
    private var timer: Loop.Timer?

    init(userData: UserData) { self.userData = userData }

    func load() async throws -> (players: [(SavedPlayer, [QueueEntry])], outputs: [SavedOutput]) {
        let saved = try await userData.read { database in
            let repository = PlayerRepository(database)
            return (
                try repository.players().map { ($0, try repository.queue(of: $0.partition)) }, try repository.outputs()
            )
        }
        // How long the journals are is not known, so each is written whole at its first edit.
        for (player, _) in saved.0 { journalLengths[player.partition] = .max / 2 }
        return saved
    }

    func saveSoon() {
        isDue = true
        guard !isSaving else { return }
        isSaving = true
        Loop.spawn { await self.saveWhileDue() }
    }

    func waitUntilSaved() async {
        await withUnsafeContinuation {
            if !isSaving {
                $0.resume()
            } else if isDue {
                waitingForNextSave.append($0)
            } else {
                waitingForThisSave.append($0)
            }
        }
    }

    private func saveWhileDue() async {
        while isDue {
            isDue = false
            (waitingForThisSave, waitingForNextSave) = (waitingForNextSave, [])
            await save()
            for waiter in waitingForThisSave { waiter.resume() }
            waitingForThisSave = []
        }
        isSaving = false
        timer?.cancel()
        guard hasFailed || partitions?.players.contains(where: { $0.state == .play }) == true else { return }
        timer = Loop.after(hasFailed ? Self.secondsUntilRetry : Self.secondsBetweenPositionSaves) { self.saveSoon() }
    }

    private func save() async {
        guard let partitions else { return }
        let players = partitions.players.map { (state: $0.savedState, edit: takeEdit(of: $0)) }
        let deleted = journalLengths.keys.filter { partitions.player(named: $0) == nil }
        let outputs = partitions.outputs.map {
            SavedOutput(
                name: $0.output.name, isEnabled: $0.isEnabled, volume: $0.output.volume, partition: $0.partition)
        }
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
            for name in deleted { journalLengths[name] = nil }
            if hasFailed { Log.info("The queue and options have been saved again") }
            hasFailed = false
        } catch {
            if !hasFailed { Log.warning("cannot save the queue and options, and will keep trying: \(error)") }
            hasFailed = true
            for player in partitions.players { player.queue.untouched = (0, 0) }
        }
    }

    private func takeEdit(of player: Player) -> QueueEdit? {
        guard var (front, back) = player.queue.untouched.take() ?? (journalLengths[player.name] == nil ? (0, 0) : nil)
        else { return nil }
        let count = player.queue.count
        var length = journalLengths[player.name, default: .max / 2] + count - front - back + Self.editOverhead
        if length > 3 * count + 100 * Self.editOverhead || front + back == 0 { (front, back, length) = (0, 0, count) }
        journalLengths[player.name] = length
        return QueueEdit(keptFront: front, keptBack: back, entries: player.queue.entries[front..<count - back])
    }
}

extension Player {
    fileprivate var savedState: SavedPlayer {
        var saved = SavedPlayer(partition: name)
        (saved.state, saved.position, saved.options) = (state, queue.current, options)
        saved.elapsedMilliseconds = Int(saturating: (progress?.elapsed ?? 0) * 1000)
        (saved.lastPlaylist, saved.queueVersion) = (lastPlaylist, Int(queue.version))
        return saved
    }

    func restore(_ saved: SavedPlayer, entries: [QueueEntry], paused: Bool) {
        // The version goes on growing, so that a client which reconnects fetches the entries' new ids.
        queue = Queue(version: UInt32(saved.queueVersion.clamped(to: 1...Int(Int32.max))))
        queue.insert(entries, at: 0)
        queue.untouched = nil
        lastPlaylist = saved.lastPlaylist
        if let position = saved.position, entries.indices.contains(position) { queue.select(position, by: .jump) }
        changeOptions { $0 = saved.options }
        guard saved.state != .stop, let position = queue.current else { return }
        do {
            try start(
                position, by: .jump, at: Double(max(0, saved.elapsedMilliseconds)) / 1000,
                isPaused: paused || saved.state == .pause)
        } catch {
            Log.warning("cannot resume playback: \(error)")
        }
    }
}
