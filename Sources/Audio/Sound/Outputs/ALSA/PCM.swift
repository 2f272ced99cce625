import CALSA
import Model
import Platform

/// An open playback handle of libasound, whose calls do not block.
final class PCM {
    struct Settings: Sendable {
        var device: Bytes = "default"
        /// In microseconds.
        var bufferTime: Int = 500_000
        var periodTime: Int?
        var mode: Int32 = SND_PCM_NONBLOCK
    }

    /// What a card has agreed to.
    struct Agreement {
        let format: AudioFormat
        let layout: FrameLayout
        let bufferFrames: Int
        let periodFrames: Int
    }

    private typealias Encoding = (code: snd_pcm_format_t, sample: SampleFormat)

    private static let encodings: [Encoding] = [
        (SND_PCM_FORMAT_S8, .int8), (SND_PCM_FORMAT_S16_LE, .int16), (SND_PCM_FORMAT_S24_LE, .int24),
        (SND_PCM_FORMAT_S24_3LE, .int24), (SND_PCM_FORMAT_S32_LE, .int32), (SND_PCM_FORMAT_FLOAT_LE, .float),
    ]
    /// ALSA has the rear pair before the center and the subwoofer.
    private static let channelOrders: [Int: [Int]] = [
        5: [0, 1, 3, 4, 2], 6: [0, 1, 4, 5, 2, 3], 8: [0, 1, 4, 5, 2, 3, 6, 7],
    ]
    /// It has no layout for three front channels or for 6.1, which go to the speakers of a larger one.
    private static let widerLayouts: [Int: Int] = [3: 6, 7: 8]

    private let settings: Settings
    private let handle: OpaquePointer?

    init(_ settings: Settings) throws(ALSAError) {
        alsa_silence()
        var handle: OpaquePointer?
        let status = settings.device.withCString { snd_pcm_open(&handle, $0, SND_PCM_STREAM_PLAYBACK, settings.mode) }
        try ALSAError.check("open the ALSA device \"\(settings.device)\"", status)
        (self.settings, self.handle) = (settings, handle)
    }

    deinit { snd_pcm_close(handle) }

    var isRunning: Bool { snd_pcm_state(handle) == SND_PCM_STATE_RUNNING }

    /// Written and not yet heard. After an underrun, nothing is.
    var delay: Int {
        var frames = 0
        return snd_pcm_delay(handle, &frames) < 0 || snd_pcm_state(handle) == SND_PCM_STATE_XRUN ? 0 : max(0, frames)
    }

    /// In frames.
    func room() throws(ALSAError) -> Int {
        if snd_pcm_state(handle) == SND_PCM_STATE_SETUP { try check("prepare", snd_pcm_prepare(handle)) }
        let frames = snd_pcm_avail(handle)
        guard frames < 0 else { return frames }
        try recover(from: frames)
        return max(0, snd_pcm_avail(handle))
    }

    /// Returns the number of frames taken.
    func write(_ bytes: ArraySlice<UInt8>, frameBytes: Int) throws(ALSAError) -> Int {
        guard bytes.count >= frameBytes else { return 0 }
        let frames = bytes.withUnsafeBytes { snd_pcm_writei(handle, $0.baseAddress, UInt($0.count / frameBytes)) }
        if frames < 0 { try recover(from: frames) }
        return max(0, frames)
    }

    func start() { if snd_pcm_state(handle) == SND_PCM_STATE_PREPARED { snd_pcm_start(handle) } }

    func drop() { snd_pcm_drop(handle) }

    /// An underrun or the machine's sleep only needs a fresh start.
    private func recover(from status: Int) throws(ALSAError) {
        let code = Int32(clamping: status)
        if code == -EAGAIN || code == -EINTR { return }
        try check("write to", code == -EPIPE || code == -ESTRPIPE ? snd_pcm_prepare(handle) : code)
    }

    private func check(_ verb: String, _ status: Int32) throws(ALSAError) {
        try ALSAError.check("\(verb) the ALSA device \"\(settings.device)\"", status)
    }

    // MARK: Negotiation

    func configure(near wanted: AudioFormat) throws -> Agreement {
        var space: OpaquePointer?
        try check("set up", snd_pcm_hw_params_malloc(&space))
        defer { snd_pcm_hw_params_free(space) }
        try check("set up", snd_pcm_hw_params_any(handle, space))
        try check("interleave on", snd_pcm_hw_params_set_access(handle, space, SND_PCM_ACCESS_RW_INTERLEAVED))

        // The narrowest encoding that loses nothing, or else the widest.
        let choices = Self.encodings.filter { $0.sample.holds(wanted.sample) } + Self.encodings.reversed()
        let encoding = choices.first { snd_pcm_hw_params_test_format(handle, space, $0.code) == 0 } ?? choices[0]
        try check("find a sample format for", snd_pcm_hw_params_set_format(handle, space, encoding.code))

        let least = Self.widerLayouts[wanted.channels] ?? wanted.channels
        let counts = Array(least...AudioFormat.channelCounts.upperBound) + (1..<least).reversed()
        let channels = counts.first { snd_pcm_hw_params_test_channels(handle, space, UInt32($0)) == 0 } ?? least
        try check("find a channel count for", snd_pcm_hw_params_set_channels(handle, space, UInt32(channels)))

        var rate = UInt32(wanted.rate)
        try check("find a sample rate for", snd_pcm_hw_params_set_rate_near(handle, space, &rate, nil))
        guard let format = AudioFormat(rate: Int(rate), sample: encoding.sample, channels: channels) else {
            throw Failure(.system, "the ALSA device \"\(settings.device)\" asks for a rate of \(rate) Hz")
        }

        // A card that refuses these times plays with its own.
        var bufferTime = UInt32(clamping: settings.bufferTime)
        snd_pcm_hw_params_set_buffer_time_near(handle, space, &bufferTime, nil)
        var periodTime = min(settings.periodTime.map(UInt32.init(clamping:)) ?? bufferTime / 4, bufferTime / 2)
        snd_pcm_hw_params_set_period_time_near(handle, space, &periodTime, nil)
        try check("set up", snd_pcm_hw_params(handle, space))

        var (buffer, period): (UInt, UInt) = (0, 0)
        try check("set up", snd_pcm_get_params(handle, &buffer, &period))
        try setStartThreshold(period)
        let isPacked = encoding.code == SND_PCM_FORMAT_S24_3LE
        return Agreement(
            format: format, layout: FrameLayout(format, packs24Bits: isPacked, order: Self.channelOrders[channels]),
            bufferFrames: Int(clamping: buffer), periodFrames: Int(clamping: period))
    }

    private func setStartThreshold(_ frames: UInt) throws(ALSAError) {
        var parameters: OpaquePointer?
        try check("set up", snd_pcm_sw_params_malloc(&parameters))
        defer { snd_pcm_sw_params_free(parameters) }
        try check("set up", snd_pcm_sw_params_current(handle, parameters))
        try check("set up", snd_pcm_sw_params_set_start_threshold(handle, parameters, frames))
        try check("set up", snd_pcm_sw_params(handle, parameters))
    }
}
