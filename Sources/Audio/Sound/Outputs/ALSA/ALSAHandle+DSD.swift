import CALSA
import Model

/// Agreeing on DSD with a card. Nothing can be converted, so the card takes it exactly or not at all.
extension ALSAHandle {
    private static let nativeEncodings: [Encoding] = [
        Encoding(code: SND_PCM_FORMAT_DSD_U8, sample: .int8),
        Encoding(code: SND_PCM_FORMAT_DSD_U32_BE, sample: .int32),
        Encoding(code: SND_PCM_FORMAT_DSD_U32_LE, sample: .int32),
        Encoding(code: SND_PCM_FORMAT_DSD_U16_BE, sample: .int16),
        Encoding(code: SND_PCM_FORMAT_DSD_U16_LE, sample: .int16),
    ]
    private static let dopEncodings: [Encoding] = encodings.filter { $0.sample == .int24 || $0.sample == .int32 }

    /// `dsd` counts bytes a second as its rate. Nil if the card does not take it that way.
    func configure(dsd: AudioFormat, as transport: DSDTransport) throws -> NegotiatedFormat? {
        guard Self.widerLayouts[dsd.channels] == nil else { return nil }
        for encoding in transport == .dop ? Self.dopEncodings : Self.nativeEncodings {
            var words = dsd
            words.sample = transport == .dop ? .int16 : encoding.sample
            words.rate = dsd.rate / words.sample.byteCount
            let negotiated = try withWholeSpace { space in
                let fits =
                    snd_pcm_hw_params_set_format(pcm, space, encoding.code) == 0
                    && snd_pcm_hw_params_set_channels(pcm, space, UInt32(words.channels)) == 0
                    && snd_pcm_hw_params_set_rate(pcm, space, UInt32(words.rate), 0) == 0
                return fits ? try commit(space, format: words, as: encoding) : nil
            }
            if let negotiated { return negotiated }
        }
        return nil
    }
}
