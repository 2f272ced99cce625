import Model
import Platform
import Sound

/// What follows from the engine's news.
extension PlayerState {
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

    /// Only a stream takes the new tags. A song of the library keeps those that the library has for it.
    private mutating func didRetag(_ tags: Tags) {
        guard let position = queue.current, playing?.song.isRemote == true else { return }
        try? editTags(at: position) { $0 = tags }
        changes.insert(.player)
    }

    /// The engine has gone on into the cued track by itself.
    private mutating func didAdvance(to token: TrackToken) throws {
        // The queue may have changed while this news was on its way.
        guard let track = cued, track.token == token, let position = queue.order.afterFinishing(with: options),
            queue.entries[position].id == track.entry.id
        else { return try didEnd() }
        let finished = queue.current
        noteFinishedSong()
        endListen(because: .finished)
        beginListen(to: track, from: .zero)
        makeCurrent(track, at: position, by: position == finished ? .jump : .onward)
        queue.clearPriority(at: position)
        consume(finished)
        stopIfNothingSounds()
    }

    private mutating func didEnd() throws {
        let finished = queue.current
        let successor = queue.order.afterFinishing(with: options)
        let isPaused = pausesAfterThisSong
        noteFinishedSong()
        try moveOn(to: successor, isPaused: isPaused, because: .finished)
        consume(finished)
        stopIfNothingSounds()
    }

    private mutating func noteFinishedSong() {
        let wasEmpty = playing?.song.duration == .zero
        fruitlessSongs = wasEmpty ? fruitlessSongs + 1 : 0
        useUp(\.single)
    }

    private mutating func stopIfNothingSounds() {
        if fruitlessSongs > queue.count { stop() }
    }

    /// A song that fails is not consumed: its disk may only be unplugged.
    private mutating func didFail(_ message: String) throws {
        let report = "Failed to decode \(playing?.song.uri ?? .root): \(message)"
        Log.warning(report)
        error = report
        fruitlessSongs += 1
        let wouldFailForEver = options.repeats && fruitlessSongs >= queue.count
        if wouldFailForEver { return stop(because: .failed) }
        try moveOn(to: queue.order.afterSkipping(with: options), isPaused: playback == .pause, because: .failed)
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
