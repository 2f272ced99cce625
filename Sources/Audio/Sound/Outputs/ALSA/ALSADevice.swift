import Model
import Platform

/// An open sound card. A pause empties it, so that it can be closed; what was not heard is kept here and
/// written again.
final class ALSADevice: Device {
    /// How much a sound server behind ALSA may hold beyond the buffer.
    private static let extraDelaySeconds: Double = 0.5
    private static let retryIntervals: ClosedRange<TimeSpan> = TimeSpan.milliseconds(1)...TimeSpan.milliseconds(250)
    /// How many periods of silence push the last sound out, or keep an idle card running.
    private static let drainPeriods: Int = 2

    let format: AudioFormat
    private(set) var underrunCount: Int = 0

    private let settings: ALSAHandle.Settings
    private let mixer: ALSAMixer
    /// Nil while it is closed for a pause.
    private var handle: ALSAHandle?
    private var negotiated: ALSAHandle.NegotiatedFormat
    /// The latest sound that the card took.
    private var recent: [UInt8] = []
    /// What a pause took out of the card.
    private var unheard: ArraySlice<UInt8> = []
    /// The frames of silence that follow the sound in the card, while it drains or idles.
    private var paddingFrames: Int = 0

    init(_ settings: ALSAHandle.Settings, near wanted: AudioFormat, mixer: ALSAMixer) throws {
        let handle = try ALSAHandle(settings)
        negotiated = try handle.configure(near: wanted)
        self.settings = settings
        self.handle = handle
        self.mixer = mixer
        format = negotiated.format
        mixer.noteOpening(ofCard: handle.cardNumber)
    }

    private var framesInCard: Int { max(0, (handle?.delayFrames ?? 0) - paddingFrames) }

    var queuedFrames: Int { framesInCard + unheard.count / format.frameBytes }
    var isRunning: Bool { handle?.isRunning ?? false }
    var staysOpen: Bool { settings.isAlwaysOn && !settings.closesOnPause }

    var retryInterval: TimeSpan? {
        let isDraining = paddingFrames > 0
        let frames = isDraining ? min(framesInCard, negotiated.periodFrames) : framesUntilRefill
        return TimeSpan.seconds(format.seconds(frames: frames)).clamped(to: Self.retryIntervals)
    }

    /// How much the card may play before it is filled again. That depends on what it holds, because after an underrun
    /// a card may refuse more while it holds much less than its buffer.
    private var framesUntilRefill: Int {
        let most = negotiated.bufferFrames * 2 / 5
        let least = negotiated.periodFrames / 8
        return min(most, max(framesInCard / 2, least))
    }

    func write(_ bytes: ArraySlice<UInt8>) throws -> Int {
        try restoreAfterPause()
        return unheard.isEmpty ? try play(bytes) : 0
    }

    /// ALSA's own drain either blocks or cannot be called off, so silence pushes the last period out.
    func drain() throws -> Bool {
        try restoreAfterPause()
        guard unheard.isEmpty else { return false }
        if framesInCard == 0 {
            if !staysOpen { discard() }
            return true
        }
        try padWithSilence()
        return false
    }

    func idle() throws -> TimeSpan? {
        guard staysOpen, let handle else { return nil }
        paddingFrames = handle.delayFrames
        try padWithSilence()
        return TimeSpan.seconds(format.seconds(frames: negotiated.periodFrames / 2)).clamped(to: Self.retryIntervals)
    }

    private func padWithSilence() throws {
        let missing = max(0, Self.drainPeriods * negotiated.periodFrames - paddingFrames)
        paddingFrames += try send([UInt8](repeating: 0, count: missing * format.frameBytes)[...])
        handle?.start()
        // Silence that came late was no loss.
        handle?.hasUnderrun = false
    }

    func discard() {
        handle?.drop()
        recent = []
        unheard = []
        paddingFrames = 0
    }

    func setPaused(_ paused: Bool) {
        guard paused else { return }
        let kept = recent.suffix(framesInCard * format.frameBytes) + unheard
        discard()
        unheard = kept
        if settings.closesOnPause { handle = nil }
    }

    /// Opens the card if a pause closed it, and gives it as much of `unheard` as it takes.
    private func restoreAfterPause() throws {
        if handle == nil {
            let handle = try ALSAHandle(settings)
            negotiated = try handle.configure(near: format)
            guard negotiated.format == format else { throw Failure(.system, "the card no longer plays \(format)") }
            self.handle = handle
            mixer.noteOpening(ofCard: handle.cardNumber)
        }
        if !unheard.isEmpty { unheard = unheard.dropFirst(try play(unheard)) }
    }

    /// Writes sound and keeps a copy for a pause. Returns the number of bytes taken.
    private func play(_ bytes: ArraySlice<UInt8>) throws -> Int {
        let count = try send(bytes) * format.frameBytes
        if handle?.hasUnderrun == true, paddingFrames == 0 { underrunCount += 1 }
        handle?.hasUnderrun = false
        guard count > 0 else { return 0 }
        recent += repeatElement(0, count: paddingFrames * format.frameBytes)
        recent += bytes.prefix(count)
        paddingFrames = 0
        trimRecent()
        return count
    }

    /// Forgets what the card cannot hold any more. It lets half as much again gather first, to move bytes seldom.
    private func trimRecent() {
        let limit = (negotiated.bufferFrames + format.frames(seconds: Self.extraDelaySeconds)) * format.frameBytes
        if recent.count > limit * 3 / 2 { recent.removeFirst(recent.count - limit) }
    }

    /// Returns the number of frames taken.
    private func send(_ bytes: ArraySlice<UInt8>) throws -> Int {
        guard let handle else { return 0 }
        let frames = min(bytes.count / format.frameBytes, try handle.freeFrames())
        let layout = negotiated.layout
        return try handle.write(
            layout.apply(to: bytes.prefix(frames * format.frameBytes)), frameBytes: layout.frameBytes)
    }
}
