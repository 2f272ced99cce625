import Model

/// Brings sound to its level, and to a device's channels and rate. A step that is not needed is left out.
struct FormatConverter {
    private let target: AudioFormat
    private let quality: SoundSettings.ResamplerQuality
    /// The format that `matrix` and `resampler` are set up for.
    private var source: AudioFormat?
    private var matrix: ChannelMatrix?
    /// The resampler lives on from track to track while the rate stays, so that the seam cannot be heard.
    private var resampler: Resampler?
    /// Whether the target holds every sample of the last sound as it is.
    private(set) var isExact: Bool = true
    /// Each step's result. The storage is used again for the next sound.
    private var scaled: [Double] = []
    private var mixed: [Double] = []
    private var resampled: [Double] = []

    init(to target: AudioFormat, quality: SoundSettings.ResamplerQuality) {
        self.target = target
        self.quality = quality
    }

    var heldFrames: Int { resampler?.heldFrames ?? 0 }
    /// A converter to the same format that holds nothing back.
    var fresh: FormatConverter { FormatConverter(to: target, quality: quality) }

    /// What the resampler holds back, unless sound at its own rate follows. It must be taken before `convert`.
    mutating func takeTail(before format: AudioFormat?) throws -> ArraySlice<Double> {
        guard let resampler, resampler.inputRate != format?.rate else { return [] }
        self.resampler = nil
        source = nil
        try resampler.finish(into: &resampled)
        return resampled[...]
    }

    mutating func convert(_ sound: ScaledSamples) throws -> ArraySlice<Double> {
        if sound.format != source { try prepare(for: sound.format) }
        let onlyCopies = sound.isUnchanged && resampler == nil && matrix?.isExact != false
        isExact = onlyCopies && target.sample.holds(sound.format.sample)
        var samples = sound.isUnchanged ? sound.samples : scale(sound)
        if let matrix {
            matrix.apply(to: samples, into: &mixed)
            samples = mixed[...]
        }
        guard let resampler else { return samples }
        try resampler.process(samples, into: &resampled)
        return resampled[...]
    }

    private mutating func scale(_ sound: ScaledSamples) -> ArraySlice<Double> {
        scaled.removeAll(keepingCapacity: true)
        scaled += sound.samples
        sound.fade.apply(to: &scaled, channels: sound.format.channels, gain: sound.replayGain)
        return scaled[...]
    }

    private mutating func prepare(for format: AudioFormat) throws {
        if resampler == nil, format.rate != target.rate {
            resampler = try Resampler(from: format.rate, to: target, quality: quality)
        }
        matrix = format.channels == target.channels ? nil : ChannelMatrix(from: format.channels, to: target.channels)
        source = format
    }
}
