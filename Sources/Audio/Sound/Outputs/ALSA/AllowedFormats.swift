import Model
import Platform

/// The formats that a card may be opened in. An empty list allows all.
struct AllowedFormats: Sendable {
    let text: Bytes
    /// `=dop` after an entry asks for DSD over PCM.
    private let entries: [(mask: AudioFormatMask, wantsDoP: Bool)]

    init(parsing list: Bytes) throws(Failure) {
        guard !list.hasLineBreak else { throw Failure(.argument, "allowed_formats must be one line") }
        let items = list.pieces(between: " ").filter { !$0.isEmpty }
        text = items.joined(by: " ")
        entries = try items.map { item throws(Failure) in
            let wantsDoP = item.hasSuffix("=dop")
            return (try AudioFormatMask(allowingDSD: wantsDoP ? item.droppingLast("=dop".count) : item), wantsDoP)
        }
    }

    /// The ways to try for DSD, in their order. `prefersDoP` counts only while the list is empty.
    /// DSD plays at full level, so while the volume `isTurnedDown` it takes an option that asks for DSD.
    func transports(forDSD format: AudioFormat, prefersDoP: Bool, isTurnedDown: Bool) -> [DSDTransport] {
        let entry = entries.first { $0.mask.admits(dsd: format) }
        guard entry != nil || entries.isEmpty else { return [] }
        if entry?.wantsDoP ?? prefersDoP { return [.dop, .native] }
        return isTurnedDown && entry?.mask.isDSD != true ? [] : [.native]
    }

    /// For PCM: the first entry that matches, or else the one that loses least.
    func choose(for format: AudioFormat) -> AudioFormat {
        let candidates = entries.filter { !$0.mask.isDSD }.map { $0.mask.applied(to: format) }
        let best = candidates.min { left, right in
            Self.costs(of: left, for: format).lexicographicallyPrecedes(Self.costs(of: right, for: format))
        }
        return best ?? format
    }

    /// What speaks against a candidate, the gravest first.
    private static func costs(of candidate: AudioFormat, for format: AudioFormat) -> [Int] {
        let lostChannels = max(0, format.channels - candidate.channels)
        let lowersRate = candidate.rate < format.rate ? 1 : 0
        let rateDistance = abs(candidate.rate - format.rate)
        // Of the depths that lose something, the widest costs least.
        let lostDepth = candidate.sample.holds(format.sample) ? 0 : Int64.bitWidth - candidate.sample.exactBits
        let differs = candidate == format ? 0 : 1
        return [lostChannels, lowersRate, rateDistance, lostDepth, differs]
    }
}
