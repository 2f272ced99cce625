import Model
import Platform

/// All that an engine's threads share, and the rules for going from track to track. Nothing here waits or does I/O.
struct Timeline: Sendable {
    /// The next track is opened this long before it is needed: time for a disk to spin up, and too little for a
    /// station to hang up on a listener who does not read.
    private static let secondsToOpen: Double = 12

    var events: [Engine.Event] = []

    private var levels: Levels
    private var orders: Orders = Orders()
    private var current: Feed?
    private var next: Feed?
    private var fade: Fade?
    private var parting: Parting?
    private var seats: [Seat] = []
    private var clock: HeardClock = HeardClock(stoppedAt: 0)
    /// Where the last tracks that ran out did so. Two can, before the player has heard of the first.
    private var endings: [(token: TrackToken, position: Double)] = []
    private var lastID: Int = 0
    private var isLost: Bool = false
    private var hasReportedLoss: Bool = false

    init(settings: SoundSettings) { levels = Levels(settings: settings) }

    var progress: Engine.Progress? {
        if let parting { return parting.progress }
        guard let current else { return nil }
        let elapsed = clock.time
        let block = current.block(at: min(elapsed, current.end - 0.001))
        return Engine.Progress(
            token: current.track.token, elapsed: elapsed, duration: current.duration,
            format: block?.format ?? current.format, bitrate: block?.bitrate ?? 0)
    }

    func position(inTrack token: TrackToken) -> Double? {
        if let progress, progress.token == token { return progress.elapsed }
        return endings.last { $0.token == token }?.position
    }

    /// When the listener reaches a new track or title, which an output's thread must be awake to report.
    var secondsToNews: Double? {
        guard let parting else { return clock.isRunning ? current?.secondsToNewTags(from: clock.time) : nil }
        return parting.clock.isRunning ? parting.secondsLeft : nil
    }

    private var slowestPosition: Double? { seats.lazy.compactMap(\.position).min() }

    private var plannedFade: Fade.Plan? {
        guard levels.options.crossfade > .zero, let current, let next else { return nil }
        let taken = seats.lazy.compactMap(\.position).max() ?? clock.time
        return Fade.Plan(from: current, to: next, taken: taken, levels: levels)
    }

    private mutating func makeID() -> Int {
        lastID += 1
        return lastID
    }

    private func wakeOutputs() { for seat in seats { seat.bell.ring() } }

    // MARK: The player's side

    /// Returns the seats that need a thread.
    mutating func setOutputs(_ outputs: [Output]) -> [Seat] {
        wakeOutputs()
        seats.removeAll { seat in !outputs.contains { $0 === seat.output } }
        let kept = seats.count
        for output in outputs where !seats.contains(where: { $0.output === output }) {
            seats.append(Seat(id: makeID(), output: output, position: clock.time))
        }
        return Array(seats[kept...])
    }

    mutating func play(_ track: Track, from start: Double, paused: Bool) -> Feed {
        let feed = Feed(id: makeID(), track: track, start: start)
        dropFeeds()
        current = feed
        orders = Orders(cut: makeID(), mode: paused ? .paused : .playing)
        clock = HeardClock(stoppedAt: start)
        // Each output gets a new chance, and the first sample is held for the one that is slowest to open.
        for index in seats.indices { (seats[index].position, seats[index].stage) = (start, .playing) }
        for index in seats.indices { seats[index].failure = nil }
        hasReportedLoss = false
        return feed
    }

    mutating func setNext(_ track: Track?) -> Feed? {
        // The outputs already have what follows. The player corrects that when it hears of the advance.
        guard parting == nil else { return nil }
        next?.bell.ring()
        next = current == nil ? nil : track.map { Feed(id: makeID(), track: $0, start: 0) }
        for seat in seats where seat.hasTakenAll { seat.bell.ring() }
        return next
    }

    mutating func setOptions(_ options: PlaybackOptions) { levels.options = options }

    mutating func setPaused(_ paused: Bool) {
        guard orders.mode == (paused ? .playing : .paused) else { return }
        orders.mode = paused ? .paused : .playing
        clock.freeze()
        parting?.clock.freeze()
        wakeOutputs()
    }

    mutating func stop() {
        dropFeeds()
        orders = Orders(cut: makeID(), mode: .stopped)
        isLost = false
    }

    private mutating func dropFeeds() {
        current?.bell.ring()
        next?.bell.ring()
        (current, next, parting) = (nil, nil, nil)
        dropFade()
        wakeOutputs()
    }

    private mutating func dropFade() { fade.take()?.feed.bell.ring() }

    // MARK: The decoders' side

    /// Nil once the feed is no longer wanted.
    subscript(feed id: Int) -> Feed? {
        get { current?.id == id ? current : next?.id == id ? next : fade?.feed.id == id ? fade?.feed : nil }
        _modify {
            if current?.id == id {
                yield &current
            } else if next?.id == id {
                yield &next
            } else if let plan = fade?.plan, fade?.feed.id == id {
                var feed = fade.take()?.feed
                defer { fade = feed.map { Fade(feed: $0, plan: plan) } }
                yield &feed
            } else {
                var gone: Feed?
                yield &gone
            }
        }
    }

    mutating func room(in feed: Int) -> [Double]? {
        let offset = current?.id == feed ? 0 : fade?.feed.id == feed ? fade?.plan.start : nil
        let time = offset.map { $0 + (slowestPosition ?? clock.time) }
        return self[feed: feed]?.room(after: time)
    }

    mutating func append(_ block: Block, streamTags: Tags?, to feed: Int) {
        let heard = current?.id == feed ? clock.time : nil
        self[feed: feed]?.append(block, streamTags: streamTags, heard: heard)
    }

    // MARK: The outputs' side

    private func index(of seat: Int) -> Int? { seats.firstIndex { $0.id == seat } }

    /// Nil once the output has been taken away.
    func orders(for seat: Int) -> Orders? { index(of: seat).map { _ in orders } }

    mutating func supply(for seat: Int, cut: Int) -> Supply {
        guard let index = index(of: seat), cut == orders.cut, orders.mode == .playing else { return .nothingYet }
        let position = seats[index].position ?? clock.time
        let supply = supply(at: position)
        switch supply {
        case .sound: seats[index].stage = .playing
        case .nothingYet: seats[index].stage = .starved
        case .end:
            seats[index].position = position
            if !seats[index].hasTakenAll { seats[index].stage = .atEnd }
        }
        return supply
    }

    private func supply(at position: Double) -> Supply {
        guard let current, !current.isBuffering else { return .nothingYet }
        guard let block = current.block(at: position) else {
            return current.isFinished ? .end(isFollowed: next != nil && current.failure == nil) : .nothingYet
        }
        let end = min(block.end, plannedFade?.start ?? .infinity)
        guard end - position > Block.instant else { return .nothingYet }
        let portion = Portion(
            block: block, start: position, end: end, feed: current.id, tags: current.tags,
            replayGain: levels.replayGain(for: current.loudness), isFadedIn: current.isFadedIn)
        guard let fade else { return .sound(portion) }
        return fade.added(to: portion, levels: levels).map(Supply.sound) ?? .nothingYet
    }

    /// Notes that an open device takes a portion. False if its track is over by now.
    mutating func take(_ portion: Portion, for seat: Int) -> Bool {
        guard let index = index(of: seat), current?.id == portion.feed else { return false }
        (seats[index].position, seats[index].failure) = (portion.end, nil)
        if isLost { events.append(.outputsRestored) }
        (isLost, hasReportedLoss) = (false, false)
        return true
    }

    /// `backlog` is the seconds that were taken and are not yet heard. The first working output sets the clock.
    mutating func note(backlog: Double, isRunning: Bool, of seat: Int, cut: Int) {
        guard cut == orders.cut, orders.mode == .playing, let leader = seats.first(where: { $0.position != nil }),
            leader.id == seat, let position = leader.position
        else { return }
        clock.set(heard: position - backlog, limit: position, isRunning: isRunning)
        if let end = parting?.end {
            parting?.clock.set(heard: end + position - backlog, limit: end, isRunning: isRunning)
        }
    }

    mutating func noteDrained(_ seat: Int) {
        if let index = index(of: seat), seats[index].stage == .atEnd { seats[index].stage = .drained }
    }

    /// Lets the other outputs, if there are any, go on without this one.
    mutating func stepAside(_ seat: Int) {
        guard let index = index(of: seat), seats.contains(where: { $0.id != seat && $0.position != nil }) else {
            return
        }
        (seats[index].position, seats[index].stage) = (nil, .playing)
    }

    mutating func fail(_ seat: Int, because message: String) {
        guard let index = index(of: seat) else { return }
        (seats[index].position, seats[index].stage, seats[index].failure) = (nil, .playing, message)
    }

    // MARK: What follows from a change

    mutating func settle() {
        reportAdvanceIfHeard()
        if parting == nil {
            beginFadeIfReached()
            finishTrackIfOver()
        }
        reportAdvanceIfHeard()
        guard let token = current?.track.token else { return }
        if parting == nil, current?.format != nil, current?.isAnnounced == false {
            current?.isAnnounced = true
            events.append(.opened(token: token))
        }
        let slowest = slowestPosition
        if slowest == nil { clock.freeze() }
        let heard = clock.time
        moveFeeds(heard: heard, taken: slowest ?? heard)
        if parting == nil, current?.updateTags(at: heard) == true, let tags = current?.tags {
            events.append(.retagged(token: token, tags: tags))
        }
        wakeStarvedOutputs()
        reportLoss()
    }

    private mutating func moveFeeds(heard: Double, taken: Double) {
        // A station is not called while paused: at a restart the network may not be up yet.
        if orders.mode == .playing || current?.track.isRemote == false { current?.makeDue() }
        current?.move(heard: heard, taken: taken)
        if next?.isDue == false, let current, let length = current.length {
            let overlap = levels.longestOverlap(after: current.loudness)
            if length - taken < Self.secondsToOpen + overlap { next?.makeDue() }
        }
        guard let plan = fade?.plan else { return }
        fade?.feed.move(heard: plan.start + heard, taken: plan.start + taken)
        if min(heard, taken) >= plan.seconds { dropFade() }
    }

    private mutating func wakeStarvedOutputs() {
        for index in seats.indices where seats[index].stage == .starved {
            if case .nothingYet = supply(at: seats[index].position ?? clock.time) { continue }
            seats[index].stage = .playing
            seats[index].bell.ring()
        }
    }

    private mutating func reportLoss() {
        guard orders.mode == .playing, !hasReportedLoss, seats.allSatisfy({ $0.failure != nil }) else { return }
        (isLost, hasReportedLoss) = (true, true)
        events.append(.outputsLost(message: seats.first?.failure ?? "All audio outputs are disabled"))
    }

    private mutating func beginFadeIfReached() {
        guard orders.mode == .playing, let plan = plannedFade, let slowest = slowestPosition, let outgoing = current,
            plan.start - slowest <= Block.instant
        else { return }
        advance(at: plan.start)
        fade = Fade(feed: outgoing, plan: plan)
        current?.isFadedIn = true
    }

    private mutating func finishTrackIfOver() {
        guard current?.isFinished == true, let over = current else { return }
        let working = seats.lazy.filter { $0.position != nil }
        let token = over.track.token
        if let failure = over.failure {
            // A track that gave nothing fails even while paused, or with no output.
            let isHeard = !working.isEmpty && working.allSatisfy { $0.stage == .drained }
            guard isHeard || (over.isEmpty && (orders.mode == .paused || working.isEmpty)) else { return }
            noteEnding()
            events.append(.failed(token: token, message: failure))
            stop()
        } else if orders.mode == .playing, !working.isEmpty {
            if next != nil, working.allSatisfy(\.hasTakenAll) {
                advance(at: over.end)
            } else if next == nil, working.allSatisfy({ $0.stage == .drained }) {
                noteEnding()
                events.append(.ended(token: token))
                stop()
            }
        }
    }

    /// A track that is too short to fill the outputs cannot wait, or the one after it would come too late.
    private mutating func reportAdvanceIfHeard() {
        guard let old = parting, let token = current?.track.token,
            old.secondsLeft <= 0.001 || slowestPosition == nil || seats.contains(where: \.hasTakenAll)
        else { return }
        parting = nil
        events.append(.advanced(from: old.last.token, to: token))
    }

    private mutating func noteEnding() {
        guard let current else { return }
        endings = endings.suffix(1) + [(current.track.token, current.end)]
    }

    private mutating func advance(at end: Double) {
        noteEnding()
        parting = progress.map { Parting(last: $0, end: clock.isRunning ? end : clock.time, clock: clock) }
        dropFade()
        current = next.take()
        clock = HeardClock(stoppedAt: 0)
        for index in seats.indices {
            seats[index].position = seats[index].position.map { _ in 0 }
            seats[index].stage = .playing
        }
        wakeOutputs()
    }
}
