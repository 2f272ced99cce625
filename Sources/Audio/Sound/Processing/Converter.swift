import Model

/// Turns decoded samples into a device's bytes. Sound that already fits arrives bit for bit.
struct Converter {
    /// Two songs are added up in the device's format, so their own formats may differ. Resamplers hold back
    /// different amounts, which is why each side waits here for the other.
    private struct Overlap {
        var shaper: Shaper
        var outgoing: [Double] = []
        var incoming: [Double] = []
    }

    /// The software mixer's factor.
    var volume: Double = 1

    private let channels: Int
    private var shaper: Shaper
    private var overlap: Overlap?
    private var packer: Packer

    init(to target: AudioFormat, quality: SoundSettings.ResamplerQuality) {
        (channels, packer) = (target.channels, Packer(format: target.sample))
        shaper = Shaper(to: target, quality: quality)
    }

    var heldFrames: Int { shaper.heldFrames + (overlap?.incoming.count ?? 0) / channels }

    /// `outgoing` is the same stretch of time from the song before.
    mutating func convert(_ layer: Layer, over outgoing: Layer? = nil, into bytes: inout [UInt8]) throws {
        if outgoing != nil || overlap != nil { return try mix(layer, over: outgoing, into: &bytes) }
        packer.pack(try shaper.tail(before: layer.format), gain: volume, isExact: false, into: &bytes)
        let samples = try shaper.shape(layer)
        packer.pack(samples, gain: volume, isExact: shaper.isExact, into: &bytes)
    }

    /// Adds all that is held back.
    mutating func flush(into bytes: inout [UInt8]) throws {
        overlap?.incoming += try shaper.tail(before: nil)
        try endOverlap(into: &bytes)
        packer.pack(try shaper.tail(before: nil), gain: volume, isExact: false, into: &bytes)
    }

    mutating func discard() { (shaper, overlap) = (shaper.fresh, nil) }

    mutating func endOverlap(into bytes: inout [UInt8]) throws {
        guard var overlap = overlap.take() else { return }
        overlap.outgoing += try overlap.shaper.tail(before: nil)
        pack(overlap.incoming.count, of: &overlap, into: &bytes)
    }

    private mutating func mix(_ layer: Layer, over outgoing: Layer?, into bytes: inout [UInt8]) throws {
        // The outgoing song keeps its resampler, so that it goes on without a click.
        let begins = overlap == nil
        var overlap = overlap.take() ?? Overlap(shaper: shaper)
        if begins { shaper = shaper.fresh }
        overlap.outgoing += try overlap.shaper.tail(before: outgoing?.format)
        if let outgoing { overlap.outgoing += try overlap.shaper.shape(outgoing) }
        overlap.incoming += try shaper.tail(before: layer.format)
        overlap.incoming += try shaper.shape(layer)
        pack(min(overlap.incoming.count, outgoing == nil ? .max : overlap.outgoing.count), of: &overlap, into: &bytes)
        if outgoing != nil || !overlap.outgoing.isEmpty { self.overlap = overlap }
    }

    private mutating func pack(_ count: Int, of overlap: inout Overlap, into bytes: inout [UInt8]) {
        let shared = min(count, overlap.outgoing.count)
        for index in 0..<shared { overlap.incoming[index] += overlap.outgoing[index] }
        packer.pack(overlap.incoming[..<count], gain: volume, isExact: false, into: &bytes)
        overlap.incoming.removeFirst(count)
        overlap.outgoing.removeFirst(shared)
    }
}
