import CXiph
import FFmpeg
import Model
import Platform

/// An input opened with libvorbisfile.
final class VorbisLibrary: OggLibrary {
    private let context: InputContext
    private let file: UnsafeMutablePointer<OggVorbis_File> = .allocate(capacity: 1)

    init?(_ input: any ByteInput) {
        context = InputContext(input)
        file.initialize(to: OggVorbis_File())
        let callbacks = ov_callbacks(
            read_func: { buffer, size, count, context in
                InputContext.input(at: context)?.read(into: buffer, count: size * count) ?? 0
            },
            seek_func: { seekOggInput($0, Int64($1), $2) }, close_func: nil,
            tell_func: { InputContext.input(at: $0)?.position ?? -1 })
        let status = ov_open_callbacks(context.pointer, file, nil, 0, callbacks)
        guard status == 0 else { return nil }
    }

    deinit {
        ov_clear(file)
        file.deallocate()
    }

    var format: AudioFormat? {
        guard let info = ov_info(file, Self.defaultLink)?.pointee else { return nil }
        return AudioFormat(rate: info.rate, sample: .float, channels: Int(info.channels))
    }

    var comments: [Comment] {
        guard let list = ov_comment(file, Self.defaultLink)?.pointee else { return [] }
        return Self.split(list.user_comments, count: list.comments)
    }

    var frameCount: Int { Int(ov_pcm_total(file, Self.defaultLink)) }

    func takeBitrate() -> Int { ov_bitrate_instant(file) }

    func read(into samples: inout [Double]) -> Int32? {
        var planes: UnsafeMutablePointer<UnsafeMutablePointer<Float>?>?
        var link: Int32 = 0
        let frames = ov_read_float(file, &planes, Int32(Self.framesPerRead), &link)
        guard frames >= 0 else { return nil }
        let channels = Int(ov_info(file, Self.defaultLink)?.pointee.channels ?? 0)
        if samples.count != frames * channels { samples = [Double](repeating: 0, count: frames * channels) }
        samples.withUnsafeMutableBufferPointer { samples in
            for channel in 0..<channels {
                guard let plane = planes?[channel] else { continue }
                for frame in 0..<frames {
                    samples[frame * channels + channel] = plane[frame].isFinite ? Double(plane[frame]) : 0
                }
            }
        }
        return link
    }

    func seek(toFrame frame: Int) -> Bool { ov_pcm_seek(file, ogg_int64_t(frame)) == 0 }
}
