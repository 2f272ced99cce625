import Model

/// Some frames of one song, and the level to play them at.
struct Layer: Sendable {
    let samples: ArraySlice<Double>
    let format: AudioFormat
    var replayGain: Double = 1
    /// The level of a fade at the first frame, and after the last.
    var fade: (start: Double, end: Double) = (1, 1)

    var isUnchanged: Bool { replayGain == 1 && fade == (1, 1) }
}

/// Brings sound to its level, and to a device's channels and rate. A step that is not needed is left out.
struct Shaper {
    private let target: AudioFormat
    private let quality: SoundSettings.ResamplerQuality
    private var source: AudioFormat?
    private var matrix: ChannelMatrix?
    /// Lives on from track to track while the rate stays, so that the seam cannot be heard.
    private var resampler: Resampler?
    /// Whether the target holds every sample of the last layer as it is.
    private(set) var isExact: Bool = true
    private var scaled: [Double] = []
    private var mixed: [Double] = []
    private var resampled: [Double] = []

    init(to target: AudioFormat, quality: SoundSettings.ResamplerQuality) {
        (self.target, self.quality) = (target, quality)
    }

    var heldFrames: Int { resampler?.heldFrames ?? 0 }
    var fresh: Shaper { Shaper(to: target, quality: quality) }

    /// What the resampler holds back, unless sound at its own rate follows. It must be taken before `shape`.
    mutating func tail(before format: AudioFormat?) throws -> ArraySlice<Double> {
        guard resampler?.inputRate != format?.rate, let resampler = resampler.take() else { return [] }
        source = nil
        try resampler.process(nil, into: &resampled)
        return resampled[...]
    }

    mutating func shape(_ layer: Layer) throws -> ArraySlice<Double> {
        if layer.format != source { try prepare(for: layer.format) }
        isExact =
            layer.isUnchanged && resampler == nil && matrix?.isExact != false
            && target.sample.holds(layer.format.sample)
        var samples = layer.isUnchanged ? layer.samples : scale(layer)
        if let matrix {
            matrix.apply(to: samples, into: &mixed)
            samples = mixed[...]
        }
        guard let resampler else { return samples }
        try resampler.process(samples, into: &resampled)
        return resampled[...]
    }

    private mutating func scale(_ layer: Layer) -> ArraySlice<Double> {
        scaled.removeAll(keepingCapacity: true)
        scaled += layer.samples
        let channels = layer.format.channels
        let frames = scaled.count / channels
        let step = (layer.fade.end - layer.fade.start) / Double(max(frames, 1))
        var span = scaled.mutableSpan
        for frame in 0..<frames {
            let gain = layer.replayGain * (layer.fade.start + step * Double(frame))
            for index in frame * channels..<(frame + 1) * channels { span[index] *= gain }
        }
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
