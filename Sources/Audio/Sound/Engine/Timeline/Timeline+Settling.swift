import Model
import Platform

/// What follows from a change: going on to the next track, waking threads, and events for the player.
extension Timeline {
    /// The next track is opened this long before it is needed: time for a disk to spin up, and too little for a
    /// station to hang up on a listener who does not read.
    private static let secondsToOpen: Double = 12

    mutating func settle() {
        reportAdvanceIfHeard()
        if draining == nil {
            beginCrossfadeIfReached()
            finishTrackIfOver()
        }
        // The steps above may have advanced to a track that is heard at once.
        reportAdvanceIfHeard()
        guard current != nil else { return }
        reportOpening()

        let taken = slowestPosition
        if taken == nil { clock.freeze() }
        let heard = clock.time
        updateBuffers(heard: heard, taken: taken ?? heard)
        reportNewTags(heard: heard)
        wakeStarvedOutputs()
        reportLossOfOutputs()
    }

    // MARK: From track to track

    private var hasWorkingOutput: Bool { cursors.contains(where: \.isWorking) }

    /// Whether some output works, and all that do pass a test.
    private func allWorkingOutputs(_ test: (OutputCursor) -> Bool) -> Bool {
        hasWorkingOutput && cursors.allSatisfy { !$0.isWorking || test($0) }
    }

    private mutating func beginCrossfadeIfReached() {
        guard transport.mode == .playing, let plan = plannedCrossfade, let taken = slowestPosition else { return }
        let isReached = plan.start - taken <= DecodedBlock.tolerance
        guard isReached, let outgoing = current else { return }
        advance(at: plan.start)
        crossfade = Crossfade(outgoing: outgoing, plan: plan)
        current?.isFadedIn = true
    }

    private mutating func finishTrackIfOver() {
        guard current?.isFinished == true, let finished = current else { return }
        let token = finished.track.token
        let isAllHeard = allWorkingOutputs { $0.stage == .drained }
        if let failure = finished.failure {
            // A track that gave nothing fails even while paused, or with no output.
            let failsAtOnce = finished.isEmpty && (transport.mode == .paused || !hasWorkingOutput)
            if isAllHeard || failsAtOnce { stop(reporting: .failed(token: token, message: failure)) }
            return
        }
        guard transport.mode == .playing else { return }
        if next == nil {
            if isAllHeard { stop(reporting: .ended(token: token)) }
        } else if allWorkingOutputs(\.hasTakenAll) {
            advance(at: finished.end)
        }
    }

    private mutating func stop(reporting event: Engine.Event) {
        noteEnding()
        events.append(event)
        stop()
    }

    /// Makes the next track the one that the outputs take. `end` is the time in the old track at which it starts.
    private mutating func advance(at end: Double) {
        noteEnding()
        let audibleEnd = clock.isRunning ? end : clock.time
        draining = progress.map { DrainingTrack(lastProgress: $0, end: audibleEnd, clock: clock) }
        dropCrossfade()
        current = next.take()
        clock = PlaybackClock(stoppedAt: 0)
        for index in cursors.indices { cursors[index].move(to: cursors[index].isWorking ? 0 : nil) }
        wakeOutputs()
    }

    private mutating func noteEnding() {
        guard let current else { return }
        endings = endings.suffix(1) + [Ending(token: current.track.token, position: .seconds(current.end))]
    }

    // MARK: Waking threads

    /// Lets decoders open their tracks when it is time, and frees what has been heard.
    private mutating func updateBuffers(heard: Double, taken: Double) {
        // A station is not called while paused: at a restart the network may not be up yet.
        let mayOpenCurrent = transport.mode == .playing || current?.track.isRemote == false
        if mayOpenCurrent { current?.makeDue() }
        current?.advance(heard: heard, taken: taken)
        if isTimeToOpenNext(taken: taken) { next?.makeDue() }

        guard let plan = crossfade?.plan else { return }
        crossfade?.outgoing.advance(heard: plan.start + heard, taken: plan.start + taken)
        let isCrossfadeOver = min(heard, taken) >= plan.seconds
        if isCrossfadeOver { dropCrossfade() }
    }

    private func isTimeToOpenNext(taken: Double) -> Bool {
        guard next?.isDue == false, let current, let length = current.length else { return false }
        return length - taken < Self.secondsToOpen + gainPolicy.longestOverlap(after: current.loudness)
    }

    private mutating func wakeStarvedOutputs() {
        for index in cursors.indices where cursors[index].stage == .starved {
            if case .nothingYet = chunk(at: cursors[index].position ?? joiningPosition) { continue }
            cursors[index].stage = .playing
            cursors[index].wakeSignal.ring()
        }
    }

    // MARK: Events

    private mutating func reportAdvanceIfHeard() {
        guard let old = draining, let token = current?.track.token else { return }
        let isOldTrackOver = old.secondsLeft <= Self.negligibleSeconds || !hasWorkingOutput
        // A track that is too short to fill the outputs cannot wait, or the one after it would come too late.
        let isNewTrackUsedUp = cursors.contains(where: \.hasTakenAll)
        guard isOldTrackOver || isNewTrackUsedUp else { return }
        draining = nil
        events.append(.advanced(from: old.lastProgress.token, to: token))
    }

    private mutating func reportOpening() {
        let isNewlyOpen = current?.format != nil && current?.isAnnounced == false
        guard draining == nil, isNewlyOpen, let token = current?.track.token else { return }
        current?.isAnnounced = true
        events.append(.opened(token: token))
    }

    private mutating func reportNewTags(heard: Double) {
        guard draining == nil, let token = current?.track.token else { return }
        let newTags = current?.updateTags(at: heard)
        if let newTags { events.append(.retagged(token: token, tags: newTags)) }
    }

    private mutating func reportLossOfOutputs() {
        let haveAllFailed = cursors.allSatisfy { $0.failure != nil }
        guard transport.mode == .playing, haveAllFailed, !hasReportedLoss else { return }
        areOutputsLost = true
        hasReportedLoss = true
        events.append(.outputsLost(message: cursors.first?.failure ?? "All audio outputs are disabled"))
    }
}
