import Model

/// Puts DoP's markers over words of 16 bits. They must alternate through songs, silence and short writes alike.
struct DoPMarker {
    private static let markers: [UInt8] = [0x05, 0xFA]

    /// The card's format, which has 24 or 32 bits.
    private let format: AudioFormat
    private var framesSent: Int = 0

    init(for format: AudioFormat) { self.format = format }

    /// The frames for the card, as the next to be sent.
    func mark(_ words: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        let lowestByte = format.sample == .int32 ? 1 : 0
        var samples = [UInt8](repeating: 0, count: words.count * 2)
        for index in 0..<words.count / 2 {
            let marker = Self.markers[(framesSent + index / format.channels) & 1]
            // With 24 bits, the fourth byte repeats the sign.
            samples[index * 4 + 3] = marker < 0x80 ? 0 : 0xFF
            samples[index * 4 + lowestByte] = words[words.startIndex + index * 2]
            samples[index * 4 + lowestByte + 1] = words[words.startIndex + index * 2 + 1]
            samples[index * 4 + lowestByte + 2] = marker
        }
        return samples[...]
    }

    mutating func noteSent(frames: Int) { framesSent += frames }
}
