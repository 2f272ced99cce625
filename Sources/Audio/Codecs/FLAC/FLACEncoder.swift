import CXiph
import Model
import Platform

/// Makes an endless FLAC stream through libFLAC, one block at a time.
public final class FLACEncoder {
    /// Higher levels save a few percent, for twice the work.
    private static let compressionLevel: UInt32 = 2

    /// What a decoder must get first.
    public private(set) var header: Bytes = Bytes()

    private let format: AudioFormat
    private let handle: UnsafeMutablePointer<FLAC__StreamEncoder>
    private var blocks: [Bytes] = []

    /// The format has samples of 16 or 24 bits.
    public init(format: AudioFormat, blockFrames: Int) throws {
        guard let handle = FLAC__stream_encoder_new() else { throw Failure(.system, "libFLAC is out of memory") }
        self.format = format
        self.handle = handle
        FLAC__stream_encoder_set_compression_level(handle, Self.compressionLevel)
        FLAC__stream_encoder_set_blocksize(handle, UInt32(blockFrames))
        FLAC__stream_encoder_set_streamable_subset(handle, 0)
        FLAC__stream_encoder_set_channels(handle, UInt32(format.channels))
        FLAC__stream_encoder_set_bits_per_sample(handle, UInt32(format.sample.bits ?? 0))
        FLAC__stream_encoder_set_sample_rate(handle, UInt32(format.rate))
        let write: FLAC__StreamEncoderWriteCallback = { _, start, count, frames, _, context in
            guard let context else { return FLAC__STREAM_ENCODER_WRITE_STATUS_FATAL_ERROR }
            let encoder = Unmanaged<FLACEncoder>.fromOpaque(context).takeUnretainedValue()
            let bytes = Bytes(Array(UnsafeBufferPointer(start: start, count: count)))
            if frames == 0 { encoder.header += bytes } else { encoder.blocks.append(bytes) }
            return FLAC__STREAM_ENCODER_WRITE_STATUS_OK
        }
        let status = FLAC__stream_encoder_init_stream(
            handle, write, nil, nil, nil, Unmanaged.passUnretained(self).toOpaque())
        guard status == FLAC__STREAM_ENCODER_INIT_STATUS_OK else {
            throw Failure(.system, "FLAC cannot hold \(format)")
        }
    }

    // libFLAC writes nothing more while it is deleted.
    deinit { FLAC__stream_encoder_delete(handle) }

    /// Takes whole frames, and returns the blocks that are complete. A block waits for the first frame of the next.
    public func encode(_ frames: ArraySlice<UInt8>) throws -> [Bytes] {
        let samples: [Int32] = frames.withUnsafeBytes { raw in
            let width = format.sample.byteCount
            return (0..<raw.count / width).map { index in
                width == 2
                    ? Int32(raw.loadUnaligned(fromByteOffset: index * 2, as: Int16.self))
                    : raw.loadUnaligned(fromByteOffset: index * 4, as: Int32.self)
            }
        }
        let isFine = FLAC__stream_encoder_process_interleaved(handle, samples, UInt32(samples.count / format.channels))
        guard isFine != 0 else { throw Failure(.system, "libFLAC cannot encode the sound") }
        return exchange(&blocks, with: [])
    }
}
