import Model
import Platform

/// All that an engine's threads share, and the rules for going from track to track. Nothing here waits or does I/O.
struct Timeline: Sendable {
    var events: [Engine.Event] = []

    private var orders: Orders = Orders()
    private var current: Feed?
    private var next: Feed?
    private var seats: [Seat] = []
    private var clock: HeardClock = HeardClock(stoppedAt: 0)
    private var lastID: Int = 0
    private var isLost: Bool = false
    private var hasReportedLoss: Bool = false

    var progress: Engine.Progress? {
        guard let current else { return nil }
        let elapsed = clock.time
        let block = current.block(at: min(elapsed, current.end - 0.001))
        return Engine.Progress(
            token: current.track.token, elapsed: elapsed, duration: current.duration,
            format: block?.format ?? current.format, bitrate: block?.bitrate ?? 0)
    }

    private var slowestPosition: Double? { seats.lazy.compactMap(\.position).min() }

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
        next?.bell.ring()
        next = current == nil ? nil : track.map { Feed(id: makeID(), track: $0, start: 0) }
        for seat in seats where seat.hasTakenAll { seat.bell.ring() }
        return next
    }

    mutating func setPaused(_ paused: Bool) {
        guard orders.mode == (paused ? .playing : .paused) else { return }
        orders.mode = paused ? .paused : .playing
        clock.freeze()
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
        (current, next) = (nil, nil)
        wakeOutputs()
    }

    // MARK: The decoders' side

    /// Nil once the feed is no longer wanted.
    subscript(feed id: Int) -> Feed? {
        get { current?.id == id ? current : next?.id == id ? next : nil }
        _modify {
            if current?.id == id {
                yield &current
            } else if next?.id == id {
                yield &next
            } else {
                var gone: Feed?
                yield &gone
            }
        }
    }

    mutating func room(in feed: Int) -> [Double]? {
        let time = current?.id == feed ? slowestPosition ?? clock.time : nil
        return self[feed: feed]?.room(after: time)
    }

    mutating func append(_ block: Block, to feed: Int) { self[feed: feed]?.append(block) }

    // MARK: The outputs' side

    private func index(of seat: Int) -> Int? { seats.firstIndex { $0.id == seat } }

    /// Nil once the output has been taken away.
    func orders(for seat: Int) -> Orders? { index(of: seat).map { _ in orders } }

    mutating func portion(for seat: Int, cut: Int) -> Portion {
        guard let index = index(of: seat), let current, cut == orders.cut, orders.mode == .playing else {
            return .nothingYet
        }
        let position = seats[index].position ?? clock.time
        if let block = current.block(at: position) {
            seats[index].stage = .playing
            return .sound(block, from: position, feed: current.id, tags: current.track.tags)
        }
        guard current.isFinished else {
            seats[index].stage = .starved
            return .nothingYet
        }
        seats[index].position = position
        if !seats[index].hasTakenAll { seats[index].stage = .atEnd }
        return .end(isFollowed: next != nil && current.failure == nil)
    }

    /// Notes that an open device takes a portion. False if its track is over by now.
    mutating func take(_ block: Block, of feed: Int, for seat: Int) -> Bool {
        guard let index = index(of: seat), current?.id == feed else { return false }
        (seats[index].position, seats[index].failure) = (block.end, nil)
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
        finishTrackIfOver()
        guard let token = current?.track.token else { return }
        if current?.format != nil, current?.isAnnounced == false {
            current?.isAnnounced = true
            events.append(.opened(token: token))
        }
        let slowest = slowestPosition
        if slowest == nil { clock.freeze() }
        let heard = clock.time
        current?.forget(before: min(heard, slowest ?? heard))
        current?.wakeDecoder(ifLowAt: slowest ?? heard)
        wakeStarvedOutputs()
        reportLoss()
    }

    private mutating func wakeStarvedOutputs() {
        for index in seats.indices where seats[index].stage == .starved {
            let position = seats[index].position ?? clock.time
            guard current?.isFinished == true || current?.block(at: position) != nil else { continue }
            seats[index].stage = .playing
            seats[index].bell.ring()
        }
    }

    private mutating func reportLoss() {
        guard orders.mode == .playing, !hasReportedLoss, seats.allSatisfy({ $0.failure != nil }) else { return }
        (isLost, hasReportedLoss) = (true, true)
        events.append(.outputsLost(message: seats.first?.failure ?? "All audio outputs are disabled"))
    }

    private mutating func finishTrackIfOver() {
        guard current?.isFinished == true, let over = current else { return }
        let working = seats.lazy.filter { $0.position != nil }
        let token = over.track.token
        if let failure = over.failure {
            // A track that gave nothing fails even while paused, or with no output.
            let isHeard = !working.isEmpty && working.allSatisfy { $0.stage == .drained }
            guard isHeard || (over.isEmpty && (orders.mode == .paused || working.isEmpty)) else { return }
            events.append(.failed(token: token, message: failure))
            stop()
        } else if orders.mode == .playing, !working.isEmpty {
            if let following = next, working.allSatisfy(\.hasTakenAll) {
                events.append(.advanced(from: token, to: following.track.token))
                advance()
            } else if next == nil, working.allSatisfy({ $0.stage == .drained }) {
                events.append(.ended(token: token))
                stop()
            }
        }
    }

    private mutating func advance() {
        current = next.take()
        clock = HeardClock(stoppedAt: 0)
        for index in seats.indices {
            seats[index].position = seats[index].position.map { _ in 0 }
            seats[index].stage = .playing
        }
        wakeOutputs()
    }
}
