import Model
import Platform
import UserData

/// Hands the plays that wait in the user data to the configured server, and tells it what is playing.
/// A play is deleted only once the server has taken it, or has refused it alone.
@Loop public final class Scrobbler {
    private static let batchLength: Int = 100
    private static let retryTimes: ClosedRange<TimeSpan> = .seconds(1)...(.seconds(300))

    private let server: ListenBrainz
    private let store: ListeningStore

    private var isRunning: Bool = false
    private var mayHaveWaiting: Bool = false
    private var lastAnnounced: Song?
    private var unannounced: Submission?
    /// How many plays go one by one, to find which of a batch is at fault.
    private var suspectCount: Int = 0
    private var outage: (since: Instant, reason: String)?

    public init(settings: ScrobblerSettings, store: ListeningStore) {
        server = ListenBrainz(settings: settings)
        self.store = store
    }

    /// Whether the song has the tags that a listen needs.
    public func takes(_ song: Song) -> Bool { Submission(tags: song.tags, duration: nil, time: nil).isComplete }

    /// For when plays have been added to those that wait.
    public func submitWaiting() {
        mayHaveWaiting = true
        start()
    }

    /// This is tried once, and not during an outage.
    public func announce(playing song: Song) {
        guard exchange(&lastAnnounced, with: song) != song, takes(song), outage == nil else { return }
        unannounced = Submission(tags: song.tags, duration: song.duration, time: nil)
        start()
    }

    private func start() {
        guard !exchange(&isRunning, with: true) else { return }
        Loop.spawn { await self.run() }
    }

    private func run() async {
        while mayHaveWaiting || unannounced != nil {
            if let listen = unannounced.take() { await Loop.sleep(for: server.submit([listen]).wait) }
            guard exchange(&mayHaveWaiting, with: false) else { continue }
            do { try await submitNextBatch() } catch { await waitOutOutage(because: "\(error)", atLeast: .zero) }
        }
        isRunning = false
    }

    private func submitNextBatch() async throws {
        let batch = try await store.nextScrobbles(limit: suspectCount > 0 ? 1 : Self.batchLength)
        guard let first = batch.first else { return }
        mayHaveWaiting = true
        let listens = batch.map { Submission(tags: $0.tags, duration: $0.duration, time: $0.time) }
        let (outcome, wait) = await server.submit(listens)
        switch outcome {
        case .unavailable(let reason):
            return await waitOutOutage(because: reason, atLeast: wait)
        case .refused where batch.count > 1, .choked where batch.count > 1:
            suspectCount = batch.count
        case .choked:
            try await store.putBack(first)
            return await waitOutOutage(because: "it answers with HTTP 500", atLeast: wait)
        case .refused:
            Log.warning("the scrobbler refuses the listen of \(listens[0].description), which is dropped")
            try await finish(batch)
        case .taken:
            try await finish(batch)
        }
        await Loop.sleep(for: wait)
    }

    private func finish(_ batch: [Scrobble]) async throws {
        try await store.delete(batch)
        suspectCount = max(0, suspectCount - 1)
        if outage.take() != nil { Log.info("the scrobbler takes listens again") }
    }

    /// The longer an outage has lasted, the longer the wait.
    private func waitOutOutage(because reason: String, atLeast wait: TimeSpan) async {
        if outage?.reason != reason { Log.warning("listens are kept until the scrobbler takes them: \(reason)") }
        let since = outage?.since ?? .now
        outage = (since, reason)
        mayHaveWaiting = true
        let third: TimeSpan = .seconds((Instant.now - since).seconds / 3)
        await Loop.sleep(for: max(wait, third.clamped(to: Self.retryTimes)))
        unannounced = nil
    }
}
