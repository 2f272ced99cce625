import Model
import Platform

/// The thread that carries sound from the timeline to one device. Its only wait is on its bell, so every
/// order takes effect at once.
final class Playout {
    /// A stop is often followed by a play, which need not open the device again.
    private static let lingerSeconds: Double = 1
    private static let retrySeconds: Double = 1
    /// After this long without progress the other outputs go on alone, and after the longer time it has failed.
    private static let stallSeconds: Double = 1
    private static let deadSeconds: Double = 8
    /// Until this little is left to hear, a late next track can still join without a gap.
    private static let drainSeconds: Double = 0.15

    private let seat: Int
    private let output: Output
    private let settings: SoundSettings
    private let bell: WakeSignal
    private let timeline: SharedTimeline

    private var orders: Orders = Orders()
    private var channel: Channel?
    private var sentTags: Tags?
    private var lastProgress: Double = 0
    private var retryTime: Double = 0
    private var lastFailure: String?

    init(seat: Int, output: Output, settings: SoundSettings, bell: WakeSignal, timeline: SharedTimeline) {
        (self.seat, self.output, self.settings, self.bell, self.timeline) = (seat, output, settings, bell, timeline)
    }

    func run() {
        output.mixer.attach(bell)
        while let latest = timeline.change({ $0.orders(for: seat) }) {
            follow(latest)
            bell.wait(seconds: work())
        }
        channel = nil
    }

    private func follow(_ latest: Orders) {
        if latest.cut != orders.cut { channel?.discard() }
        if latest.cut != orders.cut || latest.mode != orders.mode {
            channel?.device.setPaused(latest.mode == .paused)
            lastProgress = Time.monotonic + min(channel?.backlog ?? 0, Self.stallSeconds)
            retryTime = 0
        }
        orders = latest
        if let percent = output.mixer.takeHardwareRequest() { channel?.device.setVolume(percent) }
    }

    /// Does all that can be done now, and returns how long to sleep unless the bell rings.
    private func work() -> Double? {
        let now = Time.monotonic
        switch orders.mode {
        case .paused:
            return nil
        case .stopped:
            if now >= lastProgress + Self.lingerSeconds { channel = nil }
            return channel.map { _ in lastProgress + Self.lingerSeconds - now }
        case .playing:
            guard now >= retryTime else { return retryTime - now }
            do {
                let wait = try play()
                guard let news = timeline.change({ $0.secondsToNews }) else { return wait }
                return min(wait ?? .infinity, max(news, 0.005))
            } catch {
                fail(error)
                return Self.retrySeconds
            }
        }
    }

    private func play() throws -> Double? {
        while true {
            if channel?.isGathering != true, try !send() { return try waitForDevice() }
            switch timeline.change({ $0.supply(for: seat, cut: orders.cut) }) {
            case .sound(let portion):
                guard let channel = try openChannel(for: portion) else { return try waitForDevice() }
                guard timeline.change({ $0.take(portion, for: seat) }) else { continue }
                if output.sendsTags, sentTags != portion.tags { channel.device.setTags(portion.tags) }
                if lastFailure.take() != nil { Log.info("the output \"\(output.name)\" works again") }
                (sentTags, lastProgress) = (portion.tags, max(lastProgress, Time.monotonic))
                try channel.add(portion, for: output)
            case .nothingYet, .end(isFollowed: true):
                guard try send() else { return try waitForDevice() }
                lastProgress = Time.monotonic + (channel?.backlog ?? 0)
                return nil
            case .end(isFollowed: false):
                return try send() ? finish() : waitForDevice()
            }
        }
    }

    /// Returns whether the device has taken everything.
    private func send() throws -> Bool {
        guard let channel else { return true }
        let hasSent = try channel.send()
        let (backlog, isRunning) = (channel.backlog, channel.device.isRunning)
        // A device is not late until it could have played what it holds.
        if hasSent { lastProgress = Time.monotonic + min(backlog, Self.stallSeconds) }
        timeline.change { $0.note(backlog: backlog, isRunning: isRunning, of: seat, cut: orders.cut) }
        return !channel.hasUnsent
    }

    private func finish() throws -> Double? {
        if let channel {
            let spare = channel.backlog - Self.drainSeconds
            if spare > 0.01, channel.device.isRunning { return min(spare, try waitForDevice()) }
            guard try channel.drain() else { return try waitForDevice() }
        }
        lastProgress = Time.monotonic
        timeline.change { $0.noteDrained(seat) }
        return nil
    }

    /// Nil while the device opens, or plays the last of another format.
    private func openChannel(for portion: Portion) throws -> Channel? {
        let wanted = output.format.applied(to: settings.format.applied(to: portion.block.format))
        if let channel, !channel.suits(wanted, isFadedIn: portion.isFadedIn) {
            guard try channel.drain() else { return nil }
            self.channel = nil
        }
        if channel == nil {
            let device = try output.driver.open(wanted, mixer: output.mixer, bell: bell)
            channel = Channel(device: device, wanted: wanted, quality: settings.resamplerQuality)
            (sentTags, lastProgress) = (nil, Time.monotonic)
        }
        return try channel?.device.isReady() == true ? channel : nil
    }

    private func waitForDevice() throws -> Double {
        let stalled = Time.monotonic - lastProgress
        guard stalled < Self.deadSeconds else { throw Failure(.system, "the device does not respond") }
        if stalled >= Self.stallSeconds { timeline.change { $0.stepAside(seat) } }
        return channel?.device.retryInterval ?? Self.stallSeconds
    }

    private func fail(_ error: any Error) {
        let message = "Failed to play on \"\(output.name)\" (\(output.plugin)): \(error)"
        if message != lastFailure { Log.warning(message) }
        (channel, lastFailure, retryTime) = (nil, message, Time.monotonic + Self.retrySeconds)
        timeline.change { $0.fail(seat, because: message) }
    }
}
