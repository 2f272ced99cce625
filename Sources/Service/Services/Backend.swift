import Artwork
import Catalog
import DataFiles
import Model
import Offline
import Platform
import Playback
import Playlists
import Scanning
import Sound
import Sources
import UserData

/// All that lies behind the front doors, wired together. A door holds it only to admit peers and to make a `Caller`.
@Loop public final class Backend {
    public let settings: ServerSettings
    public let peerFilter: PeerFilter
    public let authenticator: Authenticator
    /// Called when a client has asked the server to end.
    public var onShutDownRequest: @Loop () -> Void = {}
    /// Awaited before a client changes a sticker.
    public var willChangeStickers: @Loop () async -> Void = {}

    let startTime: Instant = .now
    let events: EventBus = EventBus()
    let catalog: Catalog
    let sources: SourceMap
    let sourceProbe: SourceProbe
    let sourceManager: SourceManager
    let scans: ScanScheduler
    let offlineCopier: OfflineCopier
    let storedPlaylists: StoredPlaylists
    let playlistResolver: PlaylistResolver
    let covers: Covers
    let thumbnails: Thumbnails
    let stickers: StickerStore
    let playlistUpkeep: PlaylistUpkeep
    let partitions: Partitions
    let replacedQueues: ReplacedQueues

    public init(settings: ServerSettings, folder: DataFolder, userData: UserDataStore, outputs: [Output]) async throws {
        self.settings = settings
        peerFilter = PeerFilter(rules: settings.access)
        authenticator = Authenticator(rules: settings.access)

        let readers = DatabaseReaders(folder: folder)
        catalog = Catalog(readers: readers)
        sources = SourceMap(settings: settings.library, dataFolder: folder.path)
        sourceProbe = SourceProbe(sources: sources)
        scans = try ScanScheduler(folder: folder, userData: userData, readers: readers, sources: sources)
        offlineCopier = OfflineCopier(readers: readers, sources: sources)
        sourceManager = try await SourceManager(
            configured: settings.sources, store: SourceSettingsStore(userData: userData), sources: sources,
            scans: scans,
            events: events)

        storedPlaylists = StoredPlaylists(folder: settings.playlistFolder, lengthLimit: settings.limits.queueLength)
        playlistResolver = PlaylistResolver(catalog: catalog, sources: sources, stored: storedPlaylists)
        covers = Covers(catalog: catalog, sources: sources)
        thumbnails = Thumbnails(dataFolder: folder.path, catalog: catalog, covers: covers)
        stickers = StickerStore(userData: userData)
        playlistUpkeep = PlaylistUpkeep(
            isWaiting: settings.sharesPlaylistsWithMPD,
            pinner: PlaylistPinner(sources: sources, stored: storedPlaylists),
            rewriter: PlaylistRewriter(catalog: catalog, sources: sources, stored: storedPlaylists),
            displacements: DisplacementStore(userData: userData), events: events)

        let songs = SongAccess(
            lookUp: { [catalog] reference in try catalog.lookUp { try $0.song(reference) } },
            locate: sources.audioLocation)
        partitions = Partitions(
            outputs: outputs, songs: songs, userData: userData, lengthLimit: settings.limits.queueLength,
            sound: settings.sound)
        replacedQueues = ReplacedQueues(entryLimit: settings.limits.queueLength)

        scans.onEvent = handle
        scans.finishJob = playlistUpkeep.followMoves
        partitions.onEvent = handle
    }

    // MARK: Starting and ending, in the order of their use

    /// Throws if a configured folder cannot be read that has never been scanned.
    /// One that was scanned before may be on a disk that is not there yet.
    public func checkSources() throws {
        for source in sources.all where !source.isMounted {
            guard try catalog.lookUp({ try $0.lastScan(of: source) }) == nil else { continue }
            do { _ = try Files.hasVisibleEntries(source.path) } catch {
                throw Failure(.system, "cannot read the music folder \(source.path): \(error.reason)")
            }
        }
    }

    public func restorePlayers(paused: Bool) async throws { try await partitions.restore(paused: paused) }

    public func addPartitionIfMissing(_ name: PartitionName) throws {
        if partitions.player(named: name) == nil { try partitions.create(name) }
    }

    public var enabledOutputs: [Output] { partitions.enabledOutputs }

    /// Begins the work that no client has asked for: scans that are due, offline copies, and tidying up.
    public func startBackgroundWork(scanningAll: Bool) throws {
        Loop.spawn { [storedPlaylists] in await storedPlaylists.removeDrafts() }
        let isScanning = try scans.start(
            interrupted: scanningAll ? sources.all.map(\.name) : sourceManager.awaitingScan)
        if !isScanning { refreshOfflineCopies() }
    }

    public func shutDown() async { await partitions.shutDown() }

    // MARK: What follows from the domain's events

    private func handle(_ event: ScanScheduler.Event) {
        switch event {
        case .jobsBegan:
            events.announce(.scans)
        case .indexChanged:
            events.announce(.library)
        case .jobEnded(let changes, let hasChangedIndex):
            // The queues follow first, so that clients who hear of the job's end find them up to date.
            partitions.apply(changes)
            events.announce(hasChangedIndex ? [.scans, .library] : .scans)
            if changes.haveHeirsChanged { events.announce(.stickers) }
        case .caughtUp(let scanned):
            sourceManager.noteCaughtUp(with: scanned)
            refreshOfflineCopies()
        case .presenceChanged:
            events.announce(.sources)
        }
    }

    private func handle(_ event: Partitions.Event) {
        switch event {
        case .changed(let changes, let partition):
            events.announce(changes, in: partition)
        case .playback(let event, let partition):
            Log.debug("player \(partition): \(event)")
            if case .ended(let heard, let reason) = event.kind, heard > .zero || reason == .finished {
                Log.info("player: played \"\(event.song.uri)\"")
            }
            events.announce(event, in: partition)
        case .listChanged:
            events.announce(.partitions)
        }
    }

    private func refreshOfflineCopies() {
        offlineCopier.refresh { [events] in Loop.spawn { events.announce(.sources) } }
    }
}
