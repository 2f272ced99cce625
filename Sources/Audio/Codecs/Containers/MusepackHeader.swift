import Model
import Platform

/// The gain and the true length of a Musepack file of version 7 or 8. FFmpeg rounds that to whole packets.
struct MusepackHeader {
    private static let rates: [Double] = [44100, 48000, 37800, 32000]
    /// The frames by which the decoder's filter delays the sound.
    private static let filterDelay: Int = 481
    private static let framesPerPacket: Int = 1152
    /// The loudness in dB from which version 8 counts.
    private static let referenceLevel: Double = 64.82
    private static let fullScale: Double = 32768

    /// The frames before the first sample.
    let delay: Int
    let seconds: Double?
    private(set) var gain: ReplayGain = ReplayGain()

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

        // Each pair is a peak, and a gain in hundredths of a dB. Both are zero if they were not measured.
        func level(at offset: Int) -> (gain: Double?, peak: Double?) {
            let peak = header.littleEndian(at: offset, width: 2)
            let gain = Int16(truncatingIfNeeded: header.littleEndian(at: offset + 2, width: 2))
            return (gain == 0 && peak == 0 ? nil : Double(gain) / 100, peak == 0 ? nil : Double(peak) / Self.fullScale)
        }
        (gain.trackGain, gain.trackPeak) = level(at: 12)
        (gain.albumGain, gain.albumPeak) = level(at: 16)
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

        let nextPacket = "MPCK".utf8.count + Int(header.byte(at: 6))
        guard header.matches("RG", at: nextPacket) else { return }
        // After its size and version, that packet has pairs of a loudness and a peak, in 256ths of a dB or else zero.
        func level(at offset: Int) -> (gain: Double?, peak: Double?) {
            let loudness = Double(header.bigEndian(at: nextPacket + offset, width: 2)) / 256
            let peak = Double(header.bigEndian(at: nextPacket + offset + 2, width: 2)) / 256
            return (
                loudness == 0 ? nil : Self.referenceLevel - loudness,
                peak == 0 ? nil : amplitude(decibels: peak) / Self.fullScale
            )
        }
        (gain.trackGain, gain.trackPeak) = level(at: 4)
        (gain.albumGain, gain.albumPeak) = level(at: 8)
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
