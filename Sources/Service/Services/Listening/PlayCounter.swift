import Catalog
import Model
import Platform
import Playback
import Scrobbling
import UserData

/// Follows what the players play: it writes the history, and raises the counting stickers that no client has.
///
/// A play is recorded as soon as enough has been heard, so that a kill cannot lose it. Its stickers are raised shortly
/// after its end, since clients that count do so at any time until the next song has begun.
@Loop final class PlayCounter {
    /// A hearing whose stickers have not been seen to.
    @Loop private final class Tally {
        let hearing: Hearing
        var isPlay: Bool = false
        var isRecorded: Bool = false
        /// Whether an app has reported it as a play.
        var isReported: Bool = false
        var openPlay: Int?
        /// The stickers that no client has raised for it. Once it has ended, only those that are due.
        var owed: Set<Bytes>
        var timer: Loop.Timer?

        init(_ hearing: Hearing, owing owed: Set<Bytes>) {
            self.hearing = hearing
            self.owed = owed
        }
    }

    /// How long after a song's end clients may still count it.
    private static let timeForClients: TimeSpan = .seconds(2)
    private static let shortestWait: TimeSpan = .milliseconds(100)
    /// How many seconds an app's idea of a song's start and end may be off by.
    private static let leewayForApps: Int = 10
    private static let timeUntilRetry: TimeSpan = .seconds(5)

    var willChangeStickers: @Loop () async -> Void = {}
    var didRecordPlay: @Loop () -> Void = {}
    var didRaiseStickers: @Loop () -> Void = {}

    private let stickersToKeep: Set<Bytes>
    private let store: ListeningStore
    private let stickers: StickerStore
    private let catalog: Catalog
    private let partitions: Partitions
    private let scrobbler: Scrobbler?
    /// Lines up our writes and those of clients that count, so that each sees what the others have done.
    private let turns: Gate = Gate(limits: [1])

    /// The oldest comes first.
    private var tallies: [Tally] = []
    private var playing: [PartitionName: Tally] = [:]
    /// Those of the last run, while the players are being restored.
    private var leftOpen: [Tally] = []
    private var isShuttingDown: Bool = false

    init(raisesStickers: Bool, userData: UserDataStore, catalog: Catalog, partitions: Partitions, scrobbler: Scrobbler?)
    {
        stickersToKeep = raisesStickers ? CountingSticker.all : []
        store = ListeningStore(userData: userData)
        stickers = StickerStore(userData: userData)
        self.catalog = catalog
        self.partitions = partitions
        self.scrobbler = scrobbler
    }

    // MARK: Starting and ending

    /// A play that the last run left open goes on if `restorePlayers` resumes its song, and is settled otherwise.
    func takeUpOpenPlays(around restorePlayers: () async throws -> Void) async throws {
        leftOpen = try await store.openPlays().map { open in
            let hearing = Hearing(of: try song(open.play.song), at: open.play.time)
            let tally = Tally(hearing, owing: stickersToKeep.intersection(CountingSticker.ofPlay))
            if !open.isCountOwed { tally.owed.remove(CountingSticker.playCount) }
            tally.isPlay = true
            tally.isRecorded = true
            tally.openPlay = open.id
            return tally
        }
        tallies = leftOpen
        try await restorePlayers()
        for tally in exchange(&leftOpen, with: []) { settle(tally, after: .zero) }
    }

    /// The songs that `shutDownPlayers` ends will go on in the next run, so their plays stay open.
    func shutDown(around shutDownPlayers: () async -> Void) async {
        isShuttingDown = true
        await shutDownPlayers()
        for tally in tallies {
            let goesOn = playing.values.contains { $0 === tally }
            try? await turns.pass { if goesOn { try await record(tally) } else { try await settle(tally) } }
        }
    }

    // MARK: Following the players

    func handle(_ event: PlaybackEvent, in partition: PartitionName) {
        switch event.kind {
        case .started: begin(event.song, in: partition)
        case .seeked: break
        case .ended(let heard, let reason): end(in: partition, heard: heard, reason: reason)
        }
    }

    /// Looks again whether the song that plays has become a play.
    func watch(_ partition: PartitionName, after delay: TimeSpan = .zero) {
        guard let tally = playing[partition], !tally.isPlay, let threshold = tally.hearing.threshold else { return }
        tally.timer?.cancel()
        tally.timer = Loop.after(delay) { [self] in
            guard let player = partitions.player(named: partition) else { return }
            let timeLeft = threshold - player.timeHeard
            if timeLeft <= .zero {
                becomePlay(tally)
            } else if player.state.playback == .play {
                watch(partition, after: max(timeLeft, Self.shortestWait))
            }
        }
    }

    private func begin(_ queued: Song, in partition: PartitionName) {
        let song = queued.id.flatMap { try? self.song($0) } ?? queued
        if let index = leftOpen.lastIndex(where: { $0.hearing.song.id == song.id }) {
            playing[partition] = leftOpen.remove(at: index)
            return
        }
        let tally = Tally(Hearing(of: song, at: Time.now), owing: stickersToKeep)
        tallies.append(tally)
        playing[partition] = tally
        watch(partition)
    }

    private func end(in partition: PartitionName, heard: TimeSpan, reason: PlaybackEvent.EndReason) {
        guard let tally = playing[partition] else { return }
        tally.timer?.cancel()
        if !tally.isPlay, tally.hearing.isPlay(heard: heard) { becomePlay(tally) }
        guard !isShuttingDown || reason != .stopped else { return }
        playing[partition] = nil
        guard tally.isPlay || tally.hearing.isSkip(heard: heard, reason: reason) else { return forget(tally) }
        tally.owed.formIntersection(tally.isPlay ? CountingSticker.ofPlay : CountingSticker.ofSkip)
        settle(tally, after: Self.timeForClients)
    }

    // MARK: Clients that count

    /// Makes a client's change of a sticker. If that raises a counting one, the oldest hearing that owes it need not.
    func allowChange(of name: Bytes, on target: StickerTarget, _ change: () async throws -> Void) async throws {
        guard case .song(let song) = target, stickersToKeep.contains(name) else { return try await change() }
        try await turns.pass {
            guard let tally = tallies.first(where: { $0.hearing.song.id == song && $0.owed.contains(name) }) else {
                return try await change()
            }
            let before = try await stickers.number(name, on: target)
            try await change()
            guard try await stickers.number(name, on: target) > before else { return }
            tally.owed.remove(name)
            if name == CountingSticker.playCount, let id = tally.openPlay { try await store.waiveCount(ofOpenPlay: id) }
        }
    }

    /// Counts the plays that an app reports. One without a time has just been heard.
    func count(reported plays: [(song: Song, time: Int?)]) async throws {
        await willChangeStickers()
        try await turns.pass {
            var heardOnDevice: [(hearing: Hearing, hasOwnTime: Bool, isScrobbled: Bool)] = []
            for (song, time) in plays {
                if let tally = tally(of: song, at: time ?? Time.now) {
                    try await countAtOnce(tally)
                } else {
                    heardOnDevice.append(
                        (Hearing(of: song, at: time ?? Time.now), time != nil, scrobbler?.takes(song) == true))
                }
            }
            try await store.recordFinished(heardOnDevice)
        }
        scrobbler?.submitWaiting()
        didRaiseStickers()
    }

    /// An app that is used as a remote reports what the server itself plays, which must not count twice.
    private func tally(of song: Song, at time: Int) -> Tally? {
        tallies.first { tally in
            let end = tally.hearing.time + (song.duration?.wholeSeconds ?? 0)
            let span = tally.hearing.time - Self.leewayForApps...end + Self.leewayForApps
            return tally.hearing.song.id == song.id && !tally.isReported && span.contains(time)
        }
    }

    private func countAtOnce(_ tally: Tally) async throws {
        tally.isPlay = true
        tally.isReported = true
        let owed = CountingSticker.ofPlay.subtracting(stickersToKeep.subtracting(tally.owed))
        tally.owed = []
        try await record(tally)
        if let id = tally.openPlay { try await store.waiveCount(ofOpenPlay: id) }
        if let song = tally.hearing.song.id {
            try await store.raise(owed, on: song, time: tally.hearing.time, closing: nil)
        }
    }

    // MARK: Writing

    /// If the write fails, it is made up for when the tally is settled.
    private func becomePlay(_ tally: Tally) {
        tally.isPlay = true
        Loop.spawn { [self] in try? await turns.pass { try await record(tally) } }
    }

    private func record(_ tally: Tally) async throws {
        guard tally.isPlay, !tally.isRecorded else { return }
        // A saved player that lags behind the history would play these songs again after a kill.
        if !isShuttingDown { await partitions.waitUntilSaved() }
        tally.openPlay = try await store.recordPlay(
            tally.hearing, isCountOwed: tally.owed.contains(CountingSticker.playCount),
            isScrobbled: scrobbler?.takes(tally.hearing.song) == true)
        tally.isRecorded = true
        scrobbler?.submitWaiting()
        didRecordPlay()
    }

    private func settle(_ tally: Tally, after delay: TimeSpan) {
        Loop.spawn { [self] in
            await Loop.sleep(for: delay)
            do { try await turns.pass { try await settle(tally) } } catch {
                Log.warnOnce("cannot save the history and the counts, and will keep trying: \(error)")
                settle(tally, after: Self.timeUntilRetry)
            }
        }
    }

    private func settle(_ tally: Tally) async throws {
        guard tallies.contains(where: { $0 === tally }) else { return }
        try await record(tally)
        if let heard = tally.hearing.song.id {
            await willChangeStickers()
            try await store.raise(
                tally.owed, on: song(heard).id ?? heard, time: tally.hearing.time, closing: tally.openPlay)
            if !tally.owed.isEmpty { didRaiseStickers() }
        }
        forget(tally)
    }

    private func forget(_ tally: Tally) { tallies.removeAll { $0 === tally } }

    /// The whole song, or the one that stands in for it.
    private func song(_ id: SongID) throws -> Song { try catalog.lookUp { try $0.song(.library(id)) } }
}
