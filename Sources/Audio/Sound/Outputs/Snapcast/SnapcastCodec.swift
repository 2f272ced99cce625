import Codecs
import Model
import Platform

/// The `codec` option: how sound is sent to the rooms.
enum SnapcastCodec: String, Sendable {
    case flac, pcm

    /// The frames in each chunk.
    static let chunkFrames: Int = 2048

    func makeEncoder(for format: AudioFormat) throws -> any ChunkEncoder {
        self == .flac ? try FLACEncoder(format: format, blockFrames: Self.chunkFrames) : PCMChunker(format: format)
    }
}

/// Cuts sound into chunks of `SnapcastCodec.chunkFrames`.
protocol ChunkEncoder: AnyObject {
    /// What a client must get first.
    var header: Bytes { get }
    /// Returns the chunks that are complete. Up to one is held back.
    func encode(_ frames: ArraySlice<UInt8>) throws -> [Bytes]
}

extension FLACEncoder: ChunkEncoder {}

/// Sends samples as they are. Those of 24 bits take four bytes.
private final class PCMChunker: ChunkEncoder {
    let header: Bytes
    private let chunkBytes: Int
    private var rest: [UInt8] = []

    init(format: AudioFormat) {
        header = WaveEncoder(format: format, packs24Bits: false).header
        chunkBytes = SnapcastCodec.chunkFrames * format.frameBytes
    }

    func encode(_ frames: ArraySlice<UInt8>) -> [Bytes] {
        rest += frames
        let chunks = (0..<rest.count / chunkBytes).map { Bytes(rest[$0 * chunkBytes..<($0 + 1) * chunkBytes]) }
        rest.removeFirst(chunks.count * chunkBytes)
        return chunks
    }
}
