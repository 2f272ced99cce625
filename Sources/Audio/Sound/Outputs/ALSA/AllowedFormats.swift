import Model
import Platform

/// The formats that a card may be opened in. An empty list allows all.
struct AllowedFormats: Sendable {
    let text: Bytes
    private let masks: [AudioFormatMask]

    init(parsing list: Bytes) throws(Failure) {
        guard !list.hasLineBreak else { throw Failure(.argument, "allowed_formats must be one line") }
        let items = list.pieces(between: " ").filter { !$0.isEmpty }
        text = items.joined(by: " ")
        // DSD is decoded to PCM, so its entries never apply.
        masks = try items.filter { !$0.includes("dsd") }.map(AudioFormatMask.init(parsing:))
    }

    /// The first entry that matches, or else the one that loses least.
    func choose(for format: AudioFormat) -> AudioFormat {
        func cost(_ other: AudioFormat) -> [Int] {
            [
                max(0, format.channels - other.channels), other.rate < format.rate ? 1 : 0,
                abs(other.rate - format.rate), other.sample.holds(format.sample) ? 0 : 64 - (other.sample.bits ?? 24),
                other == format ? 0 : 1,
            ]
        }
        return masks.map { $0.applied(to: format) }.min { cost($0).lexicographicallyPrecedes(cost($1)) } ?? format
    }
}
