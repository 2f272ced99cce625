import Model
import Platform

/// The thread that carries sound from the timeline to one device. Its only wait is on its wake signal, so every
/// request of the player takes effect at once.
///
/// The steps that return a `TimeSpan?` say how long to sleep afterwards. Nil means until it is woken.
final class OutputThread {
    /// How long the device stays open after a stop, which is often followed by a play.
    private static let lingerTime: TimeSpan = .seconds(1)
    /// How long after a failure the device is tried again.
    private static let retryTime: TimeSpan = .seconds(1)
    /// After this long without progress the other outputs go on alone.
    private static let stallTime: TimeSpan = .seconds(1)
    /// After this long without progress the device has failed.
    private static let failureTime: TimeSpan = .seconds(8)
    /// Until this little is left to hear, a late next track can still join without a gap.
    private static let drainTime: TimeSpan = .milliseconds(150)
    /// A drain that is due within this time starts now.
    private static let drainSlack: TimeSpan = .milliseconds(10)
    /// The least time between two lines of the log about underruns.
    private static let timeBetweenUnderrunReports: TimeSpan = .seconds(10)
    /// The shortest sleep for the sake of an event, so that the thread does not spin just before one.
    private static let shortestSleep: TimeSpan = .milliseconds(5)

    private let cursor: OutputCursor.ID
    private let output: Output
    private let wakeSignal: WakeSignal
    private let timeline: SharedTimeline

    private var planner: DevicePlanner
    private var transport: TransportState = TransportState()
    private var openDevice: OpenDevice?
    private var sentTags: Tags?
    /// The moment from which the device counts as idle or late. It lies ahead while the device has sound to play.
    private var busyUntil: Instant = .now
    /// When to try again after a failure.
    private var nextAttempt: Instant?
    /// The failure that was logged last, until the device works again.
    private var lastFailure: String?
    private var lastUnderrunReport: Instant?

    init(cursor: OutputCursor, settings: SoundSettings, timeline: SharedTimeline) {
        self.cursor = cursor.id
        self.timeline = timeline
        output = cursor.output
        wakeSignal = cursor.wakeSignal
        planner = DevicePlanner(output: cursor.output, settings: settings)
    }

    private var backlog: TimeSpan { .seconds(openDevice?.backlogSeconds ?? 0) }

    /// Runs until the output is taken out of the timeline.
    func run() {
        let isRealTime = Thread.requestRealTime()
        if !isRealTime { Log.debug("the output \"\(output.name)\" is not allowed real-time priority") }
        output.mixer.attach(.stream) { [wakeSignal] in wakeSignal.ring() }
        while let latest = timeline.change({ $0.transport(for: cursor) }) {
            follow(latest)
            let sleep = work()
            if let sleep { wakeSignal.wait(upTo: sleep) } else { wakeSignal.wait() }
        }
        openDevice = nil
    }

    /// Passes a seek, stop, pause or change of volume on to the device.
    private func follow(_ latest: TransportState) {
        let mustDiscard = latest.generation != transport.generation
        if mustDiscard { openDevice?.discard() }
        if mustDiscard || latest.mode != transport.mode {
            openDevice?.device.setPaused(latest.mode == .paused)
            busyUntil = .now + min(backlog, Self.stallTime)
            nextAttempt = nil
        }
        transport = latest
        if let percent = output.mixer.takeRequest(for: .stream) { openDevice?.device.setVolume(percent) }
    }

    /// Does all that can be done now.
    private func work() -> TimeSpan? {
        switch transport.mode {
        case .paused: idle()
        case .stopped: openDevice?.device.staysOpen == true ? idle() : idle() ?? closeDeviceIfIdle()
        case .playing: tryToPlay()
        }
    }

    /// A device that fails meanwhile is closed, and opened again when there is something to play.
    private func idle() -> TimeSpan? {
        do { return try openDevice?.device.idle() } catch {
            Log.warning("the output \"\(output.name)\" is closed: \(error)")
            openDevice = nil
            return nil
        }
    }

    private func closeDeviceIfIdle() -> TimeSpan? {
        let timeLeft = busyUntil + Self.lingerTime - .now
        if timeLeft <= .zero { openDevice = nil }
        return openDevice == nil ? nil : timeLeft
    }

    private func tryToPlay() -> TimeSpan? {
        let now = Instant.now
        if let nextAttempt, now < nextAttempt { return nextAttempt - now }
        do {
            let sleep = try play()
            guard let secondsToEvent = timeline.change({ $0.secondsToNextEvent }) else { return sleep }
            let untilEvent = max(.seconds(secondsToEvent), Self.shortestSleep)
            return min(sleep ?? untilEvent, untilEvent)
        } catch {
            fail(error)
            return Self.retryTime
        }
    }

    // MARK: Playing

    /// Moves chunks to the device until it is full or the timeline has no more.
    private func play() throws -> TimeSpan? {
        while true {
            if openDevice?.isGathering != true {
                try send()
                if isDeviceFull { return try waitForDevice() }
            }
            switch timeline.change({ $0.nextChunk(for: cursor, generation: transport.generation) }) {
            case .sound(let chunk):
                guard let ready = try readyDevice(for: chunk) else { return try waitForDevice() }
                try add(chunk, to: ready)
            case .nothingYet, .end(isFollowed: true):
                try send()
                if isDeviceFull { return try waitForDevice() }
                busyUntil = .now + backlog
                // A device that plays on is watched until it is dry, so that the clock stops where its sound does.
                return backlog > .zero && openDevice?.device.isRunning == true ? openDevice?.device.retryInterval : nil
            case .end(isFollowed: false):
                try send()
                return try isDeviceFull ? waitForDevice() : drain()
            }
        }
    }

    /// Whether the device left some of what `send` offered.
    private var isDeviceFull: Bool { openDevice?.hasUnsent ?? false }

    private func add(_ chunk: Chunk, to openDevice: OpenDevice) throws {
        let isStillCurrent = timeline.change { $0.take(chunk, for: cursor) }
        guard isStillCurrent else { return }
        if output.sendsTags, sentTags != chunk.tags { openDevice.device.setTags(chunk.tags) }
        sentTags = chunk.tags
        if openDevice.isUnused { Log.info("the output \"\(output.name)\" is open as \(openDevice.description)") }
        if lastFailure != nil { Log.info("the output \"\(output.name)\" works again") }
        lastFailure = nil
        busyUntil = max(busyUntil, .now)
        try openDevice.add(chunk, filteringAs: planner.filterInput(for: chunk.block))
    }

    /// Offers the device what has been added, and tells the timeline how much is still to be heard.
    private func send() throws {
        guard let openDevice else { return }
        let underrunsBefore = openDevice.device.underrunCount
        let hasSent = try openDevice.send()
        if openDevice.device.underrunCount > underrunsBefore { reportUnderrun() }
        let backlog = openDevice.backlogSeconds
        let isRunning = openDevice.device.isRunning
        // A device is not late until it could have played what it holds.
        if hasSent { busyUntil = .now + min(.seconds(backlog), Self.stallTime) }
        timeline.change { timeline in
            timeline.note(backlog: backlog, isRunning: isRunning, of: cursor, generation: transport.generation)
        }
    }

    private func reportUnderrun() {
        if let lastUnderrunReport, .now - lastUnderrunReport < Self.timeBetweenUnderrunReports { return }
        lastUnderrunReport = .now
        Log.warning("the output \"\(output.name)\" had an underrun: its sound came too late, which left a gap")
    }

    /// Plays out the last track, and tells the timeline once all has been heard.
    private func drain() throws -> TimeSpan? {
        if let openDevice {
            let untilDrain = backlog - Self.drainTime - openDevice.device.leadTime
            let isTooEarly = untilDrain > Self.drainSlack && openDevice.device.isRunning
            if isTooEarly { return min(untilDrain, try waitForDevice()) }
            let isDrained = try openDevice.drain()
            guard isDrained else { return try waitForDevice() }
        }
        busyUntil = .now
        timeline.change { $0.noteDrained(cursor) }
        return nil
    }

    // MARK: The device

    /// Opens the device in a format that suits a chunk. Nil while it opens, or plays the last of another format.
    private func readyDevice(for chunk: Chunk) throws -> OpenDevice? {
        let wanted = planner.request(for: chunk.block)
        if let openDevice, !openDevice.suits(wanted, isFadedIn: chunk.isFadedIn) {
            let isDrained = try openDevice.drain()
            guard isDrained else { return nil }
            self.openDevice = nil
        }
        if openDevice == nil {
            openDevice = try OpenDevice(wanted, of: output, planner: planner, wakeSignal: wakeSignal)
            sentTags = nil
            busyUntil = .now
        }
        return try openDevice?.device.isReady() == true ? openDevice : nil
    }

    /// Returns how long to wait for a device that takes nothing now. Throws if that has gone on for too long.
    private func waitForDevice() throws -> TimeSpan {
        let lateness = Instant.now - busyUntil
        guard lateness < Self.failureTime else { throw Failure(.system, "the device does not respond") }
        if lateness >= Self.stallTime { timeline.change { $0.noteStalled(cursor) } }
        return openDevice?.device.retryInterval ?? Self.stallTime
    }

    private func fail(_ error: any Error) {
        let message = "Failed to play on \"\(output.name)\" (\(output.plugin)): \(error)"
        if message != lastFailure { Log.warning(message) }
        lastFailure = message
        nextAttempt = .now + Self.retryTime
        openDevice = nil
        timeline.change { $0.fail(cursor, because: message) }
    }
}
