import CFFmpeg
import Model
import Platform

/// Compresses samples to an endless stream. Each piece that it returns ends where a listener may join.
public final class Encoder {
    /// By FFmpeg's names.
    public struct EncoderSettings: Sendable {
        public let codec: String
        public let container: String
        public var options: [String: String]

        public init(codec: String, container: String, options: [String: String]) {
            (self.codec, self.container, self.options) = (codec, container, options)
        }

        /// Asks for a variable bitrate, on the codec's own scale.
        public mutating func setQuality(_ quality: Double) {
            (options["flags"], options["global_quality"]) = ("+qscale", "\(Int(quality * Double(FF_QP2LAMBDA)))")
        }
    }

    /// Short Ogg pages for little delay, and nothing that only a file has use for.
    private static let containerOptions: [String: String] = [
        "page_duration": "100000", "id3v2_version": "0", "write_xing": "0", "metadata_header_padding": "0",
    ]

    /// What every listener must get first.
    public private(set) var header: Bytes = Bytes()

    private let libav: Libav
    private let format: AudioFormat
    private var context: UnsafeMutablePointer<AVCodecContext>?
    private var muxer: UnsafeMutablePointer<AVFormatContext>?
    private var packet: UnsafeMutablePointer<AVPacket>?
    private var timeBase: AVRational = AVRational()
    private var isPlanar: Bool = false
    private var blockBytes: Int = 0
    private var waiting: [UInt8] = []
    private var position: Int64 = 0

    /// The lossy codecs take floating point, and FLAC takes 16 or 24 bits.
    public init(_ recipe: EncoderSettings, format: AudioFormat) throws {
        (libav, self.format) = (try Libav.load(), format)
        guard let codec = libav.call.avcodec_find_encoder_by_name(recipe.codec) else {
            throw FFmpegError.notInstalled("FFmpeg's \(recipe.codec) encoder")
        }
        (context, packet) = (libav.call.avcodec_alloc_context3(codec), libav.call.av_packet_alloc())
        guard let context, packet != nil else { throw FFmpegError.outOfMemory }
        isPlanar = format.sample == .float && recipe.codec != "libopus"
        context.pointee.sample_fmt =
            switch format.sample {
            case .float: isPlanar ? AV_SAMPLE_FMT_FLTP : AV_SAMPLE_FMT_FLT
            case .int16: AV_SAMPLE_FMT_S16
            default: AV_SAMPLE_FMT_S32
            }
        context.pointee.bits_per_raw_sample = Int32(format.sample.bits ?? 0)
        context.pointee.sample_rate = Int32(format.rate)
        context.pointee.time_base = AVRational(num: 1, den: Int32(format.rate))
        libav.call.av_channel_layout_default(&context.pointee.ch_layout, Int32(format.channels))
        try libav.check(libav.withOptions(recipe.options) { libav.call.avcodec_open2(context, codec, &$0) })
        blockBytes = max(1, Int(context.pointee.frame_size)) * format.frameBytes

        try libav.check(libav.call.avformat_alloc_output_context2(&muxer, nil, recipe.container, nil))
        guard let stream = libav.call.avformat_new_stream(muxer, nil) else { throw FFmpegError.outOfMemory }
        try libav.check(libav.call.avcodec_parameters_from_context(stream.pointee.codecpar, context))
        header = try collect {
            try libav.check(libav.withOptions(Self.containerOptions) { libav.call.avformat_write_header(muxer, &$0) })
        }
        timeBase = stream.pointee.time_base
    }

    deinit {
        libav.call.avformat_free_context(muxer)
        libav.call.av_packet_free(&packet)
        libav.call.avcodec_free_context(&context)
    }

    public func encode(_ samples: [UInt8]) throws -> Bytes {
        waiting += samples
        var rest = waiting[...]
        defer { waiting = Array(rest) }
        return try collect {
            while rest.count >= blockBytes {
                try send(rest.prefix(blockBytes))
                rest = rest.dropFirst(blockBytes)
            }
        }
    }

    /// Ends the stream with all that is held back.
    public func finish() throws -> Bytes {
        try collect {
            if !waiting.isEmpty { try send(waiting[...]) }
            try submit(nil)
            try libav.check(libav.call.av_write_trailer(muxer))
        }
    }

    /// Returns what the muxer writes during `body`.
    private func collect(_ body: () throws -> Void) throws -> Bytes {
        var sink: UnsafeMutablePointer<AVIOContext>?
        try libav.check(libav.call.avio_open_dyn_buf(&sink))
        sink?.pointee.seekable = 0
        muxer?.pointee.pb = sink
        let outcome = Result(catching: body)
        muxer?.pointee.pb = nil
        var data: UnsafeMutablePointer<UInt8>?
        let count = libav.call.avio_close_dyn_buf(sink, &data)
        defer { libav.call.av_free(data) }
        try outcome.get()
        return Bytes(Array(UnsafeBufferPointer(start: data, count: data == nil ? 0 : max(0, Int(count)))))
    }

    private func send(_ block: ArraySlice<UInt8>) throws {
        var allocated = libav.call.av_frame_alloc()
        defer { libav.call.av_frame_free(&allocated) }
        guard let frame = allocated, let context else { throw FFmpegError.outOfMemory }
        let frames = block.count / format.frameBytes
        (frame.pointee.nb_samples, frame.pointee.pts) = (Int32(frames), position)
        (frame.pointee.format, frame.pointee.ch_layout) = (
            context.pointee.sample_fmt.rawValue, context.pointee.ch_layout
        )
        try libav.check(libav.call.av_frame_get_buffer(frame, 0))
        let planes = isPlanar ? format.channels : 1
        block.withUnsafeBytes { source in
            for plane in 0..<planes {
                guard let target = UnsafeMutableRawPointer(frame.pointee.extended_data[plane]) else { continue }
                guard isPlanar || format.sample == .int24 else {
                    return UnsafeMutableRawBufferPointer(start: target, count: source.count).copyMemory(from: source)
                }
                // FFmpeg has 24 bits at the top of a word.
                let shift: UInt32 = format.sample == .int24 ? 8 : 0
                for index in 0..<source.count / 4 / planes {
                    let word = source.loadUnaligned(fromByteOffset: 4 * (index * planes + plane), as: UInt32.self)
                    target.storeBytes(of: word << shift, toByteOffset: 4 * index, as: UInt32.self)
                }
            }
        }
        position += Int64(frames)
        try submit(frame)
    }

    private func submit(_ frame: UnsafePointer<AVFrame>?) throws {
        try libav.check(libav.call.avcodec_send_frame(context, frame))
        while true {
            let status = libav.call.avcodec_receive_packet(context, packet)
            if status == -EAGAIN || status == FFMPEG_END { return }
            try libav.check(status)
            defer { libav.call.av_packet_unref(packet) }
            libav.call.av_packet_rescale_ts(packet, AVRational(num: 1, den: Int32(format.rate)), timeBase)
            try libav.check(libav.call.av_write_frame(muxer, packet))
        }
    }
}
