import Model
import Platform
import Sound

/// One partition's queue, options and transport, as a plain value: it has no engine, disk or clock.
///
/// Requests and the engine's news come in as calls. What must happen next collects in `commands`, `events` and
/// `changes`, for a `Player` to carry out.
public struct PlayerState {
    /// What clients and listeners have not been told yet.
    struct News {
        let changes: ChangeKinds
        let events: [PlaybackEvent]
    }

    public internal(set) var queue: Queue
    public private(set) var options: PlaybackOptions = PlaybackOptions()
    public private(set) var playback: PlaybackState = .stop
    /// Why a song or the outputs failed, until the next request to play.
    public internal(set) var error: String?
    /// The playlist that was last loaded into the queue; empty if there is none.
    public internal(set) var lastPlaylist: URI = .root
    public internal(set) var sleepTimer: SleepTimer?

    let lengthLimit: Int
    let lookUpSong: (SongReference) throws -> Song
    let bookmarks: Bookmarks
    /// Empty until something needs it.
    var albums: AlbumMap = AlbumMap()

    /// Nil while stopped.
    private(set) var playing: LoadedTrack?
    /// What the engine has been told comes after `playing`.
    var cued: LoadedTrack?
    var listen: Listen?
    /// Whether what plays is a stream without an end.
    private(set) var isEndless: Bool = false
    /// Whether it is paused only because no output works, and goes on when one does.
    var isAwaitingOutputs: Bool = false
    /// How many songs in a row have failed or been empty. A queue of nothing else must not repeat for ever.
    var fruitlessSongs: Int = 0
    /// The first of those.
    var firstFruitlessEntry: EntryID?
    /// Where a paused song that could not be opened is to go on. The engine has let go of it.
    var resumePoint: TimeSpan?
    /// The entry that stays in sight although its song has vanished, because it is the one playing.
    var sparedEntry: EntryID?
    /// Whether it has stopped only for lack of songs, and goes on when autoplay brings some.
    var hasRunOut: Bool = false

    var commands: [EngineCommand] = []
    var changes: ChangeKinds = []
    private var events: [PlaybackEvent] = []
    private var announcedQueueVersion: UInt32
    private var lastToken: TrackToken = 0

    init(
        queue: Queue = Queue(), lengthLimit: Int, bookmarks: Bookmarks = Bookmarks(),
        lookUpSong: @escaping (SongReference) throws -> Song
    ) {
        self.bookmarks = bookmarks
        self.queue = queue
        self.lengthLimit = lengthLimit
        self.lookUpSong = lookUpSong
        announcedQueueVersion = queue.version
    }

    /// The position that clients are told is next.
    public var nextPosition: Int? { queue.order.announcedNext(with: options) }

    /// Nil while paused or stopped.
    public var soundingSong: Song? { playback == .play ? playing?.song : nil }

    /// Whether single mode or the sleep timer has playback pause when this song is over.
    var pausesAfterThisSong: Bool { (options.single != .off && !options.repeats) || sleepsAfterThisSong }

    // MARK: Transport

    /// Without a position, goes on from where it paused or stopped.
    public mutating func play(_ position: Int?) throws {
        clearError()
        if let position {
            guard queue.entries.indices.contains(position) else { throw Failure.badPosition }
            try start(position, by: .jump)
        } else if playback != .stop {
            setPaused(false)
        } else {
            if queue.current == nil { queue.arrange() }
            guard let position = queue.current ?? queue.order.first else { return runOut() }
            try start(position, by: .jump)
        }
    }

    public mutating func setPaused(_ isPaused: Bool) {
        let wanted: PlaybackState = isPaused ? .pause : .play
        guard playback != .stop, playback != wanted || isAwaitingOutputs else { return }
        if resumePoint != nil { return reopenPausedSong(isPaused: isPaused) }
        if !isPaused { clearError() }
        commands.append(.setPaused(isPaused))
        enter(wanted)
    }

    public mutating func stop() { stop(because: .stopped) }

    public mutating func next() throws {
        guard playback != .stop else { throw Failure.notPlaying }
        clearError()
        queue.arrange()
        let skipped = queue.current
        try moveOn(to: queue.order.afterSkipping(with: options), isPaused: false, because: .skipped)
        consume(skipped)
    }

    public mutating func previous() throws {
        queue.arrange()
        guard playback != .stop, let position = queue.order.afterGoingBack(with: options) else {
            throw Failure.notPlaying
        }
        clearError()
        try start(position, by: .back)
    }

    /// Goes to a time in any entry. A player that is paused stays so.
    public mutating func seek(_ position: Int, to time: TimeSpan) throws {
        guard queue.entries.indices.contains(position) else { throw Failure.badPosition }
        guard position != queue.current || !isEndless else { throw Failure(.notPossible, "Not seekable") }
        clearError()
        try start(position, by: .jump, at: time, isPaused: playback == .pause)
        listen?.bookmarked = nil
    }

    public mutating func seekCurrent(to time: TimeSpan) throws {
        guard playback != .stop, let current = queue.current else { throw Failure.notPlaying }
        try seek(current, to: max(.zero, time))
    }

    public mutating func seekCurrent(by offset: TimeSpan) throws {
        try seekCurrent(to: (listen?.position ?? .zero) + offset)
    }

    public mutating func clearError() {
        error = nil
        fruitlessSongs = 0
    }

    public mutating func setOptions(_ new: PlaybackOptions) {
        guard new != options else { return }
        let old = exchange(&options, with: new)
        if new.isRandom != old.isRandom || new.shufflesAlbums != old.shufflesAlbums { beginPass() }
        if new.autoplay != old.autoplay { fruitlessSongs = 0 }
        if new.autoplay.mode == .off { hasRunOut = false }
        commands.append(.setOptions(new))
        changes.insert(.options)
    }

    // MARK: The player's side

    /// Takes note of how far the engine has come in the track that is playing. It must precede each request or event.
    mutating func observe(position: TimeSpan?, isEndless: Bool) {
        if let position, resumePoint == nil { listen?.position = position }
        self.isEndless = isEndless
    }

    /// Ends a run of changes: cues what plays next, and hands over the news. Nil if there is none.
    mutating func settle() -> News? {
        hideSparedEntryIfLeft()
        if announcedQueueVersion != queue.version { changes.insert(.queue) }
        guard !changes.isEmpty || !events.isEmpty else { return nil }
        announcedQueueVersion = queue.version
        cueSuccessor()
        return News(changes: exchange(&changes, with: []), events: exchange(&events, with: []))
    }

    mutating func cueSuccessor() {
        queue.arrange()
        guard playback != .stop, resumePoint == nil else { return }
        let position = pausesAfterThisSong ? nil : queue.order.afterFinishing(with: options)
        let entry = position.map { queue.entries[$0] }
        let isCuedAlready = entry?.id == cued?.entry.id && entry?.details === cued?.entry.details
        guard !isCuedAlready else { return }
        // A song that cannot be looked up now is tried again when its turn comes.
        cued = try? position.map { try loadTrack(at: $0) }
        // The engine can join on only a song's very start.
        if cued.flatMap(bookmark) != nil { cued = nil }
        commands.append(.setNext(cued))
    }

    // MARK: Steps that requests and events share

    mutating func beginPass() { queue.setRandom(options.isRandom, albums: options.shufflesAlbums ? albums : nil) }

    /// Plays the entry at a position. Without a time it starts afresh or at its bookmark, which uses up its priority.
    /// `reason` is why the song before it ends, where the caller knows better than "skipped" or "restarted".
    mutating func start(
        _ position: Int, by step: PlayOrder.Step, at time: TimeSpan? = nil, isPaused: Bool = false,
        because reason: PlaybackEvent.EndReason? = nil
    ) throws {
        let track = try loadTrack(at: position)
        let isSameEntry = listen?.entry == track.entry.id
        let isSeek = isSameEntry && time != nil
        if !isSeek { endListen(because: reason ?? (isSameEntry ? .restarted : .skipped)) }

        let from = Self.clamp(time ?? bookmark(in: track) ?? .zero, toSongLasting: track.song.duration)
        commands.append(.play(track, from: from, isPaused: isPaused))
        if time == nil { queue.setPriority(0, ofPlayed: position) }
        if isSeek {
            listen?.seek(to: from)
            emit(.seeked(to: from))
        } else {
            beginListen(to: track, from: from)
        }
        makeCurrent(track, at: position, by: step)
        enter(isPaused ? .pause : .play)
    }

    /// Starts the next entry, or stops and leaves none current.
    mutating func moveOn(to position: Int?, isPaused: Bool, because reason: PlaybackEvent.EndReason) throws {
        if let position { return try start(position, by: .onward, isPaused: isPaused, because: reason) }
        stop(because: reason)
        queue.select(nil, by: .onward)
        if !isPaused { runOut() }
    }

    mutating func stop(because reason: PlaybackEvent.EndReason) {
        hasRunOut = false
        guard playback != .stop else { return }
        commands.append(.stop)
        endListen(because: reason)
        playing = nil
        cued = nil
        resumePoint = nil
        isEndless = false
        enter(.stop)
    }

    /// In consume mode, takes out the entry that playback has just left.
    mutating func consume(_ position: Int?) {
        guard options.consume != .off, let position, position != queue.current else { return }
        queue.remove(position..<position + 1)
        useUp(\.consume)
    }

    /// Turns an option off if it was on for one song only.
    mutating func useUp(_ option: WritableKeyPath<PlaybackOptions, OneShotMode>) {
        guard options[keyPath: option] == .oneshot else { return }
        var new = options
        new[keyPath: option] = .off
        setOptions(new)
    }

    mutating func makeCurrent(_ track: LoadedTrack, at position: Int, by step: PlayOrder.Step) {
        playing = track
        cued = nil
        resumePoint = nil
        isEndless = false
        queue.select(position, by: step)
        changes.insert(.player)
    }

    mutating func enter(_ newState: PlaybackState) {
        playback = newState
        isAwaitingOutputs = false
        hasRunOut = false
        changes.insert(.player)
    }

    mutating func beginListen(to track: LoadedTrack, from position: TimeSpan) {
        listen = Listen(of: track, from: position, keepsBookmark: keepsBookmark(track))
        emit(.started(at: position))
    }

    mutating func endListen(because reason: PlaybackEvent.EndReason) {
        guard let heard = listen?.heard else { return }
        if reason == .finished { removeBookmark() } else { noteBookmark() }
        emit(.ended(heard: heard, reason: reason))
        listen = nil
    }

    private mutating func emit(_ kind: PlaybackEvent.Kind) {
        if let listen { events.append(listen.event(kind)) }
    }

    private mutating func loadTrack(at position: Int) throws -> LoadedTrack {
        let entry = queue.entries[position]
        let song = try lookUpSong(entry.reference).limited(to: entry.range)
        lastToken = lastToken.next
        return LoadedTrack(token: lastToken, entry: entry, song: song)
    }

    /// A duration is in whole milliseconds, and a song's last samples may lie just beyond it.
    private static func clamp(_ time: TimeSpan, toSongLasting duration: TimeSpan?) -> TimeSpan {
        guard let duration, time >= duration + .milliseconds(1) else { return time }
        return duration
    }
}
