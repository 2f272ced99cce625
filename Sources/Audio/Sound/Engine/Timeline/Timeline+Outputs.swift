import Model

/// The calls that an `OutputThread` makes.
extension Timeline {
    /// The seconds until the listener reaches a new track or title, which an output's thread must be awake to report.
    var secondsToNextEvent: Double? {
        if let draining { return draining.clock.isRunning ? draining.secondsLeft : nil }
        return clock.isRunning ? current?.secondsToNewTags(from: clock.time) : nil
    }

    /// What the player wants of an output. Nil once the output has been taken away.
    func transport(for id: OutputCursor.ID) -> TransportState? { index(of: id) == nil ? nil : transport }

    /// Looks at what an output should play next. The cursor moves only when the output calls `take`.
    mutating func nextChunk(for id: OutputCursor.ID, generation: Int) -> ChunkResult {
        guard let index = index(of: id), transport.isPlaying(generation: generation) else { return .nothingYet }
        let position = cursors[index].position ?? joiningPosition
        let result = chunk(at: position)
        switch result {
        case .sound: cursors[index].stage = .playing
        case .nothingYet: cursors[index].stage = .starved
        case .end:
            cursors[index].position = position
            if !cursors[index].hasTakenAll { cursors[index].stage = .atEnd }
        }
        return result
    }

    /// The sound from a position to the end of its block, or to the start of a crossfade.
    func chunk(at position: Double) -> ChunkResult {
        guard let current, !current.isBuffering else { return .nothingYet }
        guard let block = current.block(at: position) else {
            guard current.isFinished else { return .nothingYet }
            return .end(isFollowed: next != nil && current.failure == nil)
        }
        let end = min(block.end, plannedCrossfade?.start ?? .infinity)
        guard end - position > DecodedBlock.tolerance else { return .nothingYet }
        let chunk = Chunk(
            block: block, start: position, end: end, buffer: current.id, tags: current.tags,
            replayGain: gainPolicy.factor(for: current.loudness), isFadedIn: current.isFadedIn)
        guard let crossfade else { return .sound(chunk) }
        return crossfade.applied(to: chunk, gainPolicy: gainPolicy).map(ChunkResult.sound) ?? .nothingYet
    }

    /// Notes that an open device takes a chunk. Returns false if its track is over by now.
    mutating func take(_ chunk: Chunk, for id: OutputCursor.ID) -> Bool {
        guard let index = index(of: id), current?.id == chunk.buffer else { return false }
        cursors[index].position = chunk.end
        cursors[index].failure = nil
        if areOutputsLost { events.append(.outputsRestored) }
        areOutputsLost = false
        hasReportedLoss = false
        return true
    }

    /// Notes how many seconds an output has taken that are not yet heard. The first working output sets the clock.
    mutating func note(backlog: Double, isRunning: Bool, of id: OutputCursor.ID, generation: Int) {
        guard transport.isPlaying(generation: generation) else { return }
        guard let leader = cursors.first(where: \.isWorking), leader.id == id, let taken = leader.position else {
            return
        }
        clock.set(heard: taken - backlog, limit: taken, isRunning: isRunning)
        if let end = draining?.end {
            draining?.clock.set(heard: end + taken - backlog, limit: end, isRunning: isRunning)
        }
    }

    /// Notes that an output has played the last sample of the current track.
    mutating func noteDrained(_ id: OutputCursor.ID) {
        guard let index = index(of: id), cursors[index].stage == .atEnd else { return }
        cursors[index].stage = .drained
    }

    /// Lets the other outputs, if there are any, go on without this one.
    mutating func noteStalled(_ id: OutputCursor.ID) {
        let anotherWorks = cursors.contains { $0.id != id && $0.isWorking }
        guard anotherWorks, let index = index(of: id) else { return }
        cursors[index].move(to: nil)
    }

    mutating func fail(_ id: OutputCursor.ID, because message: String) {
        guard let index = index(of: id) else { return }
        cursors[index].move(to: nil)
        cursors[index].failure = message
    }

    private func index(of id: OutputCursor.ID) -> Int? { cursors.firstIndex { $0.id == id } }
}
