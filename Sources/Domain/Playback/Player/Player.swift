import Model
import Platform
import Sound

/// How players reach the songs that their queues name.
public struct SongAccess: Sendable {
    /// Called for one song at a time.
    let lookUp: @Loop (SongReference) throws -> Song
    /// Called on a decoder's thread. May block.
    let locate: @Sendable (Song) throws -> AudioLocation
    /// Called on a decoder's thread too.
    let measuredGain: @Sendable (Song) -> ReplayGain?
    let bookmark: @Loop (SongID) throws -> TimeSpan?
    let albums: @Loop () async throws -> AlbumMap

    public init(
        lookUp: @escaping @Loop (SongReference) throws -> Song,
        locate: @escaping @Sendable (Song) throws -> AudioLocation,
        measuredGain: @escaping @Sendable (Song) -> ReplayGain?,
        bookmark: @escaping @Loop (SongID) throws -> TimeSpan?,
        albums: @escaping @Loop () async throws -> AlbumMap
    ) {
        self.lookUp = lookUp
        self.locate = locate
        self.measuredGain = measuredGain
        self.bookmark = bookmark
        self.albums = albums
    }
}

/// One partition's player: it joins a `PlayerState`, which has the rules, to an engine and a clock.
/// It changes only through `Partitions.change`.
@Loop public final class Player {
    /// How long a pause for lack of outputs ends by itself. A speaker must not start up in the night.
    private static let timeToAwaitOutputs: TimeSpan = .seconds(60)

    public let name: PartitionName
    public internal(set) var state: PlayerState

    let engine: Engine
    private let songs: SongAccess
    /// Makes a change that no client has asked for.
    private let act: @Loop ((inout PlayerState) -> Void) -> Void
    private var outageTimer: Loop.Timer?
    private var fadeTimer: Loop.Timer?
    private var fadeLevel: Double = 1
    private var timePlayedEarlier: TimeSpan = .zero
    private var playingSince: Instant?

    init(
        name: PartitionName, songs: SongAccess, bookmarks: Bookmarks, lengthLimit: Int, sound: SoundSettings,
        act: @escaping @Loop ((inout PlayerState) -> Void) -> Void
    ) {
        self.name = name
        self.songs = songs
        self.act = act
        engine = Engine(settings: sound) { event in Loop.spawn { act { $0.handle(event) } } }
        state = PlayerState(
            lengthLimit: lengthLimit, bookmarks: bookmarks,
            lookUpSong: { reference in try Loop.assumeIsolated { try songs.lookUp(reference) } })
    }

    /// How long it has been playing since the server started.
    public var timePlayed: TimeSpan { timePlayedEarlier + (playingSince.map { .now - $0 } ?? .zero) }

    /// How much has been heard since the song that plays has started.
    public var timeHeard: TimeSpan {
        observeEngine()
        return state.listen?.heard ?? .zero
    }

    public var status: PlayerStatus {
        func place(_ position: Int) -> PlayerStatus.Place {
            PlayerStatus.Place(position: position, id: state.queue.entries[position].id)
        }
        return PlayerStatus(
            partition: name, playback: state.playback, options: state.options, queueVersion: state.queue.version,
            queueLength: state.queue.count, lastPlaylist: state.lastPlaylist, current: state.queue.current.map(place),
            next: state.nextPosition.map(place), progress: progress, error: state.error, sleepTimer: state.sleepTimer)
    }

    /// The library knows a song's length and format before the decoder has opened it.
    var progress: PlayerStatus.Progress? {
        guard let song = state.playing?.song else { return nil }
        let decoded = engine.progress
        return PlayerStatus.Progress(
            elapsed: state.resumePoint ?? decoded?.elapsed ?? .zero,
            duration: song.duration ?? decoded?.duration,
            format: decoded?.format ?? song.format, bitrate: decoded?.bitrate ?? 0)
    }

    /// Tells the state where the engine is, edits it, and has the engine follow.
    func change<Result>(_ edit: (inout PlayerState) throws -> Result) rethrows -> Result {
        observeEngine()
        defer { followState() }
        return try edit(&state)
    }

    func settle() -> PlayerState.News? {
        guard let news = state.settle() else { return nil }
        followState()
        return news
    }

    private func observeEngine() {
        guard let track = state.playing else { return }
        let isOpenStream = track.song.isRemote && engine.progress?.format != nil
        let isEndless = isOpenStream && progress?.duration == nil
        state.observe(position: engine.position(inTrack: track.token), isEndless: isEndless)
    }

    private func followState() {
        for command in exchange(&state.commands, with: []) { run(command) }

        let isPlaying = state.playback == .play
        if isPlaying != (playingSince != nil) {
            timePlayedEarlier = timePlayed
            playingSince = isPlaying ? .now : nil
        }

        followSleepTimer()

        if !state.isAwaitingOutputs {
            outageTimer.take()?.cancel()
        } else if outageTimer == nil {
            outageTimer = Loop.after(Self.timeToAwaitOutputs) { [weak self] in self?.change { $0.stopAwaitingOutputs() }
            }
        }
    }

    /// Sets the level of the fade, and waits for its next step.
    private func followSleepTimer() {
        fadeTimer.take()?.cancel()
        let timeLeft = timeUntilSleep
        let level = timeLeft.map(SleepTimer.level) ?? 1
        if exchange(&fadeLevel, with: level) != level { engine.setFadeLevel(level) }
        guard let timeLeft else { return }
        fadeTimer = Loop.after(max(timeLeft - SleepTimer.fadeTime, SleepTimer.fadeStep)) { [weak self] in
            self?.act { if case .at(let time) = $0.sleepTimer, time <= .now { $0.fallAsleep() } }
        }
    }

    private var timeUntilSleep: TimeSpan? {
        if case .at(let time) = state.sleepTimer { return time - .now }
        guard state.sleepsAfterThisSong, state.playback == .play, let progress else { return nil }
        return progress.duration.map { $0 - progress.elapsed }
    }

    private func run(_ command: EngineCommand) {
        switch command {
        case .play(let loaded, let time, let isPaused):
            engine.play(track(for: loaded), from: time, paused: isPaused)
        case .setNext(let loaded): engine.setNext(loaded.map(track))
        case .setPaused(let isPaused): engine.setPaused(isPaused)
        case .stop: engine.stop()
        case .setOptions(let options): engine.setOptions(options)
        }
    }

    private func track(for loaded: LoadedTrack) -> Track {
        let song = loaded.song
        return Track(
            token: loaded.token, range: song.range, tags: song.tags, gain: song.givenGain,
            fileDuration: song.range == .whole ? song.duration : nil, isRemote: song.isRemote,
            measuredGain: { [songs] in songs.measuredGain(song) }, locate: { [songs] in try songs.locate(song) })
    }
}
