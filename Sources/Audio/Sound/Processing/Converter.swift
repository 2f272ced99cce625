import Model

/// Turns decoded samples into a device's bytes. A step that is not needed is left out, so that sound which
/// already fits arrives bit for bit.
struct Converter {
    private let target: AudioFormat
    private var source: AudioFormat?
    private var matrix: ChannelMatrix?
    /// Lives on from track to track while the rate stays, so that the seam cannot be heard.
    private var resampler: Resampler?
    private var packer: Packer
    private var gain: Double = 1
    private var isExact: Bool = true
    private var mixed: [Double] = []
    private var resampled: [Double] = []

    init(to target: AudioFormat) { (self.target, packer) = (target, Packer(format: target.sample)) }

    var heldFrames: Int { resampler?.heldFrames ?? 0 }

    mutating func convert(
        _ samples: ArraySlice<Double>, from format: AudioFormat, gain: Double, into bytes: inout [UInt8]
    ) throws {
        if format != source { try prepare(for: format, into: &bytes) }
        self.gain = gain
        var samples = samples
        if let matrix {
            matrix.apply(to: samples, into: &mixed)
            samples = mixed[...]
        }
        if let resampler {
            try resampler.process(samples, into: &resampled)
            samples = resampled[...]
        }
        packer.pack(samples, gain: gain, isExact: isExact, into: &bytes)
    }

    /// Adds what the resampler holds back.
    mutating func flush(into bytes: inout [UInt8]) throws {
        guard let resampler = resampler.take() else { return }
        source = nil
        try resampler.process(nil, into: &resampled)
        packer.pack(resampled[...], gain: gain, isExact: false, into: &bytes)
    }

    private mutating func prepare(for format: AudioFormat, into bytes: inout [UInt8]) throws {
        if resampler?.inputRate != format.rate {
            try flush(into: &bytes)
            if format.rate != target.rate { resampler = try Resampler(from: format.rate, to: target) }
        }
        matrix = format.channels == target.channels ? nil : ChannelMatrix(from: format.channels, to: target.channels)
        isExact = resampler == nil && matrix?.isExact != false && target.sample.holds(format.sample)
        source = format
    }
}
