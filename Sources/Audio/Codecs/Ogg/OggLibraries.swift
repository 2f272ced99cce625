import CXiph
import FFmpeg
import Glibc
import Model
import Platform

private let framesPerRead: Int = 5760

final class VorbisLibrary: OggLibrary {
    private let context: InputContext
    private let file: UnsafeMutablePointer<OggVorbis_File> = .allocate(capacity: 1)

    init?(_ input: any ByteInput) {
        context = InputContext(input)
        file.initialize(to: OggVorbis_File())
        let callbacks = ov_callbacks(
            read_func: { InputContext.input(at: $3)?.read(into: $0, count: $1 * $2) ?? 0 },
            seek_func: { InputContext.input(at: $0)?.seek(by: Int($1), from: $2) ?? -1 < 0 ? -1 : 0 },
            close_func: nil, tell_func: { InputContext.input(at: $0)?.position ?? -1 })
        guard ov_open_callbacks(context.pointer, file, nil, 0, callbacks) == 0 else { return nil }
    }

    deinit {
        ov_clear(file)
        file.deallocate()
    }

    var format: AudioFormat? {
        ov_info(file, -1).flatMap {
            AudioFormat(rate: $0.pointee.rate, sample: .float, channels: Int($0.pointee.channels))
        }
    }

    var comments: [Comment] {
        guard let list = ov_comment(file, -1)?.pointee else { return [] }
        return split(list.user_comments, count: list.comments)
    }

    var frameCount: Int { Int(ov_pcm_total(file, -1)) }

    func takeBitrate() -> Int { ov_bitrate_instant(file) }

    func read(into samples: inout [Double]) -> (link: Int32, format: AudioFormat?)? {
        var planes: UnsafeMutablePointer<UnsafeMutablePointer<Float>?>?
        var (frames, link) = (0, Int32(0))
        // Broadcasts and their recordings have holes in the page numbers.
        repeat { frames = ov_read_float(file, &planes, Int32(framesPerRead), &link) } while frames == OV_HOLE
        guard frames >= 0 else { return nil }
        let channels = Int(ov_info(file, -1)?.pointee.channels ?? 0)
        if samples.count != frames * channels { samples = [Double](repeating: 0, count: frames * channels) }
        samples.withUnsafeMutableBufferPointer { samples in
            for channel in 0..<channels {
                guard let plane = planes?[channel] else { continue }
                for frame in 0..<frames {
                    samples[frame * channels + channel] = plane[frame].isFinite ? Double(plane[frame]) : 0
                }
            }
        }
        return (link, format)
    }

    func seek(toFrame frame: Int) -> Bool { ov_pcm_seek(file, ogg_int64_t(frame)) == 0 }
}

/// libopusfile applies the header's gain, on top of which the R128 tags count.
final class OpusLibrary: OggLibrary {
    private let context: InputContext
    private let file: OpaquePointer
    private lazy var buffer: [Float] = [Float](repeating: 0, count: framesPerRead * 2)

    init?(_ input: any ByteInput) {
        let context = InputContext(input)
        var callbacks = OpusFileCallbacks(
            read: { Int32(InputContext.input(at: $0)?.read(into: $1, count: Int($2)) ?? -1) },
            seek: { InputContext.input(at: $0)?.seek(by: Int($1), from: $2) ?? -1 < 0 ? -1 : 0 },
            tell: { opus_int64(InputContext.input(at: $0)?.position ?? -1) }, close: nil)
        guard let file = op_open_callbacks(context.pointer, &callbacks, nil, 0, nil) else { return nil }
        (self.context, self.file) = (context, file)
    }

    deinit { op_free(file) }

    var format: AudioFormat? { AudioFormat(rate: 48000, sample: .float, channels: Int(op_channel_count(file, -1))) }

    var comments: [Comment] {
        guard let list = op_tags(file, -1)?.pointee else { return [] }
        return split(list.user_comments, count: list.comments)
    }

    var frameCount: Int { Int(op_pcm_total(file, -1)) }

    func takeBitrate() -> Int { Int(op_bitrate_instant(file)) }

    func read(into samples: inout [Double]) -> (link: Int32, format: AudioFormat?)? {
        var (frames, link) = (Int32(0), Int32(0))
        repeat { frames = op_read_float(file, &buffer, Int32(framesPerRead * 2), &link) } while frames == OP_HOLE
        guard frames >= 0 else { return nil }
        let count = Int(frames * op_channel_count(file, link))
        if samples.count != count { samples = [Double](repeating: 0, count: count) }
        buffer.withUnsafeBufferPointer { buffer in
            samples.withUnsafeMutableBufferPointer { samples in
                for index in 0..<count { samples[index] = Double(buffer[index]) }
            }
        }
        return (link, format)
    }

    func seek(toFrame frame: Int) -> Bool { op_pcm_seek(file, ogg_int64_t(frame)) == 0 }
}

/// Leaves out what is too long to be text, such as pictures.
private func split(_ items: UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>?, count: Int32) -> [Comment] {
    UnsafeBufferPointer(start: items, count: items == nil ? 0 : Int(count).clamped(to: 0...TagLimits.itemsPerTag))
        .compactMap { item in
            guard let item, strlen(item) <= TagLimits.textBytes else { return nil }
            return Bytes(cString: item).cut(at: "=").map { ($0.before, $0.after) }
        }
}
