import Catalog
import Model
import Platform
import Playback

/// Keeps the queues of the partitions that have autoplay on a little ahead.
@Loop final class Autoplayer {
    /// What is remembered of one partition.
    private struct Memory {
        /// The songs that were queued by autoplay or started, the oldest first.
        var recent: [SongID] = []
        /// The last song that started and that a person had chosen. It keeps `similar` from drifting off.
        var lastChosen: SongID?
        /// Autoplay's songs that have yet to start.
        var suggested: Set<SongID> = []
        /// The songs that could not be played when they were last tried.
        var failed: Set<SongID> = []
        var refill: Task<Void, Never>?
        /// Whether something has changed since the refill asked the library.
        var isStale: Bool = false
    }

    /// How many songs are remembered, and how many of a queue's last count as recent.
    private static let recentLimit: Int = 10_000

    private let catalog: Catalog
    private let partitions: Partitions
    private var memories: [PartitionName: Memory] = [:]

    init(catalog: Catalog, partitions: Partitions) {
        self.catalog = catalog
        self.partitions = partitions
    }

    func handle(_ event: PlaybackEvent, in partition: PartitionName) {
        guard let song = event.song.id else { return }
        switch event.kind {
        case .started:
            remember([song], in: partition)
            memories[partition]?.failed.remove(song)
            let wasSuggested = memories[partition]?.suggested.remove(song) != nil
            if !wasSuggested { memories[partition]?.lastChosen = song }
        case .ended(_, .failed): memories[partition]?.failed.insert(song)
        case .ended, .seeked: break
        }
    }

    /// For after a scan, by when the songs that failed may have been mended.
    func forgetFailures() { for partition in memories.keys { memories[partition]?.failed = [] } }

    /// For when a player has changed, or what a filter matches may have.
    func refillQueues() {
        for player in partitions.players where player.state.shortfall > 0 {
            memories[player.name, default: Memory()].isStale = true
            guard memories[player.name]?.refill == nil else { continue }
            memories[player.name]?.refill = Loop.spawn { await self.refill(player) }
        }
    }

    /// Waits for songs that are being chosen, if the player has no others to go on with.
    func waitIfEmpty(_ player: Player) async {
        guard let refill = memories[player.name]?.refill, player.state.songsAhead.isEmpty else { return }
        await refill.value
    }

    func forgetDeletedPartitions() { memories = memories.filter { partitions.player(named: $0.key) != nil } }

    private func refill(_ player: Player) async {
        while memories[player.name]?.isStale == true, player.state.shortfall > 0 {
            memories[player.name]?.isStale = false
            let request = request(for: player)
            do {
                let songs = try await catalog.read { try $0.suggestions(for: request) }
                guard player.state.shortfall > 0, player.state.options.autoplay == request.autoplay else { continue }
                remember(songs, in: player.name)
                memories[player.name]?.suggested.formUnion(songs)
                try partitions.change(player) { try $0.goOn(with: songs) }
            } catch {
                Log.warnOnce("autoplay cannot add songs: \(error)")
                break
            }
        }
        memories[player.name]?.refill = nil
    }

    private func request(for player: Player) -> SuggestionRequest {
        let memory = memories[player.name] ?? Memory()
        let queue = player.state.queue
        let current = queue.current.map { queue.entries[$0].songID }
        let queued = queue.entries.suffix(Self.recentLimit).map(\.songID)
        let latest = [current].compactMap(\.self) + player.state.songsAhead
        // One broken song is no reason to avoid its album.
        let lastResorts = player.state.options.autoplay.mode == .albums ? [] : memory.failed.sorted()
        return SuggestionRequest(
            autoplay: player.state.options.autoplay, count: player.state.shortfall,
            recent: queued + memory.recent + latest + lastResorts,
            models: [current ?? memory.recent.last, memory.lastChosen].compactMap(\.self).filter { $0 != .unknown })
    }

    private func remember(_ songs: [SongID], in partition: PartitionName) {
        memories[partition, default: Memory()].recent += songs
        guard let count = memories[partition]?.recent.count, count > 2 * Self.recentLimit else { return }
        memories[partition]?.recent.removeFirst(count - Self.recentLimit)
    }
}
