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
    /// The silence before and after DSD, in which a DAC locks on to it and lets go of it without a pop.
    private static let dsdMarginSeconds: Double = 0.05

    let format: AudioFormat
    let handover: Handover
    private(set) var underrunCount: Int = 0

    /// The DSD that it plays, with the bytes a second as its rate. Nil for PCM.
    private let dsd: AudioFormat?
    private var dopMarker: DoPMarker?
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
    private var isPaused: Bool = false

    convenience init(_ settings: ALSAHandle.Settings, near wanted: AudioFormat, mixer: ALSAMixer) throws {
        let handle = try ALSAHandle(settings)
        self.init(handle, negotiated: try handle.configure(near: wanted), mixer: mixer)
    }

    /// Nil if the card takes the DSD in none of these ways.
    convenience init?(
        _ settings: ALSAHandle.Settings, dsd: AudioFormat, trying transports: [DSDTransport], mixer: ALSAMixer
    ) throws {
        let handle = try ALSAHandle(settings)
        for transport in transports {
            guard let negotiated = try handle.configure(dsd: dsd, as: transport) else { continue }
            self.init(handle, negotiated: negotiated, dsd: dsd, transport: transport, mixer: mixer)
            return
        }
        return nil
    }

    private init(
        _ handle: ALSAHandle, negotiated: ALSAHandle.NegotiatedFormat, dsd: AudioFormat? = nil,
        transport: DSDTransport? = nil, mixer: ALSAMixer
    ) {
        self.handle = handle
        self.negotiated = negotiated
        self.dsd = dsd
        self.mixer = mixer
        settings = handle.settings
        format = negotiated.format
        handover = Handover(
            format: negotiated.cardFormat, dsdTransport: transport, unseenPart: handle.isDirect ? nil : .alsaPlugin)
        dopMarker = transport == .dop ? DoPMarker(for: negotiated.cardFormat) : nil
        mixer.noteOpening(ofCard: handle.cardNumber)
    }

    private var framesInCard: Int { max(0, (handle?.delayFrames ?? 0) - paddingFrames) }

    private var silence: UInt8 { dsd == nil ? 0 : DSDTransport.silence }
    private var marginFrames: Int { dsd == nil ? 0 : format.frames(seconds: Self.dsdMarginSeconds) }

    var queuedFrames: Int { framesInCard + unheard.count / format.frameBytes }
    var isRunning: Bool { handle?.isRunning ?? false }
    var staysOpen: Bool { settings.isAlwaysOn && !settings.closesOnPause }

    var retryInterval: TimeSpan? {
        let isDraining = paddingFrames > 0
        let frames = isDraining ? min(framesUntilDrained, negotiated.periodFrames) : framesUntilRefill
        return sleepTime(frames: frames)
    }

    private func sleepTime(frames: Int) -> TimeSpan {
        TimeSpan.seconds(format.seconds(frames: frames)).clamped(to: Self.retryIntervals)
    }

    /// DSD is over only once its margin of silence has been played too.
    private var framesUntilDrained: Int {
        max(0, (handle?.delayFrames ?? 0) + min(0, marginFrames - paddingFrames))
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
        if framesUntilDrained == 0 {
            if !staysOpen { empty() }
            return true
        }
        try padWithSilence()
        return false
    }

    func idle() throws -> TimeSpan? {
        guard staysOpen, let handle else { return restOnceSilent() }
        paddingFrames = handle.delayFrames
        try padWithSilence()
        return sleepTime(frames: negotiated.periodFrames / 2)
    }

    /// Stops the card before the silence after DSD runs out, and closes it for a pause. Returns how long that waits.
    private func restOnceSilent() -> TimeSpan? {
        guard let handle else { return nil }
        if dsd != nil, paddingFrames > 0 {
            let frames = handle.delayFrames - marginFrames
            if frames > 0, isRunning { return sleepTime(frames: frames) }
            handle.drop()
            paddingFrames = 0
        }
        if isPaused, settings.closesOnPause { self.handle = nil }
        return nil
    }

    private func padWithSilence() throws { try pad(to: Self.drainPeriods * negotiated.periodFrames + marginFrames) }

    private func pad(to frames: Int) throws {
        try addSilence(frames: max(0, frames - paddingFrames))
        handle?.start()
        // Silence that came late was no loss.
        handle?.hasUnderrun = false
    }

    private func addSilence(frames: Int) throws {
        paddingFrames += try send(ArraySlice(repeating: silence, count: frames * format.frameBytes))
    }

    func discard() {
        empty()
        // A card that has failed says so at the next write.
        if dsd != nil { try? pad(to: 2 * marginFrames) }
    }

    private func empty() {
        handle?.drop()
        recent = []
        unheard = []
        paddingFrames = 0
    }

    func setPaused(_ paused: Bool) {
        isPaused = paused
        guard paused else { return }
        let kept = recent.suffix(framesInCard * format.frameBytes) + unheard
        discard()
        unheard = kept
    }

    /// Opens the card if a pause closed it, and gives it as much of `unheard` as it takes.
    private func restoreAfterPause() throws {
        if handle == nil {
            let handle = try ALSAHandle(settings)
            negotiated = try configureAgain(handle)
            self.handle = handle
            mixer.noteOpening(ofCard: handle.cardNumber)
        }
        if !unheard.isEmpty { unheard = unheard.dropFirst(try play(unheard)) }
    }

    private func configureAgain(_ handle: ALSAHandle) throws -> ALSAHandle.NegotiatedFormat {
        let again =
            if let dsd, let transport = handover.dsdTransport {
                try handle.configure(dsd: dsd, as: transport)
            } else {
                try handle.configure(near: format)
            }
        guard let again, again.cardFormat == negotiated.cardFormat else {
            throw Failure(.system, "the card no longer plays \(format)")
        }
        return again
    }

    /// Writes sound and keeps a copy for a pause. Returns the number of bytes taken.
    private func play(_ bytes: ArraySlice<UInt8>) throws -> Int {
        let needsLeadIn = dsd != nil && recent.isEmpty && (handle?.delayFrames ?? 0) < marginFrames / 2
        if needsLeadIn { try addSilence(frames: marginFrames) }
        let count = try send(bytes) * format.frameBytes
        if handle?.hasUnderrun == true, paddingFrames == 0 { underrunCount += 1 }
        handle?.hasUnderrun = false
        guard count > 0 else { return 0 }
        recent += repeatElement(silence, count: paddingFrames * format.frameBytes)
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
        let due = bytes.prefix(frames * format.frameBytes)
        let layout = negotiated.layout
        let taken = try handle.write(layout.apply(to: dopMarker?.mark(due) ?? due), frameBytes: layout.frameBytes)
        dopMarker?.noteSent(frames: taken)
        return taken
    }
}
