import CFFmpeg
import Model
import Platform

/// A codec, a container and the codec's options, all by FFmpeg's names.
public struct EncoderSettings: Sendable {
    let codec: String
    public let container: String
    public var options: [String: String]
    /// These ask for short Ogg pages, for little delay, and leave out what only a file has use for.
    public var containerOptions: [String: String] = [
        "page_duration": "100000", "id3v2_version": "0", "write_xing": "0", "metadata_header_padding": "0",
    ]

    public init(codec: String, container: String, options: [String: String]) {
        self.codec = codec
        self.container = container
        self.options = options
    }

    /// Asks for a variable bitrate, on the codec's own scale.
    public mutating func setQuality(_ quality: Double) {
        options["flags"] = "+qscale"
        options["global_quality"] = "\(Int(quality * Double(FF_QP2LAMBDA)))"
    }
}

/// Compresses samples to an endless stream. Each piece that it returns ends where a listener may join.
public final class Encoder {
    /// What every listener must get first.
    public private(set) var header: Bytes = Bytes()

    private let libav: Libav
    private let format: AudioFormat
    /// Whether the codec takes each channel in a buffer of its own.
    private let isPlanar: Bool
    private var context: UnsafeMutablePointer<AVCodecContext>?
    private var muxer: UnsafeMutablePointer<AVFormatContext>?
    private var packet: UnsafeMutablePointer<AVPacket>?
    private var muxerTimeBase: AVRational = AVRational()
    /// How much the codec takes at a time.
    private var blockBytes: Int = 0
    /// Samples that do not fill a block yet.
    private var waiting: [UInt8] = []
    private var framesSent: Int64 = 0

    /// The lossy codecs take floating point, and FLAC takes 16 or 24 bits.
    public init(_ settings: EncoderSettings, format: AudioFormat) throws {
        libav = try Libav.load()
        self.format = format
        isPlanar = format.sample == .float && settings.codec != "libopus"
        try openCodec(settings)
        try openMuxer(settings)
    }

    deinit {
        libav.call.avformat_free_context(muxer)
        libav.call.av_packet_free(&packet)
        libav.call.avcodec_free_context(&context)
    }

    /// Takes interleaved little-endian samples, and returns what is ready of the stream.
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

    // MARK: Opening

    private var codecTimeBase: AVRational { AVRational(num: 1, den: Int32(format.rate)) }

    private var codecSampleFormat: AVSampleFormat {
        switch format.sample {
        case .float: isPlanar ? AV_SAMPLE_FMT_FLTP : AV_SAMPLE_FMT_FLT
        case .int16: AV_SAMPLE_FMT_S16
        default: AV_SAMPLE_FMT_S32
        }
    }

    private func openCodec(_ settings: EncoderSettings) throws {
        guard let codec = libav.call.avcodec_find_encoder_by_name(settings.codec) else {
            throw FFmpegError.notInstalled("FFmpeg's \(settings.codec) encoder")
        }
        context = libav.call.avcodec_alloc_context3(codec)
        packet = libav.call.av_packet_alloc()
        guard let context, packet != nil else { throw FFmpegError.outOfMemory }
        context.pointee.sample_fmt = codecSampleFormat
        context.pointee.bits_per_raw_sample = Int32(format.sample.bits ?? 0)
        context.pointee.sample_rate = Int32(format.rate)
        context.pointee.time_base = codecTimeBase
        libav.call.av_channel_layout_default(&context.pointee.ch_layout, Int32(format.channels))
        try libav.check(libav.withOptions(settings.options) { libav.call.avcodec_open2(context, codec, &$0) })
        blockBytes = max(1, Int(context.pointee.frame_size)) * format.frameBytes
    }

    private func openMuxer(_ settings: EncoderSettings) throws {
        try libav.check(libav.call.avformat_alloc_output_context2(&muxer, nil, settings.container, nil))
        guard let stream = libav.call.avformat_new_stream(muxer, nil) else { throw FFmpegError.outOfMemory }
        try libav.check(libav.call.avcodec_parameters_from_context(stream.pointee.codecpar, context))
        header = try collect {
            try libav.check(
                libav.withOptions(settings.containerOptions) { libav.call.avformat_write_header(muxer, &$0) })
        }
        muxerTimeBase = stream.pointee.time_base
    }

    // MARK: Encoding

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
        frame.pointee.nb_samples = Int32(frames)
        frame.pointee.pts = framesSent
        frame.pointee.format = context.pointee.sample_fmt.rawValue
        frame.pointee.ch_layout = context.pointee.ch_layout
        try libav.check(libav.call.av_frame_get_buffer(frame, 0))
        block.withUnsafeBytes { copy($0, into: frame) }
        framesSent += Int64(frames)
        try submit(frame)
    }

    /// Lays interleaved samples out as the codec takes them.
    private func copy(_ source: UnsafeRawBufferPointer, into frame: UnsafeMutablePointer<AVFrame>) {
        let planes = isPlanar ? format.channels : 1
        // FFmpeg has 24 bits at the top of a word.
        let shift: UInt32 = format.sample == .int24 ? 8 : 0
        let isSameLayout = !isPlanar && shift == 0
        let wordBytes = MemoryLayout<UInt32>.size
        for plane in 0..<planes {
            guard let target = UnsafeMutableRawPointer(frame.pointee.extended_data[plane]) else { continue }
            if isSameLayout {
                return UnsafeMutableRawBufferPointer(start: target, count: source.count).copyMemory(from: source)
            }
            for index in 0..<source.count / wordBytes / planes {
                let word = source.loadUnaligned(fromByteOffset: wordBytes * (index * planes + plane), as: UInt32.self)
                target.storeBytes(of: word << shift, toByteOffset: wordBytes * index, as: UInt32.self)
            }
        }
    }

    /// Gives the codec a frame, or nil for the end, and the muxer every packet that comes of it.
    private func submit(_ frame: UnsafePointer<AVFrame>?) throws {
        try libav.check(libav.call.avcodec_send_frame(context, frame))
        while true {
            let status = libav.call.avcodec_receive_packet(context, packet)
            let hasNoMorePackets = status == -EAGAIN || status == FFMPEG_END
            if hasNoMorePackets { return }
            try libav.check(status)
            defer { libav.call.av_packet_unref(packet) }
            libav.call.av_packet_rescale_ts(packet, codecTimeBase, muxerTimeBase)
            try libav.check(libav.call.av_write_frame(muxer, packet))
        }
    }
}
