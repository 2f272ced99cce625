import Model
import Platform

/// Makes a WAV stream, which is a header and then the samples as they are.
struct WaveEncoder: StreamEncoder {
    static let headerSize: Int = 44
    /// The bytes before those that the first length counts.
    private static let preambleSize: Int = 8
    private static let unknownLength: Int = 0xFFFF_FFFF
    private static let formatChunkLength: Int = 16
    /// The format tag of integer samples.
    private static let integerPCM: Int = 1

    let header: Bytes
    private let layout: FrameLayout

    var frameBytes: Int { layout.frameBytes }

    /// Without a count of frames, the stream is endless.
    init(format: AudioFormat, frameCount: Int? = nil, packs24Bits: Bool = true) {
        layout = FrameLayout(format, packs24Bits: packs24Bits)
        let dataSize = frameCount.map { [layout] in $0 * layout.frameBytes } ?? Self.unknownLength
        let bytesPerSecond = format.rate * layout.frameBytes
        var header: Bytes = "RIFF"
        header.append(littleEndian: min(dataSize + Self.headerSize - Self.preambleSize, Self.unknownLength), width: 4)
        header += "WAVEfmt "
        header.append(littleEndian: Self.formatChunkLength, width: 4)
        header.append(littleEndian: Self.integerPCM, width: 2)
        header.append(littleEndian: format.channels, width: 2)
        header.append(littleEndian: format.rate, width: 4)
        header.append(littleEndian: bytesPerSecond, width: 4)
        header.append(littleEndian: layout.frameBytes, width: 2)
        header.append(littleEndian: format.sample.bits ?? 0, width: 2)
        header += "data"
        header.append(littleEndian: min(dataSize, Self.unknownLength), width: 4)
        self.header = header
    }

    func encode(_ samples: [UInt8]) -> Bytes { Bytes(layout.apply(to: samples[...])) }
    func finish() -> Bytes { Bytes() }
}
