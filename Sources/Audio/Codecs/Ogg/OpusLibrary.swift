import CXiph
import FFmpeg
import Model
import Platform

/// An input opened with libopusfile. The library applies the header's gain, on top of which the R128 tags count.
final class OpusLibrary: OggLibrary {
    /// Opus always decodes at this rate.
    private static let rate: Int = 48000
    /// Room for the longest packet in stereo.
    private static let bufferSize: Int = framesPerRead * 2

    private let context: InputContext
    private let file: OpaquePointer
    /// It is lazy because a scan opens files without decoding them.
    private lazy var buffer: [Float] = [Float](repeating: 0, count: Self.bufferSize)

    init?(_ input: any ByteInput) {
        let context = InputContext(input)
        var callbacks = OpusFileCallbacks(
            read: { Int32(InputContext.input(at: $0)?.read(into: $1, count: Int($2)) ?? -1) },
            seek: { seekOggInput($0, Int64($1), $2) },
            tell: { opus_int64(InputContext.input(at: $0)?.position ?? -1) }, close: nil)
        guard let file = op_open_callbacks(context.pointer, &callbacks, nil, 0, nil) else { return nil }
        self.context = context
        self.file = file
    }

    deinit { op_free(file) }

    var format: AudioFormat? {
        AudioFormat(rate: Self.rate, sample: .float, channels: Int(op_channel_count(file, Self.defaultLink)))
    }

    var comments: [Comment] {
        guard let list = op_tags(file, Self.defaultLink)?.pointee else { return [] }
        return Self.split(list.user_comments, count: list.comments)
    }

    var frameCount: Int { Int(op_pcm_total(file, Self.defaultLink)) }

    func takeBitrate() -> Int { Int(op_bitrate_instant(file)) }

    func read(into samples: inout [Double]) -> Int32? {
        var link: Int32 = 0
        let frames = op_read_float(file, &buffer, Int32(Self.bufferSize), &link)
        guard frames >= 0 else { return nil }
        let count = Int(frames * op_channel_count(file, link))
        if samples.count != count { samples = [Double](repeating: 0, count: count) }
        buffer.withUnsafeBufferPointer { buffer in
            samples.withUnsafeMutableBufferPointer { samples in
                for index in 0..<count { samples[index] = Double(buffer[index]) }
            }
        }
        return link
    }

    func seek(toFrame frame: Int) -> Bool { op_pcm_seek(file, ogg_int64_t(frame)) == 0 }
}
