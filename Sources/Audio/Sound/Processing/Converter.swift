import Model

/// Turns decoded samples into a device's bytes, and adds up the two songs of a crossfade.
/// Sound that already fits arrives bit for bit.
struct Converter {
    /// Two songs that sound together. They are added up in the device's format, so their own formats may differ.
    /// Resamplers hold back different amounts, which is why each side waits here for the other.
    private struct Overlap {
        var outgoingConverter: FormatConverter
        var outgoing: [Double] = []
        var incoming: [Double] = []
    }

    /// The software mixer's factor.
    var volume: Double = 1

    private let channels: Int
    /// Converts the current song.
    private var formatConverter: FormatConverter
    private var overlap: Overlap?
    private var quantizer: Quantizer

    init(to target: AudioFormat, quality: SoundSettings.ResamplerQuality) {
        channels = target.channels
        formatConverter = FormatConverter(to: target, quality: quality)
        quantizer = Quantizer(format: target.sample)
    }

    /// The frames that went in and have not come out yet.
    var heldFrames: Int { formatConverter.heldFrames + (overlap?.incoming.count ?? 0) / channels }

    /// Appends the bytes for some sound. `outgoing` is the same stretch of time from the song before.
    mutating func convert(
        _ sound: ScaledSamples, over outgoing: ScaledSamples? = nil, into bytes: inout [UInt8]
    ) throws {
        let isCrossfading = outgoing != nil || overlap != nil
        if isCrossfading { return try mix(sound, over: outgoing, into: &bytes) }
        let tail = try formatConverter.takeTail(before: sound.format)
        quantizer.append(tail, gain: volume, isExact: false, into: &bytes)
        let samples = try formatConverter.convert(sound)
        quantizer.append(samples, gain: volume, isExact: formatConverter.isExact, into: &bytes)
    }

    /// Appends all that is held back.
    mutating func flush(into bytes: inout [UInt8]) throws {
        overlap?.incoming += try formatConverter.takeTail(before: nil)
        try endOverlap(into: &bytes)
        quantizer.append(try formatConverter.takeTail(before: nil), gain: volume, isExact: false, into: &bytes)
    }

    mutating func discard() {
        formatConverter = formatConverter.fresh
        overlap = nil
    }

    /// Appends what is left of a crossfade, if there is one.
    mutating func endOverlap(into bytes: inout [UInt8]) throws {
        guard var overlap = overlap.take() else { return }
        overlap.outgoing += try overlap.outgoingConverter.takeTail(before: nil)
        appendSum(of: &overlap, count: overlap.incoming.count, into: &bytes)
    }

    private mutating func mix(_ sound: ScaledSamples, over outgoing: ScaledSamples?, into bytes: inout [UInt8]) throws {
        var overlap = overlap.take() ?? beginOverlap()
        overlap.outgoing += try overlap.outgoingConverter.takeTail(before: outgoing?.format)
        if let outgoing { overlap.outgoing += try overlap.outgoingConverter.convert(outgoing) }
        overlap.incoming += try formatConverter.takeTail(before: sound.format)
        overlap.incoming += try formatConverter.convert(sound)

        let outgoingGoesOn = outgoing != nil
        let readyCount = outgoingGoesOn ? min(overlap.incoming.count, overlap.outgoing.count) : overlap.incoming.count
        appendSum(of: &overlap, count: readyCount, into: &bytes)
        if outgoingGoesOn || !overlap.outgoing.isEmpty { self.overlap = overlap }
    }

    /// The outgoing song keeps its resampler, so that it goes on without a click.
    private mutating func beginOverlap() -> Overlap {
        let overlap = Overlap(outgoingConverter: formatConverter)
        formatConverter = formatConverter.fresh
        return overlap
    }

    private mutating func appendSum(of overlap: inout Overlap, count: Int, into bytes: inout [UInt8]) {
        let sharedCount = min(count, overlap.outgoing.count)
        for index in 0..<sharedCount { overlap.incoming[index] += overlap.outgoing[index] }
        quantizer.append(overlap.incoming[..<count], gain: volume, isExact: false, into: &bytes)
        overlap.incoming.removeFirst(count)
        overlap.outgoing.removeFirst(sharedCount)
    }
}
