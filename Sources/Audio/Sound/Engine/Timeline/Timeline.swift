import Model
import Platform

/// All that an engine's threads share, and the rules for going from track to track. Nothing here waits or does I/O.
///
/// This file has the state and the player's calls. The decoders' and the outputs' calls are in their own files, as is
/// `settle`, which follows every call. Times are seconds from the start of the current track's range.
/// Sound is "taken" once an output has it, and "heard" once the device has played it.
struct Timeline: Sendable {
    /// Where a track ran out.
    struct Ending: Sendable {
        let token: TrackToken
        let position: TimeSpan
    }

    /// A span that is too short to hear, in seconds.
    static let negligibleSeconds: Double = 0.001

    /// The events that the player has not been told yet.
    var events: [Engine.Event] = []

    var gainPolicy: GainPolicy
    var transport: TransportState = TransportState()
    /// The track that the outputs take their sound from. Nil while stopped.
    var current: TrackBuffer?
    var next: TrackBuffer?
    var crossfade: Crossfade?
    /// The track before `current`, for as long as it is still heard.
    var draining: DrainingTrack?
    var cursors: [OutputCursor] = []
    /// How much of `current` has been heard.
    var clock: PlaybackClock = PlaybackClock(stoppedAt: 0)
    /// The last two tracks that ran out. Two can, before the player has heard of the first.
    var endings: [Ending] = []
    /// Whether `outputsRestored` is due as soon as an output works.
    var areOutputsLost: Bool = false
    /// Whether `outputsLost` has been reported since the last request to play.
    var hasReportedLoss: Bool = false
    private var lastID: Int = 0

    init(settings: SoundSettings) { gainPolicy = GainPolicy(settings: settings) }

    // MARK: Positions

    var progress: Engine.Progress? {
        if let draining { return draining.progress }
        guard let current else { return nil }
        let elapsed = clock.time
        // At the very end, the last block still gives the format and the bitrate.
        let block = current.block(at: min(elapsed, current.end - Self.negligibleSeconds))
        return Engine.Progress(
            token: current.track.token, elapsed: .seconds(elapsed), duration: current.duration.map(TimeSpan.seconds),
            format: block?.format ?? current.format, bitrate: block?.bitrate ?? 0)
    }

    func position(inTrack token: TrackToken) -> TimeSpan? {
        if let progress, progress.token == token { return progress.elapsed }
        return endings.last { $0.token == token }?.position
    }

    /// How much every working output has taken. Nil if none works.
    var slowestPosition: Double? { cursors.lazy.compactMap(\.position).min() }

    /// Where a new or recovered output comes in. It is rounded as `progress` is, so that both name the same sample.
    var joiningPosition: Double { TimeSpan.seconds(clock.time).seconds }

    /// How the current track will give way to the next. Nil if they simply join.
    var plannedCrossfade: Crossfade.Plan? {
        guard gainPolicy.options.crossfade > .zero, let current, let next else { return nil }
        guard !mayGoOutAsDSD(current), !mayGoOutAsDSD(next) else { return nil }
        let furthestTaken = cursors.lazy.compactMap(\.position).max() ?? clock.time
        return Crossfade.Plan(from: current, to: next, taken: furthestTaken, gainPolicy: gainPolicy)
    }

    /// Such a track cannot be mixed with another.
    private func mayGoOutAsDSD(_ buffer: TrackBuffer) -> Bool {
        guard buffer.hasDSD, let format = buffer.format else { return false }
        return cursors.contains { $0.output.admits(dsd: format, under: gainPolicy.settings) }
    }

    // MARK: The player's calls

    /// Returns the cursors of the new outputs, each of which needs a thread.
    mutating func setOutputs(_ outputs: [Output]) -> [OutputCursor] {
        wakeOutputs()
        cursors.removeAll { cursor in !outputs.contains { $0 === cursor.output } }
        let keptCount = cursors.count
        for output in outputs {
            let isKnown = cursors.contains { $0.output === output }
            if !isKnown { cursors.append(OutputCursor(id: makeID(), output: output, position: joiningPosition)) }
        }
        return Array(cursors[keptCount...])
    }

    /// Returns the track's buffer, which needs a decoder.
    mutating func play(_ track: Track, from start: Double, paused: Bool) -> TrackBuffer {
        let buffer = TrackBuffer(id: makeID(), track: track, start: start)
        dropTracks()
        current = buffer
        transport = TransportState(generation: makeID(), mode: paused ? .paused : .playing)
        clock = PlaybackClock(stoppedAt: start)
        // Each output gets a new chance, and the first sample is held for the one that is slowest to open.
        for index in cursors.indices {
            cursors[index].move(to: start)
            cursors[index].failure = nil
        }
        hasReportedLoss = false
        return buffer
    }

    /// Returns the track's buffer, which needs a decoder, or nil if nothing was cued.
    mutating func setNext(_ track: Track?) -> TrackBuffer? {
        // The outputs already have what follows. The player corrects that when it hears of the advance.
        guard draining == nil, track?.token != current?.track.token else { return nil }
        next.take()?.wakeSignal.ring()
        if let track, current != nil { next = TrackBuffer(id: makeID(), track: track, start: 0) }
        for cursor in cursors where cursor.hasTakenAll { cursor.wakeSignal.ring() }
        return next
    }

    mutating func setOptions(_ options: PlaybackOptions) { gainPolicy.options = options }

    mutating func setPaused(_ paused: Bool) {
        let wanted: TransportState.Mode = paused ? .paused : .playing
        guard transport.mode != .stopped, transport.mode != wanted else { return }
        transport.mode = wanted
        clock.freeze()
        draining?.clock.freeze()
        if !paused { realignOutputs() }
        wakeOutputs()
    }

    /// Rooms take a moment to start again, so each pause would put them further from the other outputs.
    private mutating func realignOutputs() {
        guard cursors.count > 1, draining == nil, cursors.contains(where: { $0.output.rooms != nil }) else { return }
        transport.generation = makeID()
        let position = joiningPosition
        for index in cursors.indices where cursors[index].isWorking { cursors[index].move(to: position) }
    }

    mutating func stop() {
        dropTracks()
        transport = TransportState(generation: makeID(), mode: .stopped)
        areOutputsLost = false
    }

    // MARK: Shared steps

    func wakeOutputs() { for cursor in cursors { cursor.wakeSignal.ring() } }

    /// Forgets the outgoing track. Its decoder is woken, finds its buffer gone, and ends.
    mutating func dropCrossfade() { crossfade.take()?.outgoing.wakeSignal.ring() }

    private mutating func dropTracks() {
        current.take()?.wakeSignal.ring()
        next.take()?.wakeSignal.ring()
        draining = nil
        dropCrossfade()
        wakeOutputs()
    }

    private mutating func makeID() -> Int {
        lastID += 1
        return lastID
    }
}
