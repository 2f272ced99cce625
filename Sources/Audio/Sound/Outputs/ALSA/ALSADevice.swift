import Model
import Platform

/// A pause empties the card, so that it can be closed; what was not heard is kept here and written again.
final class ALSADevice: Device {
    /// How much a sound server behind ALSA may hold beyond the buffer.
    private static let extraDelaySeconds: Double = 0.5

    let format: AudioFormat

    private let settings: PCM.Settings
    private let closesOnPause: Bool
    private var pcm: PCM?
    private var agreement: PCM.Agreement
    /// The latest sound that the card took.
    private var recent: [UInt8] = []
    private var unheard: ArraySlice<UInt8> = []
    /// The frames of silence that follow the sound in the card, while it drains.
    private var padding: Int = 0

    init(_ settings: PCM.Settings, near wanted: AudioFormat, closes: Bool) throws {
        let pcm = try PCM(settings)
        agreement = try pcm.configure(near: wanted)
        (self.settings, self.pcm, closesOnPause, format) = (settings, pcm, closes, agreement.format)
    }

    private var framesInCard: Int { max(0, (pcm?.delay ?? 0) - padding) }

    var queuedFrames: Int { framesInCard + unheard.count / format.frameBytes }
    var isRunning: Bool { pcm?.isRunning ?? false }

    var retryInterval: Double? {
        // After an underrun, a card may refuse more while it holds much less than its buffer.
        let beforeRunningLow = min(agreement.bufferFrames * 2 / 5, max(framesInCard / 2, agreement.periodFrames / 8))
        let frames = padding > 0 ? min(framesInCard, agreement.periodFrames) : beforeRunningLow
        return format.seconds(frames: frames).clamped(to: 0.001...0.25)
    }

    func write(_ bytes: ArraySlice<UInt8>) throws -> Int { try catchUp() ? try play(bytes) : 0 }

    /// ALSA's own drain either blocks or cannot be called off, so silence pushes the last period out.
    func drain() throws -> Bool {
        guard try catchUp() else { return false }
        if framesInCard == 0 {
            discard()
            return true
        }
        let missing = max(0, 2 * agreement.periodFrames - padding)
        padding += try send([UInt8](repeating: 0, count: missing * format.frameBytes)[...])
        pcm?.start()
        return false
    }

    func discard() {
        pcm?.drop()
        (recent, unheard, padding) = ([], [], 0)
    }

    func setPaused(_ paused: Bool) {
        guard paused else { return }
        let kept = recent.suffix(framesInCard * format.frameBytes) + unheard
        discard()
        unheard = kept
        if closesOnPause { pcm = nil }
    }

    /// Returns whether all that a pause took out is back in the card.
    private func catchUp() throws -> Bool {
        if pcm == nil {
            let pcm = try PCM(settings)
            agreement = try pcm.configure(near: format)
            guard agreement.format == format else { throw Failure(.system, "the card no longer plays \(format)") }
            self.pcm = pcm
        }
        if !unheard.isEmpty { unheard = unheard.dropFirst(try play(unheard)) }
        return unheard.isEmpty
    }

    private func play(_ bytes: ArraySlice<UInt8>) throws -> Int {
        let count = try send(bytes) * format.frameBytes
        guard count > 0 else { return 0 }
        recent += repeatElement(0, count: padding * format.frameBytes)
        recent += bytes.prefix(count)
        padding = 0
        let limit = (agreement.bufferFrames + format.frames(seconds: Self.extraDelaySeconds)) * format.frameBytes
        if recent.count > limit * 3 / 2 { recent.removeFirst(recent.count - limit) }
        return count
    }

    /// Returns the number of frames taken.
    private func send(_ bytes: ArraySlice<UInt8>) throws -> Int {
        guard let pcm else { return 0 }
        let frames = min(bytes.count / format.frameBytes, try pcm.room())
        let layout = agreement.layout
        return try pcm.write(layout.apply(to: bytes.prefix(frames * format.frameBytes)), frameBytes: layout.frameBytes)
    }
}
