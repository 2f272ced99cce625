import Model

/// Rearranges frames for a receiver that wants its own width or order of bytes, or its own order or number of channels.
struct FrameLayout {
    /// For each byte of a new frame that has sound, its place in the old one.
    private let origins: [Int]
    /// The zeros that follow those, for the channels that stay silent.
    private let silentBytes: Int
    private let sourceBytes: Int
    private let changesNothing: Bool

    /// `order` gives, for each of the receiver's channels, ours. It has `silentChannels` more after them.
    init(
        _ format: AudioFormat, packs24Bits: Bool, isBigEndian: Bool = false, order: [Int]? = nil,
        silentChannels: Int = 0
    ) {
        let dropsHighByte = packs24Bits && format.sample == .int24
        let width = dropsHighByte ? 3 : format.sample.byteCount
        let byteOrder: [Int] = isBigEndian ? (0..<width).reversed() : Array(0..<width)
        origins = (order ?? Array(0..<format.channels)).flatMap { channel in
            byteOrder.map { channel * format.sample.byteCount + $0 }
        }
        silentBytes = silentChannels * width
        sourceBytes = format.frameBytes
        changesNothing = silentBytes == 0 && origins.elementsEqual(0..<sourceBytes)
    }

    var frameBytes: Int { origins.count + silentBytes }

    func apply(to frames: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        if changesNothing { return frames }
        let frameCount = frames.count / sourceBytes
        var result = [UInt8](repeating: 0, count: frameCount * frameBytes)
        for frame in 0..<frameCount {
            let sourceStart = frames.startIndex + frame * sourceBytes
            for index in origins.indices { result[frame * frameBytes + index] = frames[sourceStart + origins[index]] }
        }
        return result[...]
    }
}
