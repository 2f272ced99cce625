import Library
import Model
import Platform
import Repositories
import Sound

/// One partition's queue, options and playback. Every change is synchronous, so no client can come between its steps.
@Loop public final class Player {
    /// What has been handed to the engine.
    struct Cue {
        let token: Int
        let entry: QueueEntry
        let song: Song
    }

    /// A device that comes back later than this stays silent, so that no speaker starts up in the night.
    private static let secondsToAwaitOutputs: Double = 60

    public let name: Bytes
    public internal(set) var queue: Queue = Queue()
    public private(set) var options: PlaybackOptions = PlaybackOptions()
    public private(set) var state: PlaybackState = .stop
    public private(set) var error: String?
    public internal(set) var lastPlaylist: Bytes = ""

    let lengthLimit: Int
    let engine: Engine
    /// What clients have not been told yet.
    var changes: Subsystems = []
    var announcedVersion: UInt32 = 1
    var outputIndices: [Int] = []
    private let library: Library
    private let sources: Sources
    private var playing: Cue?
    private var cued: Cue?
    private var lastToken: Int = 0
    private var fruitlessSongs: Int = 0
    private var outage: Loop.Timer?
    private var playClock: (total: Double, since: Double?) = (0, nil)

    init(
        name: Bytes, library: Library, sources: Sources, lengthLimit: Int, sound: SoundSettings,
        report: @escaping @Loop (Engine.Event) -> Void
    ) {
        (self.name, self.library, self.sources, self.lengthLimit) = (name, library, sources, lengthLimit)
        engine = Engine(settings: sound) { event in Loop.spawn { report(event) } }
        options.replayGain = sound.replayGain ?? .off
        engine.setOptions(options)
    }

    public var progress: Engine.Progress? { state == .stop ? nil : engine.progress }
    public var secondsPlayed: Double { playClock.total + (playClock.since.map { Time.monotonic - $0 } ?? 0) }

    /// In seconds, of the song that is playing.
    public var duration: Double? { playing?.song.duration.map { Double($0) / 1000 } ?? progress?.duration }

    /// Known from the library before the decoder has opened the song.
    public var format: AudioFormat? { progress?.format ?? playing?.song.format }

    private var isLive: Bool { playing?.song.isRemote == true && progress?.format != nil && duration == nil }

    /// The position that `status` names as next.
    public var nextPosition: Int? {
        guard let current = queue.current else { return nil }
        return options.single != .off && options.repeats
            ? current : queue.following ?? (options.repeats ? queue.first : nil)
    }

    public func song(at position: Int) throws -> Song {
        try fullSong(at: position).limited(to: queue.entries[position].range)
    }

    func fullSong(at position: Int) throws -> Song {
        try library.readBlocking { try $0.song(queue.entries[position].reference) }
    }

    // MARK: Transport

    /// Without a position, goes on from where it paused or stopped.
    public func play(_ position: Int?) throws {
        clearError()
        if let position {
            guard queue.entries.indices.contains(position) else { throw Failure.badPosition }
            try start(position, by: .jump)
        } else if state != .stop {
            setPaused(false)
        } else if let position = queue.current ?? queue.first {
            try start(position, by: .jump)
        }
    }

    public func setPaused(_ isPaused: Bool) {
        guard state != .stop, outage != nil || isPaused != (state == .pause) else { return }
        if !isPaused { clearError() }
        engine.setPaused(isPaused)
        enter(isPaused ? .pause : .play)
    }

    public func stop() {
        guard state != .stop else { return }
        engine.stop()
        (playing, cued) = (nil, nil)
        enter(.stop)
    }

    public func next() throws {
        guard state != .stop else { throw Failure.notPlaying }
        clearError()
        try moveOn(to: successor(honouringSingle: false), isPaused: false)
    }

    public func previous() throws {
        guard state != .stop, let current = queue.current else { throw Failure.notPlaying }
        clearError()
        try start(queue.preceding ?? (options.repeats ? queue.last : nil) ?? current, by: .back)
    }

    public func seek(_ position: Int, to seconds: Double) throws {
        guard queue.entries.indices.contains(position) else { throw Failure.badPosition }
        guard position != queue.current || !isLive else { throw Failure(.unknown, "Not seekable") }
        clearError()
        try start(position, by: .jump, at: seconds, isPaused: state == .pause)
    }

    public func seekCurrent(to seconds: Double, isRelative: Bool) throws {
        guard state != .stop, let current = queue.current else { throw Failure.notPlaying }
        try seek(current, to: max(0, seconds + (isRelative ? progress?.elapsed ?? 0 : 0)))
    }

    public func clearError() { (error, fruitlessSongs) = (nil, 0) }

    public func changeOptions(_ edit: (inout PlaybackOptions) -> Void) {
        let before = options
        edit(&options)
        if options.isRandom != before.isRandom { queue.setRandom(options.isRandom) }
        guard options != before else { return }
        engine.setOptions(options)
        changes.insert(.options)
    }

    // MARK: Following the queue

    /// Without `seconds` the song starts afresh, which uses up its priority.
    func start(_ position: Int, by step: Queue.Step, at seconds: Double? = nil, isPaused: Bool = false) throws {
        let cue = try makeCue(position)
        let length = cue.song.duration.map { Double($0) / 1000 } ?? .infinity
        // The length is in whole milliseconds, and a song's last samples may lie beyond it.
        let time = seconds.map { $0 < length + 0.001 ? $0 : length } ?? 0
        engine.play(track(for: cue), from: time, paused: isPaused)
        if seconds == nil { queue.clearPriority(at: position) }
        cued = nil
        begin(cue, at: position, by: step)
        enter(isPaused ? .pause : .play)
    }

    /// The position to play when the current one is over.
    func successor(honouringSingle: Bool) -> Int? {
        guard let current = queue.current else { return nil }
        if honouringSingle && options.single != .off && options.repeats && options.consume == .off { return current }
        if let following = queue.following { return following }
        return options.repeats && (options.consume == .off || queue.count > 1) ? queue.first : nil
    }

    /// Tells the engine what follows, so that it can open it ahead and join the two without a gap.
    func cueSuccessor() {
        guard state != .stop else { return }
        let position = pausesAfterThisSong ? nil : successor(honouringSingle: true)
        let entry = position.map { queue.entries[$0] }
        guard entry?.id != cued?.entry.id || entry?.details !== cued?.entry.details else { return }
        cued = position.flatMap { try? makeCue($0) }
        engine.setNext(cued.map(track))
    }

    /// For when the songs themselves have changed.
    func forgetSuccessor() {
        cued = nil
        engine.setNext(nil)
    }

    private var pausesAfterThisSong: Bool { options.single != .off && !options.repeats }

    private func moveOn(to position: Int?, isPaused: Bool, consuming: Bool = true) throws {
        let finished = queue.current
        if let position {
            try start(position, by: .onward, isPaused: isPaused)
        } else {
            stop()
            queue.select(nil, by: .onward)
        }
        if consuming { consume(finished) }
    }

    private func consume(_ position: Int?) {
        guard options.consume != .off, let position, position != queue.current else { return }
        queue.remove(position..<position + 1)
        if options.consume == .oneshot { changeOptions { $0.consume = .off } }
    }

    private func begin(_ cue: Cue, at position: Int, by step: Queue.Step) {
        playing = cue
        queue.select(position, by: step)
        changes.insert(.player)
    }

    private func enter(_ newState: PlaybackState) {
        outage?.cancel()
        outage = nil
        playClock = (secondsPlayed, newState == .play ? Time.monotonic : nil)
        state = newState
        changes.insert(.player)
    }

    private func makeCue(_ position: Int) throws -> Cue {
        lastToken += 1
        return Cue(token: lastToken, entry: queue.entries[position], song: try song(at: position))
    }

    private func track(for cue: Cue) -> Track {
        Track(token: cue.token, range: cue.song.range, tags: cue.song.tags, isRemote: cue.song.isRemote) {
            [sources, song = cue.song] in
            try sources.location(of: song)
        }
    }

    // MARK: News from the engine

    func handle(_ event: Engine.Event) {
        do {
            switch event {
            case .opened(let token) where token == playing?.token:
                // Clients that drew the song without a length must look again.
                if playing?.song.duration == nil { changes.insert(.player) }
            case .retagged(let token, let tags) where token == playing?.token: didRetag(tags)
            case .advanced(let old, let new) where old == playing?.token: try didAdvance(to: new)
            case .ended(let token) where token == playing?.token: try didEnd()
            case .failed(let token, let message) where token == playing?.token: try didFail(message)
            case .outputsLost(let message) where state == .play: didLoseOutputs(message)
            case .outputsRestored where outage != nil:
                error = nil
                enter(.play)
            default: break
            }
        } catch {
            self.error = "\(error)"
            stop()
        }
    }

    /// A song of the library keeps the tags that the library has for it.
    private func didRetag(_ tags: Tags) {
        guard let position = queue.current, playing?.song.isRemote == true else { return }
        try? editTags(at: position) { $0 = tags }
        changes.insert(.player)
    }

    private func didAdvance(to token: Int) throws {
        // The queue may have changed while this news was on its way.
        guard let cue = cued, cue.token == token, let position = successor(honouringSingle: true),
            queue.entries[position].id == cue.entry.id
        else { return try didEnd() }
        let finished = queue.current
        noteFinishedSong()
        cued = nil
        begin(cue, at: position, by: position == finished ? .jump : .onward)
        queue.clearPriority(at: position)
        consume(finished)
        if fruitlessSongs > queue.count { stop() }
    }

    private func didEnd() throws {
        let (position, isPaused) = (successor(honouringSingle: true), pausesAfterThisSong)
        noteFinishedSong()
        try moveOn(to: position, isPaused: isPaused)
        if fruitlessSongs > queue.count { stop() }
    }

    private func noteFinishedSong() {
        fruitlessSongs = playing?.song.duration == 0 ? fruitlessSongs + 1 : 0
        if options.single == .oneshot { changeOptions { $0.single = .off } }
    }

    /// A song that fails is not consumed: its disk may only be unplugged.
    private func didFail(_ message: String) throws {
        let report = "Failed to decode \(playing?.song.uri ?? ""): \(message)"
        Log.warning(report)
        error = report
        fruitlessSongs += 1
        guard fruitlessSongs < queue.count || !options.repeats else { return stop() }
        try moveOn(to: successor(honouringSingle: false), isPaused: state == .pause, consuming: false)
    }

    private func didLoseOutputs(_ message: String) {
        Log.warning("playback is paused until an output works: \(message)")
        error = message
        enter(.pause)
        outage = Loop.after(Self.secondsToAwaitOutputs) { [weak self] in
            self?.outage = nil
            self?.engine.setPaused(true)
        }
    }
}
