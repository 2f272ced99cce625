import CALSA
import Model
import Platform

/// An open playback handle of libasound, whose calls do not block.
final class ALSAHandle {
    /// How to open a card.
    struct Settings: Sendable {
        var device: Bytes = "default"
        var bufferTime: TimeSpan = .milliseconds(500)
        /// Nil for a quarter of the buffer.
        var periodTime: TimeSpan?
        /// libasound would resample coarsely, and drop the channels that a card lacks.
        var mode: Int32 = SND_PCM_NONBLOCK | SND_PCM_NO_AUTO_RESAMPLE | SND_PCM_NO_AUTO_CHANNELS
        var closesOnPause: Bool = true
        /// Whether the card plays silence through a pause and after a stop, so that an amplifier stays locked to it.
        var isAlwaysOn: Bool = false

        /// The same, with libasound kept from converting samples or applying a volume.
        var forDSD: Settings {
            var settings = self
            settings.mode |= SND_PCM_NO_AUTO_FORMAT | SND_PCM_NO_SOFTVOL
            return settings
        }
    }

    let settings: Settings
    let pcm: OpaquePointer?
    /// Whether the card has run dry since this was last reset.
    var hasUnderrun: Bool = false

    init(_ settings: Settings) throws(ALSAError) {
        alsa_silence()
        var pcm: OpaquePointer?
        let status = settings.device.withCString { snd_pcm_open(&pcm, $0, SND_PCM_STREAM_PLAYBACK, settings.mode) }
        try ALSAError.check("open the ALSA device \"\(settings.device)\"", status)
        self.settings = settings
        self.pcm = pcm
    }

    deinit { snd_pcm_close(pcm) }

    var isRunning: Bool { snd_pcm_state(pcm) == SND_PCM_STATE_RUNNING }

    /// Whether it is the card itself, with no plugin between that could mix or convert.
    var isDirect: Bool { snd_pcm_type(pcm) == SND_PCM_TYPE_HW }

    /// The frames that were written and are not yet heard. After an underrun there are none.
    var delayFrames: Int {
        var frames = 0
        let status = snd_pcm_delay(pcm, &frames)
        let isDry = status < 0 || snd_pcm_state(pcm) == SND_PCM_STATE_XRUN
        return isDry ? 0 : max(0, frames)
    }

    /// The number of the card that the device leads to. Nil for a plugin that has none.
    var cardNumber: Int? {
        var info: OpaquePointer?
        guard snd_pcm_info_malloc(&info) == 0 else { return nil }
        defer { snd_pcm_info_free(info) }
        let number = snd_pcm_info(pcm, info) == 0 ? snd_pcm_info_get_card(info) : -1
        return number < 0 ? nil : Int(number)
    }

    /// How many frames the card has room for. One that was stopped is made ready first.
    func freeFrames() throws(ALSAError) -> Int {
        if snd_pcm_state(pcm) == SND_PCM_STATE_SETUP { try check("prepare", snd_pcm_prepare(pcm)) }
        let frames = snd_pcm_avail(pcm)
        guard frames < 0 else { return frames }
        try recover(from: frames)
        return max(0, snd_pcm_avail(pcm))
    }

    /// Returns the number of frames taken.
    func write(_ bytes: ArraySlice<UInt8>, frameBytes: Int) throws(ALSAError) -> Int {
        guard bytes.count >= frameBytes else { return 0 }
        let frames = bytes.withUnsafeBytes { snd_pcm_writei(pcm, $0.baseAddress, UInt($0.count / frameBytes)) }
        if frames < 0 { try recover(from: frames) }
        return max(0, frames)
    }

    func start() { if snd_pcm_state(pcm) == SND_PCM_STATE_PREPARED { snd_pcm_start(pcm) } }

    func drop() { snd_pcm_drop(pcm) }

    /// Deals with a failed call. An underrun or the machine's sleep only needs a fresh start.
    private func recover(from status: Int) throws(ALSAError) {
        let code = Int32(clamping: status)
        switch -code {
        case EAGAIN, EINTR: return
        case EPIPE, ESTRPIPE:
            hasUnderrun = -code == EPIPE
            try check("write to", snd_pcm_prepare(pcm))
        default: try check("write to", code)
        }
    }

    func check(_ verb: String, _ status: Int32) throws(ALSAError) {
        try ALSAError.check("\(verb) the ALSA device \"\(settings.device)\"", status)
    }
}
