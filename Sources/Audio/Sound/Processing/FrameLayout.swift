import Model

/// Rearranges frames for a receiver that wants three-byte samples or its own order of channels.
struct FrameLayout {
    /// For each byte of a new frame, its place in the old one.
    private let origins: [Int]
    private let sourceBytes: Int
    private let changesNothing: Bool

    /// `order` gives, for each of the receiver's channels, ours.
    init(_ format: AudioFormat, packs24Bits: Bool, order: [Int]? = nil) {
        let dropsHighByte = packs24Bits && format.sample == .int24
        let width = dropsHighByte ? 3 : format.sample.byteCount
        origins = (order ?? Array(0..<format.channels)).flatMap { channel in
            (0..<width).map { channel * format.sample.byteCount + $0 }
        }
        sourceBytes = format.frameBytes
        changesNothing = origins.elementsEqual(0..<sourceBytes)
    }

    var frameBytes: Int { origins.count }

    func apply(to frames: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        if changesNothing { return frames }
        var result: [UInt8] = []
        result.reserveCapacity(frames.count)
        for start in stride(from: frames.startIndex, through: frames.endIndex - sourceBytes, by: sourceBytes) {
            for origin in origins { result.append(frames[start + origin]) }
        }
        return result[...]
    }
}
