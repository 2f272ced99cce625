import CFFmpeg
import Platform

/// Makes small JPEGs of pictures, through FFmpeg's image codecs and libswscale.
public final class ImageScaler {
    /// The functions of libswscale. Safe to share: the table is written only once.
    private struct Library: @unchecked Sendable {
        let call: SwscaleFunctions
    }

    private static let library: Library? = {
        var table = SwscaleFunctions()
        guard let cause = swscale_load(&table) else { return Library(call: table) }
        Log.warning("libswscale is missing, so covers are served at full size: \(String(cString: cause))")
        return nil
    }()

    private static let decoders: [Bytes: AVCodecID] = [
        "image/jpeg": AV_CODEC_ID_MJPEG, "image/png": AV_CODEC_ID_PNG, "image/webp": AV_CODEC_ID_WEBP,
        "image/gif": AV_CODEC_ID_GIF, "image/bmp": AV_CODEC_ID_BMP, "image/tiff": AV_CODEC_ID_TIFF,
        "image/jxl": AV_CODEC_ID_JPEGXL,
    ]
    /// The most pixels that are decoded. A small file can claim a picture that would fill the memory.
    private static let pixelLimit: Int64 = 50_000_000
    /// The coarseness of the JPEG: from 1, the finest, to 31.
    private static let quantizer: Int32 = 3
    private static let unsupported: FFmpegError = .failed(code: -ENOSYS, reason: "FFmpeg cannot read this picture")

    private let libav: Libav
    private let swscale: SwscaleFunctions
    private var decoder: UnsafeMutablePointer<AVCodecContext>?
    private var encoder: UnsafeMutablePointer<AVCodecContext>?
    private var packet: UnsafeMutablePointer<AVPacket>?
    private var original: UnsafeMutablePointer<AVFrame>?
    private var scaled: UnsafeMutablePointer<AVFrame>?

    /// The result fits in a square with this edge, and is never larger than the picture.
    public static func jpeg(of picture: Bytes, mimeType: Bytes, edge: Int) throws -> Bytes {
        let scaler = try ImageScaler()
        let original = try scaler.decode(picture, mimeType: mimeType)
        let scaled = try scaler.scale(original, edge: edge)
        return try scaler.encode(scaled)
    }

    private init() throws {
        libav = try Libav.load()
        guard let call = Self.library?.call else { throw FFmpegError.notInstalled("libswscale") }
        swscale = call
        packet = libav.call.av_packet_alloc()
        original = libav.call.av_frame_alloc()
        scaled = libav.call.av_frame_alloc()
    }

    deinit {
        libav.call.avcodec_free_context(&decoder)
        libav.call.avcodec_free_context(&encoder)
        libav.call.av_packet_free(&packet)
        libav.call.av_frame_free(&original)
        libav.call.av_frame_free(&scaled)
    }

    private func decode(_ picture: Bytes, mimeType: Bytes) throws -> UnsafeMutablePointer<AVFrame> {
        guard let codec = Self.decoders[mimeType].flatMap(libav.call.avcodec_find_decoder) else {
            throw Self.unsupported
        }
        decoder = libav.call.avcodec_alloc_context3(codec)
        guard let decoder, let packet, let original else { throw FFmpegError.outOfMemory }
        decoder.pointee.max_pixels = Self.pixelLimit
        try libav.check(libav.call.avcodec_open2(decoder, codec, nil))
        try libav.check(libav.call.av_new_packet(packet, Int32(clamping: picture.count)))
        packet.pointee.data.update(from: picture.array, count: Int(packet.pointee.size))
        try libav.check(libav.call.avcodec_send_packet(decoder, packet))
        // No packet means the end of the input, at which a decoder gives up what it holds back.
        _ = libav.call.avcodec_send_packet(decoder, nil)
        try libav.check(libav.call.avcodec_receive_frame(decoder, original))
        return original
    }

    private func scale(_ frame: UnsafeMutablePointer<AVFrame>, edge: Int) throws -> UnsafeMutablePointer<AVFrame> {
        guard let scaled else { throw FFmpegError.outOfMemory }
        let width = frame.pointee.width
        let height = frame.pointee.height
        let longest = Int(max(1, width, height))
        func shrunk(_ length: Int32) -> Int32 { Int32(clamping: max(1, Int(length) * min(edge, longest) / longest)) }
        scaled.pointee.width = shrunk(width)
        scaled.pointee.height = shrunk(height)
        scaled.pointee.format = AV_PIX_FMT_YUVJ420P.rawValue
        let context = swscale.sws_getContext(
            width, height, AVPixelFormat(frame.pointee.format), shrunk(width), shrunk(height), AV_PIX_FMT_YUVJ420P,
            SWSCALE_SMOOTH, nil, nil, nil)
        guard let context else { throw Self.unsupported }
        defer { swscale.sws_freeContext(context) }
        try libav.check(swscale.sws_scale_frame(context, scaled, frame))
        return scaled
    }

    private func encode(_ frame: UnsafeMutablePointer<AVFrame>) throws -> Bytes {
        guard let codec = libav.call.avcodec_find_encoder_by_name("mjpeg") else { throw Self.unsupported }
        encoder = libav.call.avcodec_alloc_context3(codec)
        guard let encoder, let packet else { throw FFmpegError.outOfMemory }
        encoder.pointee.width = frame.pointee.width
        encoder.pointee.height = frame.pointee.height
        encoder.pointee.pix_fmt = AV_PIX_FMT_YUVJ420P
        encoder.pointee.color_range = AVCOL_RANGE_JPEG
        encoder.pointee.time_base = AVRational(num: 1, den: 1)
        encoder.pointee.qmin = Self.quantizer
        encoder.pointee.qmax = Self.quantizer
        try libav.check(libav.call.avcodec_open2(encoder, codec, nil))
        try libav.check(libav.call.avcodec_send_frame(encoder, frame))
        try libav.check(libav.call.avcodec_receive_packet(encoder, packet))
        return packet.pointee.content
    }
}
