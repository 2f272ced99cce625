import Model
import Platform
import Repositories
import Sound
import UserData

/// All players, and the one way to change them.
///
/// A change is synchronous, so no client can come between its steps. When it ends, each player that it touched cues
/// its next song, listeners are told, and saving begins.
@Loop public final class Partitions {
    /// What the rest of the server hears of players.
    public enum Event: Sendable {
        case changed(ChangeKinds, in: PartitionName)
        case playback(PlaybackEvent, in: PartitionName)
        /// A partition has been made or deleted.
        case listChanged
    }

    private static let songsToLookAhead: Int = 200

    public var onEvent: @Loop (Event) -> Void = { _ in }
    /// The default partition's comes first.
    public private(set) var players: [Player] = []

    let outputs: [OutputSlot]
    /// For each partition, the outputs that it has ever held, and their rooms. Their places here are their ids.
    var outputsEverHeld: [PartitionName: [ListedOutput]] = [:]

    let bookmarks: Bookmarks
    let listening: ListeningSettings

    private let songs: SongAccess
    /// Nil until a player needs it.
    private var albums: AlbumMap?
    private let lengthLimit: Int
    private let sound: SoundSettings
    private let saver: PlayerSaver
    /// How many calls of `batch` are under way, one inside the other.
    private var batchDepth: Int = 0
    /// Counts the batches that have changed anything.
    private var changeCount: Int = 0
    private var hasListChanged: Bool = false

    public init(
        outputs: [Output], songs: SongAccess, userData: UserDataStore, lengthLimit: Int, sound: SoundSettings,
        listening: ListeningSettings
    ) {
        self.outputs = outputs.map(OutputSlot.init)
        self.songs = songs
        self.lengthLimit = lengthLimit
        self.sound = sound
        self.listening = listening
        bookmarks = Bookmarks(resuming: listening.resuming) { song in Loop.assumeIsolated { try? songs.bookmark(song) }
        }
        saver = PlayerSaver(userData: userData)
        saver.partitions = self
        addPlayer(named: .default)
        for slot in self.outputs {
            slot.output.onOutsideVolumeChange { Loop.spawn { self.announce(.volume, in: slot.partition) } }
            slot.output.rooms?.onChange = { self.followRooms(of: slot) }
        }
    }

    public var defaultPlayer: Player { players[0] }

    /// The songs that the players are to play soon. Each player's soonest come before any player's later ones.
    public var upcomingSongs: [SongID] {
        let lists = players.map { $0.state.queue.songsAhead(limit: Self.songsToLookAhead) }
        return lists.flatMap { $0.enumerated() }.sorted { $0.offset < $1.offset }.map(\.element)
    }

    public func player(named name: PartitionName) -> Player? { players.first { $0.name == name } }

    // MARK: Changing

    @discardableResult
    public func change<Result>(_ player: Player, _ edit: (inout PlayerState) throws -> Result) rethrows -> Result {
        try batch { try player.change(edit) }
    }

    /// Makes one change of all that `body` does. Returns once that is safe from a crash, or has failed to be saved and
    /// will be tried again.
    public func commit<Result>(_ body: () throws -> Result) async rethrows -> Result {
        let countBefore = changeCount
        do {
            let result = try batch(body)
            if changeCount != countBefore { await saver.waitUntilSaved() }
            return result
        } catch {
            if changeCount != countBefore { await saver.waitUntilSaved() }
            throw error
        }
    }

    /// Returns once the changes that no client has waited for are saved too.
    public func waitUntilSaved() async { await saver.waitUntilSaved() }

    /// Returns once the user data has the players' bookmarks as they are now.
    public func saveBookmarks() async {
        guard !bookmarks.unsaved.isEmpty || players.contains(where: { $0.state.listen?.keepsBookmark == true }) else {
            return
        }
        saver.saveSoon()
        await saver.waitUntilSaved()
    }

    public func apply(_ scanned: LibraryChanges) {
        batch { for player in players { player.change { $0.apply(scanned) } } }
    }

    /// Must come before a player shuffles albums, or waits for the end of one.
    public func loadAlbums() async throws {
        if albums == nil { follow(try await songs.albums()) }
    }

    /// For when the library has changed.
    public func refreshAlbums() async throws {
        if albums != nil { follow(try await songs.albums()) }
    }

    private func follow(_ map: AlbumMap) {
        albums = map
        batch { for player in players { player.change { $0.follow(map) } } }
    }

    func announce(_ changes: ChangeKinds, in partition: PartitionName) {
        if let player = player(named: partition) { change(player) { $0.changes.formUnion(changes) } }
    }

    func batch<Result>(_ body: () throws -> Result) rethrows -> Result {
        batchDepth += 1
        defer {
            batchDepth -= 1
            if batchDepth == 0 { settle() }
        }
        return try body()
    }

    private func settle() {
        var hasChanged = exchange(&hasListChanged, with: false)
        if hasChanged { onEvent(.listChanged) }
        for player in players {
            guard let news = player.settle() else { continue }
            report(news, of: player)
            hasChanged = true
        }
        guard hasChanged else { return }
        changeCount += 1
        saver.saveSoon()
    }

    private func report(_ news: PlayerState.News, of player: Player) {
        onEvent(.changed(news.changes, in: player.name))
        for event in news.events { onEvent(.playback(event, in: player.name)) }
    }

    // MARK: The list of partitions

    public func create(_ name: PartitionName) throws {
        guard name.isValid else { throw Failure(.argument, "bad name") }
        guard player(named: name) == nil else { throw Failure(.exists, "name already exists") }
        guard players.count < Limits.partitions else { throw Failure(.notPossible, "too many partitions") }
        batch {
            addPlayer(named: name)
            hasListChanged = true
        }
    }

    public func delete(_ player: Player) throws {
        guard player !== defaultPlayer else { throw Failure(.notPossible, "cannot delete the default partition") }
        guard outputs(of: player).isEmpty else { throw Failure(.notPossible, "partition still has outputs") }
        batch {
            shutDown(player)
            players.removeAll { $0 === player }
            outputsEverHeld[player.name] = nil
            hasListChanged = true
        }
    }

    @discardableResult
    private func addPlayer(named name: PartitionName) -> Player {
        let player = Player(name: name, songs: songs, bookmarks: bookmarks, lengthLimit: lengthLimit, sound: sound) {
            [weak self] edit in
            guard let self, let player = self.player(named: name) else { return }
            change(player, edit)
        }
        var options = PlaybackOptions()
        options.replayGain = sound.replayGain ?? .off
        options.randomMode = listening.randomMode
        options.autoplay = listening.autoplay
        player.state.albums = albums ?? AlbumMap()
        player.change { $0.setOptions(options) }
        // Nobody has known it with other options.
        player.state.changes = []
        players.append(player)
        return player
    }

    /// Ends its song and its threads. Its state stays as it is, since the next start goes on from there.
    private func shutDown(_ player: Player) {
        player.change { $0.endListen(because: .stopped) }
        for event in player.settle()?.events ?? [] { onEvent(.playback(event, in: player.name)) }
        player.engine.shutDown()
    }

    // MARK: Starting and ending

    /// Brings back what was saved, and goes on playing if it was, unless `paused`.
    public func restore(paused: Bool) async throws {
        let saved = try await saver.load()
        if listening.randomMode == .album || saved.players.contains(where: { $0.state.options.randomMode == .album }) {
            do { try await loadAlbums() } catch {
                Log.warning("albums cannot be shuffled until the next scan: \(error)")
                albums = AlbumMap()
            }
        }
        await restoreEqualizers(saved.outputs)
        batch {
            let restored = saved.players.map {
                player(named: $0.state.partition) ?? addPlayer(named: $0.state.partition)
            }
            restoreOutputs(saved.outputs)
            for (player, (state, queue)) in zip(restored, saved.players) {
                player.change { $0.restore(followingSettings(state), queue: queue, paused: paused) }
                player.change { $0.hide(songs: saved.vanished) }
            }
        }
    }

    /// A configured `replaygain` takes the place of the saved mode. The others do so once, when they have changed.
    private func followingSettings(_ saved: SavedPlayer) -> SavedPlayer {
        var saved = saved
        if let mode = sound.replayGain { saved.options.replayGain = mode }
        if saved.configuredRandomMode != listening.randomMode { saved.options.randomMode = listening.randomMode }
        if saved.configuredAutoplay != listening.autoplay { saved.options.autoplay = listening.autoplay }
        return saved
    }

    public func shutDown() async {
        saver.saveSoon()
        await saver.waitUntilSaved()
        for player in players { shutDown(player) }
    }
}
