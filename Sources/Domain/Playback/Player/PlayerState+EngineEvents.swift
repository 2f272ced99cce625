import Model
import Platform
import Sound

/// What follows from the engine's news.
extension PlayerState {
    /// How many failures in a row are logged. A whole queue can be on a disk that is away.
    private static let loggedFailureLimit: Int = 10

    /// News of a track that is no longer the one playing is ignored.
    mutating func handle(_ event: Engine.Event) {
        do {
            switch event {
            case .opened(let token) where token == playing?.token:
                // Clients that drew the song without a length must look again.
                if playing?.song.duration == nil { changes.insert(.player) }
            case .retagged(let token, let tags) where token == playing?.token: didRetag(tags)
            case .advanced(let old, let new) where old == playing?.token: try didAdvance(to: new)
            case .ended(let token) where token == playing?.token: try didEnd()
            case .failed(let token, let message) where token == playing?.token: try didFail(message)
            case .outputsLost(let message) where playback == .play: didLoseOutputs(message)
            case .outputsRestored where isAwaitingOutputs: didRegainOutputs()
            default: break
            }
        } catch {
            self.error = "\(error)"
            stop(because: .failed)
        }
    }

    /// Makes the pause an ordinary one, which an output's return does not end.
    mutating func stopAwaitingOutputs() {
        isAwaitingOutputs = false
        commands.append(.setPaused(true))
    }

    /// Tries again the song that could not be opened during the pause.
    mutating func reopenPausedSong(isPaused: Bool) {
        guard let resumePoint, let current = queue.current else { return }
        clearError()
        do { try start(current, by: .jump, at: resumePoint, isPaused: isPaused) } catch { self.error = "\(error)" }
    }

    /// Only a stream takes the new tags. A song of the library keeps those that the library has for it.
    private mutating func didRetag(_ tags: Tags) {
        guard let position = queue.current, playing?.song.isRemote == true else { return }
        try? editTags(at: position) { $0 = tags }
        changes.insert(.player)
    }

    /// The engine has gone on into the cued track by itself.
    private mutating func didAdvance(to token: TrackToken) throws {
        // The queue may have changed while this news was on its way.
        guard let track = cued, track.token == token, !sleepsAfterThisSong,
            let position = queue.order.afterFinishing(with: options),
            queue.entries[position].id == track.entry.id
        else { return try didEnd() }
        let finished = queue.current
        noteFinishedSong()
        endListen(because: .finished)
        beginListen(to: track, from: .zero)
        makeCurrent(track, at: position, by: position == finished ? .jump : .onward)
        queue.setPriority(0, ofPlayed: position)
        consume(finished)
        stopIfNothingSounds()
    }

    private mutating func didEnd() throws {
        let finished = queue.current
        let successor = queue.order.afterFinishing(with: options)
        // A client may have paused while this news was on its way.
        let isPausedByClient = playback == .pause && !isAwaitingOutputs
        let isPaused = pausesAfterThisSong || isPausedByClient
        if sleepsAfterThisSong { setSleepTimer(nil) }
        noteFinishedSong()
        try moveOn(to: successor, isPaused: isPaused, because: .finished)
        consume(finished)
        stopIfNothingSounds()
    }

    private mutating func noteFinishedSong() {
        let wasEmpty = playing?.song.duration == .zero
        if wasEmpty { noteFruitlessSong() } else { fruitlessSongs = 0 }
        useUp(\.single)
    }

    private mutating func noteFruitlessSong() {
        if fruitlessSongs == 0 { firstFruitlessEntry = playing?.entry.id }
        fruitlessSongs += 1
    }

    private mutating func stopIfNothingSounds() {
        if fruitlessSongs > queue.count { stop() }
    }

    /// A song that fails loses nothing, since its disk may only be unplugged: it is not consumed, and keeps its priority.
    /// A pause keeps its place, and so does a run of failures after which nothing is left to play.
    private mutating func didFail(_ message: String) throws {
        guard let track = playing, let position = queue.current else { return }
        let report = "Failed to decode \(track.song.uri): \(message)"
        if fruitlessSongs < Self.loggedFailureLimit { Log.warning(report) }
        if fruitlessSongs == Self.loggedFailureLimit { Log.warning("more songs fail; they are skipped in silence") }
        error = report
        guard playback == .play else {
            resumePoint = listen?.position
            cued = nil
            return enter(.pause)
        }
        noteFruitlessSong()
        queue.setPriority(max(track.entry.priority, queue.entries[position].priority), ofPlayed: position)
        let wouldFailForEver = options.repeats && fruitlessSongs >= queue.count
        let successor = wouldFailForEver ? nil : queue.order.afterSkipping(with: options)
        try moveOn(to: successor, isPaused: false, because: .failed)
        guard successor == nil, fruitlessSongs > 1 || wouldFailForEver, let firstFruitlessEntry else { return }
        queue.select(try? queue.position(of: firstFruitlessEntry), by: .jump)
    }

    private mutating func didLoseOutputs(_ message: String) {
        Log.warning("playback is paused until an output works: \(message)")
        error = message
        enter(.pause)
        isAwaitingOutputs = true
    }

    private mutating func didRegainOutputs() {
        error = nil
        enter(.play)
    }
}
