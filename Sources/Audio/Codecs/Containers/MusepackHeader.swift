import Platform

/// The true length of a Musepack file of version 7 or 8, which FFmpeg rounds to whole packets.
struct MusepackHeader {
    private static let rates: [Double] = [44100, 48000, 37800, 32000]
    /// The frames by which the decoder's filter delays the sound.
    private static let filterDelay: Int = 481
    private static let framesPerPacket: Int = 1152

    /// The frames before the first sample.
    let delay: Int
    let seconds: Double?

    /// From a file's first bytes. Nil for any other format.
    init?(_ header: Bytes) {
        if header.hasPrefix("MP+") {
            self.init(version7: header)
        } else if header.hasPrefix("MPCKSH") {
            self.init(version8: header)
        } else {
            return nil
        }
    }

    private init(version7 header: Bytes) {
        let packetCount = header.littleEndian(at: 4, width: 4)
        let rateIndex = Int(header.byte(at: 10)).bits(0...1)
        let ending = header.littleEndian(at: 20, width: 4)
        let isGapless = ending.hasBit(31)
        // Zero means that the last packet is full.
        let framesInLastPacket = ending.bits(20...30)
        let padding = framesInLastPacket == 0 ? 0 : Self.framesPerPacket - framesInLastPacket
        let frames = packetCount * Self.framesPerPacket - (isGapless ? padding : Self.filterDelay)
        delay = Self.filterDelay
        seconds = Double(max(0, frames)) / Self.rates[rateIndex]
    }

    /// After the marks, a size, a checksum and a version come two counts and the rate.
    private init(version8 header: Bytes) {
        let countsOffset = 12
        var offset = countsOffset
        let totalFrames = Self.readCount(in: header, at: &offset)
        let leadingSilence = Self.readCount(in: header, at: &offset)
        let rateIndex = Int(header.byte(at: offset)).bits(5...6)
        delay = Self.filterDelay + leadingSilence
        seconds = totalFrames > leadingSilence ? Double(totalFrames - leadingSilence) / Self.rates[rateIndex] : nil
    }

    /// A count has seven bits to the byte, and the top bit says that more follow. Only its lowest 40 bits are kept.
    private static func readCount(in header: Bytes, at offset: inout Int) -> Int {
        var count = 0
        while true {
            let byte = Int(header.byte(at: offset))
            offset += 1
            count = (count << 7 | byte.bits(0...6)).bits(0...39)
            if !byte.hasBit(7) { return count }
        }
    }
}
