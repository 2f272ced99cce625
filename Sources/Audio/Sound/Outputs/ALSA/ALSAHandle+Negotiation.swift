import CALSA
import Model
import Platform

/// Agreeing on a format with a card. Each step narrows `space`, libasound's set of configurations that are still open.
extension ALSAHandle {
    /// What a card has agreed to.
    struct NegotiatedFormat {
        /// For DSD, its samples are the card's words.
        let format: AudioFormat
        /// The format that `layout` takes. It differs only for DoP.
        let cardFormat: AudioFormat
        let layout: FrameLayout
        let bufferFrames: Int
        let periodFrames: Int
    }

    /// One of ALSA's sample formats, and ours that it carries.
    struct Encoding {
        let code: snd_pcm_format_t
        let sample: SampleFormat

        var isPacked: Bool { snd_pcm_format_physical_width(code) == 24 }
        var isBigEndian: Bool { snd_pcm_format_big_endian(code) == 1 }
    }

    /// The narrowest comes first.
    static let encodings: [Encoding] = [
        Encoding(code: SND_PCM_FORMAT_S8, sample: .int8),
        Encoding(code: SND_PCM_FORMAT_S16_LE, sample: .int16),
        Encoding(code: SND_PCM_FORMAT_S16_BE, sample: .int16),
        Encoding(code: SND_PCM_FORMAT_S24_LE, sample: .int24),
        Encoding(code: SND_PCM_FORMAT_S24_3LE, sample: .int24),
        Encoding(code: SND_PCM_FORMAT_S24_BE, sample: .int24),
        Encoding(code: SND_PCM_FORMAT_S24_3BE, sample: .int24),
        Encoding(code: SND_PCM_FORMAT_S32_LE, sample: .int32),
        Encoding(code: SND_PCM_FORMAT_S32_BE, sample: .int32),
        Encoding(code: SND_PCM_FORMAT_FLOAT_LE, sample: .float),
        Encoding(code: SND_PCM_FORMAT_FLOAT_BE, sample: .float),
    ]
    /// Our channels in ALSA's order, by their count. ALSA has the rear pair before the center and the subwoofer.
    private static let channelOrders: [Int: [Int]] = [
        5: [0, 1, 3, 4, 2], 6: [0, 1, 4, 5, 2, 3], 8: [0, 1, 4, 5, 2, 3, 6, 7],
    ]
    /// ALSA has no layout for three front channels or for 6.1, which go to the speakers of a larger one.
    static let widerLayouts: [Int: Int] = [3: 6, 7: 8]
    /// The most channels that a studio's card may insist on.
    private static let mostCardChannels: Int = 256

    func configure(near wanted: AudioFormat) throws -> NegotiatedFormat {
        try withWholeSpace { try configure(near: wanted, in: $0) }
    }

    func withWholeSpace<Result>(_ narrow: (OpaquePointer?) throws -> Result) throws -> Result {
        var space: OpaquePointer?
        try check("set up", snd_pcm_hw_params_malloc(&space))
        defer { snd_pcm_hw_params_free(space) }
        try check("set up", snd_pcm_hw_params_any(pcm, space))
        try check("interleave on", snd_pcm_hw_params_set_access(pcm, space, SND_PCM_ACCESS_RW_INTERLEAVED))
        return try narrow(space)
    }

    private func configure(near wanted: AudioFormat, in space: OpaquePointer?) throws -> NegotiatedFormat {
        let encoding = try chooseEncoding(near: wanted.sample, in: space)
        let cardChannels = try chooseChannels(near: wanted.channels, in: space)
        let hasKnownLayout = AudioFormat.channelCounts.contains(cardChannels)
        let channels = hasKnownLayout ? cardChannels : max(2, Self.widerLayouts[wanted.channels] ?? wanted.channels)
        let rate = try chooseRate(near: wanted.rate, in: space)
        guard let format = AudioFormat(rate: rate, sample: encoding.sample, channels: channels) else {
            throw Failure(.system, "the ALSA device \"\(settings.device)\" asks for a rate of \(rate) Hz")
        }
        return try commit(space, format: format, as: encoding, silentChannels: cardChannels - channels)
    }

    /// Sets the card up, once its encoding, channels and rate are chosen.
    func commit(_ space: OpaquePointer?, format: AudioFormat, as encoding: Encoding, silentChannels: Int = 0) throws
        -> NegotiatedFormat
    {
        requestTimes(in: space)
        try check("set up", snd_pcm_hw_params(pcm, space))

        var bufferFrames: UInt = 0
        var periodFrames: UInt = 0
        try check("set up", snd_pcm_get_params(pcm, &bufferFrames, &periodFrames))
        try setBehaviour(startThreshold: periodFrames)
        var cardFormat = format
        cardFormat.sample = encoding.sample
        let layout = FrameLayout(
            cardFormat, packs24Bits: encoding.isPacked, isBigEndian: encoding.isBigEndian,
            order: Self.channelOrders[format.channels], silentChannels: silentChannels)
        return NegotiatedFormat(
            format: format, cardFormat: cardFormat, layout: layout, bufferFrames: Int(clamping: bufferFrames),
            periodFrames: Int(clamping: periodFrames))
    }

    /// Takes the narrowest encoding that loses nothing, or else the widest.
    private func chooseEncoding(near wanted: SampleFormat, in space: OpaquePointer?) throws -> Encoding {
        let choices = Self.encodings.filter { $0.sample.holds(wanted) } + Self.encodings.reversed()
        let encoding = choices.first { snd_pcm_hw_params_test_format(pcm, space, $0.code) == 0 } ?? choices[0]
        try check("find a sample format for", snd_pcm_hw_params_set_format(pcm, space, encoding.code))
        return encoding
    }

    /// Takes the fewest channels that lose nothing, or else the most. Beyond eight, nobody knows where the speakers are.
    private func chooseChannels(near wanted: Int, in space: OpaquePointer?) throws -> Int {
        let least = Self.widerLayouts[wanted] ?? wanted
        let most = AudioFormat.channelCounts.upperBound
        let choices = Array(least...most) + (1..<least).reversed() + Array(most + 1...Self.mostCardChannels)
        let channels = choices.first { snd_pcm_hw_params_test_channels(pcm, space, UInt32($0)) == 0 } ?? least
        try check("find a channel count for", snd_pcm_hw_params_set_channels(pcm, space, UInt32(channels)))
        return channels
    }

    private func chooseRate(near wanted: Int, in space: OpaquePointer?) throws -> Int {
        var rate = UInt32(wanted)
        try check("find a sample rate for", snd_pcm_hw_params_set_rate_near(pcm, space, &rate, nil))
        return Int(rate)
    }

    /// Asks for the lengths of the buffer and of a period. A card that refuses them plays with its own.
    private func requestTimes(in space: OpaquePointer?) {
        var bufferTime = UInt32(clamping: settings.bufferTime.microseconds)
        snd_pcm_hw_params_set_buffer_time_near(pcm, space, &bufferTime, nil)
        let wantedPeriodTime = settings.periodTime.map { UInt32(clamping: $0.microseconds) } ?? bufferTime / 4
        var periodTime = min(wantedPeriodTime, bufferTime / 2)
        snd_pcm_hw_params_set_period_time_near(pcm, space, &periodTime, nil)
    }

    /// Has the card start by itself once it holds this many frames, and erase what it has played.
    /// A card notices an underrun late, and would meanwhile play its old sound again.
    private func setBehaviour(startThreshold frames: UInt) throws(ALSAError) {
        var parameters: OpaquePointer?
        try check("set up", snd_pcm_sw_params_malloc(&parameters))
        defer { snd_pcm_sw_params_free(parameters) }
        try check("set up", snd_pcm_sw_params_current(pcm, parameters))
        try check("set up", snd_pcm_sw_params_set_start_threshold(pcm, parameters, frames))
        var withoutEnd: UInt = 0
        try check("set up", snd_pcm_sw_params_get_boundary(parameters, &withoutEnd))
        try check("set up", snd_pcm_sw_params_set_silence_threshold(pcm, parameters, 0))
        try check("set up", snd_pcm_sw_params_set_silence_size(pcm, parameters, withoutEnd))
        try check("set up", snd_pcm_sw_params(pcm, parameters))
    }
}
