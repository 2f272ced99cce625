import Model

/// Brings songs to their levels and to one format, and adds up the two of a crossfade.
struct Blender {
    /// Takes the samples that are ready, and is told whether the format holds them as they are.
    typealias Receiver = (ArraySlice<Double>, _ isExact: Bool) throws -> Void

    /// Two songs that sound together. They are added up in the target format, so their own formats may differ.
    /// Resamplers hold back different amounts, which is why each side waits here for the other.
    private struct Overlap {
        var outgoingConverter: FormatConverter
        var outgoing: [Double] = []
        var incoming: [Double] = []
    }

    let target: AudioFormat

    /// Converts the current song.
    private var formatConverter: FormatConverter
    private var overlap: Overlap?

    init(to target: AudioFormat, quality: SoundSettings.ResamplerQuality) {
        self.target = target
        formatConverter = FormatConverter(to: target, quality: quality)
    }

    /// The sound that went in and has not come out yet.
    var heldSeconds: Double {
        target.seconds(frames: formatConverter.heldFrames + (overlap?.incoming.count ?? 0) / target.channels)
    }

    /// `outgoing` is the same stretch of time from the song before.
    mutating func blend(_ sound: ScaledSamples, over outgoing: ScaledSamples?, to receive: Receiver) throws {
        let isCrossfading = outgoing != nil || overlap != nil
        if isCrossfading { return try mix(sound, over: outgoing, to: receive) }
        try receive(formatConverter.takeTail(before: sound.format), false)
        let samples = try formatConverter.convert(sound)
        try receive(samples, formatConverter.isExact)
    }

    /// Passes on all that is held back.
    mutating func flush(to receive: Receiver) throws {
        overlap?.incoming += try formatConverter.takeTail(before: nil)
        try endOverlap(to: receive)
        try receive(formatConverter.takeTail(before: nil), false)
    }

    mutating func discard() {
        formatConverter = formatConverter.fresh
        overlap = nil
    }

    /// Passes on what is left of a crossfade, if there is one.
    mutating func endOverlap(to receive: Receiver) throws {
        guard var overlap = overlap.take() else { return }
        overlap.outgoing += try overlap.outgoingConverter.takeTail(before: nil)
        try passSum(of: &overlap, count: overlap.incoming.count, to: receive)
    }

    private mutating func mix(_ sound: ScaledSamples, over outgoing: ScaledSamples?, to receive: Receiver) throws {
        var overlap = overlap.take() ?? beginOverlap()
        overlap.outgoing += try overlap.outgoingConverter.takeTail(before: outgoing?.format)
        if let outgoing { overlap.outgoing += try overlap.outgoingConverter.convert(outgoing) }
        overlap.incoming += try formatConverter.takeTail(before: sound.format)
        overlap.incoming += try formatConverter.convert(sound)

        let outgoingGoesOn = outgoing != nil
        let readyCount = outgoingGoesOn ? min(overlap.incoming.count, overlap.outgoing.count) : overlap.incoming.count
        try passSum(of: &overlap, count: readyCount, to: receive)
        if outgoingGoesOn || !overlap.outgoing.isEmpty { self.overlap = overlap }
    }

    /// The outgoing song keeps its resampler, so that it goes on without a click.
    private mutating func beginOverlap() -> Overlap {
        let overlap = Overlap(outgoingConverter: formatConverter)
        formatConverter = formatConverter.fresh
        return overlap
    }

    private func passSum(of overlap: inout Overlap, count: Int, to receive: Receiver) throws {
        let sharedCount = min(count, overlap.outgoing.count)
        for index in 0..<sharedCount { overlap.incoming[index] += overlap.outgoing[index] }
        try receive(overlap.incoming[..<count], false)
        overlap.incoming.removeFirst(count)
        overlap.outgoing.removeFirst(sharedCount)
    }
}
