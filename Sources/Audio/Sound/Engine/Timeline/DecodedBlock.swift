import Model

/// What one read of a decoder gave. Times are seconds from the start of the track's range; a `Double` names
/// a frame with a wide margin.
struct DecodedBlock: Sendable {
    /// Times that are this close count as equal. It is less than a frame at any rate, and more than any rounding error.
    static let tolerance: Double = 1e-7

    let samples: [Double]
    /// The DSD that the samples were made from, at one byte for each. Empty for other sound.
    let dsd: ArraySlice<UInt8>
    let format: AudioFormat
    let bitrate: Int
    let start: Double
    let end: Double

    /// Whether more than half a frame of the block lies after a time.
    func reaches(past time: Double) -> Bool { (end - time) * Double(format.rate) > 0.5 }

    func samples(from first: Double, to last: Double) -> ArraySlice<Double> {
        samples.prefix(offset(of: last)).dropFirst(offset(of: first))
    }

    func dsd(from first: Double, to last: Double) -> ArraySlice<UInt8> {
        dsd.prefix(offset(of: last)).dropFirst(offset(of: first))
    }

    private func offset(of time: Double) -> Int { max(0, format.frames(seconds: time - start)) * format.channels }
}
