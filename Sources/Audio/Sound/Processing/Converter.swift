import Model

/// Turns decoded samples into a device's bytes. Sound that already fits, and that nothing changes, arrives bit for bit.
///
/// The way is: `Blender`, filters, the device's rate and channels, `Equalizer`, volume and `Quantizer`.
/// Without filters, the blender itself goes to the device's format.
struct Converter {
    /// The software mixer's factor.
    var volume: Double = 1
    var equalizer: Equalizer
    /// Nil without filters, and until `prepareFilters` has been called since the last flush or discard.
    private(set) var chain: FilterChain?
    /// Whether the latest samples arrived as they were.
    private(set) var isExact: Bool = true

    private let filters: [Filter]
    private let quality: SoundSettings.ResamplerQuality
    private let target: AudioFormat
    /// Absent only while it is at work.
    private var blender: Blender?
    /// Brings what the filters make to the device's format.
    private var afterFilters: FormatConverter
    private var quantizer: Quantizer

    init(to target: AudioFormat, filters: [Filter] = [], quality: SoundSettings.ResamplerQuality) {
        self.target = target
        self.filters = filters
        self.quality = quality
        blender = Blender(to: target, quality: quality)
        afterFilters = FormatConverter(to: target, quality: quality)
        equalizer = Equalizer(format: target)
        quantizer = Quantizer(format: target.sample)
    }

    /// The sound that went in and has not come out yet, apart from what filters hold.
    var heldSeconds: Double { (blender?.heldSeconds ?? 0) + target.seconds(frames: afterFilters.heldFrames) }

    /// Sets the filters up for songs in a format, and first appends what they hold of another.
    mutating func prepareFilters(for format: AudioFormat, into bytes: inout [UInt8]) throws {
        guard !filters.isEmpty, chain?.inputFormat != format else { return }
        try flush(into: &bytes)
        blender = Blender(to: format, quality: quality)
        chain = FilterChain(filters, for: format)
    }

    /// Appends the bytes for some sound. `outgoing` is the same stretch of time from the song before.
    mutating func convert(
        _ sound: ScaledSamples, over outgoing: ScaledSamples? = nil, into bytes: inout [UInt8]
    ) throws {
        try withBlender(into: &bytes) { try $0.blend(sound, over: outgoing, to: $1) }
    }

    /// Appends what is left of a crossfade, if there is one.
    mutating func endOverlap(into bytes: inout [UInt8]) throws {
        try withBlender(into: &bytes) { try $0.endOverlap(to: $1) }
    }

    /// Appends all that is held back.
    mutating func flush(into bytes: inout [UInt8]) throws {
        try withBlender(into: &bytes) { try $0.flush(to: $1) }
        guard var chain = chain.take() else { return }
        finish(try afterFilters.convert(chain.finish()), isExact: false, into: &bytes)
        finish(try afterFilters.takeTail(before: nil), isExact: false, into: &bytes)
    }

    mutating func discard() {
        blender?.discard()
        chain = nil
        afterFilters = afterFilters.fresh
        equalizer.reset()
    }

    /// Lends out the blender, and takes what it passes on the rest of the way.
    private mutating func withBlender(
        into bytes: inout [UInt8], _ body: (inout Blender, Blender.Receiver) throws -> Void
    ) throws {
        guard var lent = blender.take() else { return }
        defer { blender = lent }
        try body(&lent) { samples, isExact in try filter(samples, isExact: isExact, into: &bytes) }
    }

    private mutating func filter(_ samples: ArraySlice<Double>, isExact: Bool, into bytes: inout [UInt8]) throws {
        guard !samples.isEmpty, let filtered = try chain?.process(samples) else {
            return finish(samples, isExact: isExact, into: &bytes)
        }
        let converted = try afterFilters.convert(filtered)
        finish(converted, isExact: isExact && chain?.onlyCopies == true && afterFilters.isExact, into: &bytes)
    }

    private mutating func finish(_ samples: ArraySlice<Double>, isExact: Bool, into bytes: inout [UInt8]) {
        guard !samples.isEmpty else { return }
        let equalized = equalizer.apply(to: samples)
        self.isExact = isExact && equalized == nil && volume == 1
        quantizer.append(equalized ?? samples, gain: volume, isExact: self.isExact, into: &bytes)
    }
}
