import Artwork
import Catalog
import DataFiles
import Measuring
import Model
import Offline
import Platform
import Playback
import Playlists
import Scanning
import Scrobbling
import Sound
import Sources
import Streaming
import UserData

/// All that lies behind the front doors, wired together. A door holds it only to admit peers and to make a `Caller`.
@Loop public final class Backend {
    public let settings: ServerSettings
    public let peerFilter: PeerFilter
    public let authenticator: Authenticator
    public let keyRing: KeyRing
    /// Called when a client has asked the server to end.
    public var onShutDownRequest: @Loop () -> Void = {}
    /// Awaited before a sticker is changed.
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
    let smartPlaylists: SmartPlaylists
    let playlistIDs: PlaylistIDStore
    /// Lines up the edits that first read a playlist to find their places in it.
    let playlistRevisions: Gate = Gate(limits: [1])
    let playlistResolver: PlaylistResolver
    let covers: Covers
    let thumbnails: Thumbnails
    let songStreams: SongStreams
    let stickers: StickerStore
    let listening: ListeningStore
    let corrections: CorrectionStore
    /// Nil without `replaygain_analysis`.
    let loudness: LoudnessAnalyser?
    let playlistUpkeep: PlaylistUpkeep
    let partitions: Partitions
    let replacedQueues: ReplacedQueues
    let autoplayer: Autoplayer
    let playCounter: PlayCounter
    let nowPlaying: NowPlayingList = NowPlayingList()
    let scrobbler: Scrobbler?

    public init(settings: ServerSettings, folder: DataFolder, userData: UserDataStore, outputs: [Output]) async throws {
        self.settings = settings
        peerFilter = PeerFilter(rules: settings.access)
        authenticator = Authenticator(rules: settings.access)
        keyRing = try await KeyRing(store: AppKeyStore(userData: userData))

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
        smartPlaylists = try await SmartPlaylists(
            store: SmartPlaylistStore(userData: userData), stored: storedPlaylists, catalog: catalog, events: events)
        playlistIDs = PlaylistIDStore(userData: userData)
        playlistResolver = PlaylistResolver(catalog: catalog, sources: sources, stored: storedPlaylists)
        covers = Covers(catalog: catalog, sources: sources)
        thumbnails = Thumbnails(dataFolder: folder.path, catalog: catalog, covers: covers)
        songStreams = SongStreams(sources: sources)
        stickers = StickerStore(userData: userData)
        listening = ListeningStore(userData: userData)
        corrections = CorrectionStore(userData: userData)
        playlistUpkeep = PlaylistUpkeep(
            isWaiting: settings.sharesPlaylistsWithMPD,
            pinner: PlaylistPinner(sources: sources, stored: storedPlaylists),
            rewriter: PlaylistRewriter(catalog: catalog, sources: sources, stored: storedPlaylists),
            displacements: DisplacementStore(userData: userData), events: events)

        loudness =
            settings.sound.measuresLoudness
            ? LoudnessAnalyser(readers: readers, sources: sources, userData: userData) : nil

        let songs = SongAccess(
            lookUp: { [catalog] reference in try catalog.lookUp { try $0.song(reference) } },
            locate: sources.audioLocation,
            measuredGain: { [loudness] song in try? loudness?.measurement(of: song)?.gain },
            bookmark: { [catalog] song in try catalog.lookUp { try $0.bookmark(in: song) } },
            albums: { [catalog] in try await catalog.read { try $0.albumMap() } })
        partitions = Partitions(
            outputs: outputs, songs: songs, userData: userData, lengthLimit: settings.limits.queueLength,
            sound: settings.sound, listening: settings.listening)
        replacedQueues = ReplacedQueues(entryLimit: settings.limits.queueLength)
        autoplayer = Autoplayer(catalog: catalog, partitions: partitions)
        scrobbler = settings.listening.scrobbler.map { [listening] in Scrobbler(settings: $0, store: listening) }
        playCounter = PlayCounter(
            raisesStickers: settings.listening.countsPlays, userData: userData, catalog: catalog,
            partitions: partitions, scrobbler: scrobbler)

        scans.onEvent = handle
        scans.finishJob = finishScanJob
        partitions.onEvent = handle
        events.onChange = follow
        loudness?.upcomingSongs = { [partitions] in partitions.upcomingSongs }
        loudness?.isScanning = { [scans] in scans.currentJobID != nil }
        playCounter.willChangeStickers = { [self] in await willChangeStickers() }
        playCounter.didRecordPlay = followRecords
        playCounter.didRaiseStickers = { [events] in events.announce(.stickers) }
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

    public func restorePlayers(paused: Bool) async throws {
        try await playCounter.takeUpOpenPlays { try await partitions.restore(paused: paused) }
    }

    public func addPartitionIfMissing(_ name: PartitionName) throws {
        if partitions.player(named: name) == nil { try partitions.create(name) }
    }

    public var enabledOutputs: [Output] { partitions.enabledOutputs }

    /// Begins the work that no client has asked for: due scans, offline copies, loudness, scrobbles and tidying up.
    public func startBackgroundWork(scanningAll: Bool) throws {
        Loop.spawn { [storedPlaylists] in await storedPlaylists.removeDrafts() }
        let isScanning = try scans.start(
            interrupted: scanningAll ? sources.all.map(\.name) : sourceManager.awaitingScan)
        if !isScanning { refreshOfflineCopies() }
        loudness?.followLibrary()
        smartPlaylists.reviewSoon()
        scrobbler?.submitWaiting()
    }

    public func shutDown() async { await playCounter.shutDown { await partitions.shutDown() } }

    // MARK: What follows from the domain's events

    private func follow(_ changes: ChangeKinds) {
        if changes.contains(.library) { loudness?.followLibrary() }
        if !changes.isDisjoint(with: [.library, .stickers]) { followRecords() }
        if !changes.isDisjoint(with: [.queue, .player, .options]) {
            autoplayer.refillQueues()
            loudness?.followQueues()
        }
    }

    /// For when the filters that are kept may match other songs.
    private func followRecords() {
        smartPlaylists.reviewSoon()
        autoplayer.refillQueues()
    }

    private func finishScanJob() async {
        await playlistUpkeep.followMoves()
        do { try await partitions.refreshAlbums() } catch {
            Log.warning("album shuffle cannot follow the library: \(error)")
        }
    }

    private func handle(_ event: ScanScheduler.Event) {
        switch event {
        case .jobsBegan:
            events.announce(.scans)
        case .indexChanged:
            events.announce(.library)
        case .jobEnded(let changes, let hasChangedIndex):
            // The queues follow first, so that clients who hear of the job's end find them up to date.
            partitions.apply(changes)
            smartPlaylists.noteAltered(changes.altered)
            autoplayer.forgetFailures()
            events.announce(hasChangedIndex ? [.scans, .library] : .scans)
            if changes.haveHeirsChanged { events.announce(.stickers) }
        case .caughtUp(let scanned):
            sourceManager.noteCaughtUp(with: scanned)
            loudness?.followScans()
            refreshOfflineCopies()
        case .presenceChanged:
            loudness?.followLibrary()
            events.announce(.sources)
        }
    }

    private func handle(_ event: Partitions.Event) {
        switch event {
        case .changed(let changes, let partition):
            events.announce(changes, in: partition)
            if changes.contains(.player) { notePlayerChange(in: partition) }
        case .playback(let event, let partition):
            Log.debug("player \(partition): \(event)")
            if case .ended(let heard, let reason) = event.kind, heard > .zero || reason == .finished {
                Log.info("player: played \"\(event.song.uri)\"")
            }
            playCounter.handle(event, in: partition)
            autoplayer.handle(event, in: partition)
            events.announce(event, in: partition)
        case .listChanged:
            autoplayer.forgetDeletedPartitions()
            events.announce(.partitions)
        }
    }

    private func notePlayerChange(in partition: PartitionName) {
        playCounter.watch(partition)
        if let song = partitions.player(named: partition)?.state.soundingSong { scrobbler?.announce(playing: song) }
    }

    private func refreshOfflineCopies() {
        offlineCopier.refresh { [events] in Loop.spawn { events.announce(.sources) } }
    }
}
