/// Moves the channels of an unusual layout, such as 2.1 or 4.0, to their speakers in a larger usual one.
/// After a decoder, the number of channels alone tells where each belongs.
public struct SpeakerPlacement: Sendable {
    /// The speakers of the usual layouts with three channels or more, as the bits of WAV's channel mask.
    private static let usualLayouts: [[Int]] = [
        [0, 1, 2], [0, 1, 4, 5], [0, 1, 2, 4, 5], [0, 1, 2, 3, 4, 5], [0, 1, 2, 3, 8, 9, 10],
        [0, 1, 2, 3, 4, 5, 9, 10],
    ]
    /// The rear pair and the side pair can stand in for each other.
    private static let otherPair: [Int: Int] = [4: 9, 5: 10, 9: 4, 10: 5]

    /// How many channels the usual layout has.
    public let channels: Int
    /// For each of the song's channels, its place there.
    private let places: [Int]

    /// Nil for a layout that needs no change, or that no usual one holds.
    public init?(mask: Int, channels: Int) {
        guard channels > 2, mask.nonzeroBitCount == channels else { return nil }
        let speakers = (0..<Int.bitWidth).filter { mask >> $0 & 1 != 0 }
        let fits = Self.usualLayouts.lazy.flatMap { layout in
            [speakers, speakers.map { Self.otherPair[$0] ?? $0 }].map {
                (layout.count, $0.compactMap(layout.firstIndex))
            }
        }
        guard let (count, places) = fits.first(where: { $0.1.count == channels }), places != Array(0..<count) else {
            return nil
        }
        self.channels = count
        self.places = places
    }

    public func apply(to samples: inout [Double]) {
        var placed = [Double](repeating: 0, count: samples.count / places.count * channels)
        for index in samples.indices {
            let (frame, channel) = index.quotientAndRemainder(dividingBy: places.count)
            placed[frame * channels + places[channel]] = samples[index]
        }
        samples = placed
    }
}
