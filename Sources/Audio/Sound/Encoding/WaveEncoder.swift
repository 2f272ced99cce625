import Model
import Platform

/// Makes a WAV stream, which is a header and then the samples as they are.
struct WaveEncoder: StreamEncoder {
    private static let unknownLength: Int = 0xFFFF_FFFF
    private static let formatChunkLength: Int = 16
    /// The format tag of integer samples.
    private static let integerPCM: Int = 1

    let header: Bytes
    private let layout: FrameLayout

    init(format: AudioFormat) {
        layout = FrameLayout(format, packs24Bits: true)
        let bytesPerSecond = format.rate * layout.frameBytes
        var header: Bytes = "RIFF"
        header.append(littleEndian: Self.unknownLength, width: 4)
        header += "WAVEfmt "
        header.append(littleEndian: Self.formatChunkLength, width: 4)
        header.append(littleEndian: Self.integerPCM, width: 2)
        header.append(littleEndian: format.channels, width: 2)
        header.append(littleEndian: format.rate, width: 4)
        header.append(littleEndian: bytesPerSecond, width: 4)
        header.append(littleEndian: layout.frameBytes, width: 2)
        header.append(littleEndian: format.sample.bits ?? 0, width: 2)
        header += "data"
        header.append(littleEndian: Self.unknownLength, width: 4)
        self.header = header
    }

    func encode(_ samples: [UInt8]) -> Bytes { Bytes(layout.apply(to: samples[...])) }
    func finish() -> Bytes { Bytes() }
}
