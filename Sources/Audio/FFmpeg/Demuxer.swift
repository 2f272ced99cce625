import CFFmpeg
import Glibc
import Model
import Platform

/// Takes a container apart. FFmpeg gets bytes and no file name, and may open nothing but the parts of an HLS stream.
public final class Demuxer {
    /// None of these is a playlist or a script.
    private static let formats: String =
        "aac,aiff,ape,asf,caf,dsf,flac,iff,loas,matroska,mov,mp3,mpc,mpc8,mpegts,ogg,tak,tta,w64,wav,wv"
    private static let bufferSize: Int = 32 << 10

    let libav: Libav
    private let source: InputContext
    private let network: Network?
    private var reader: UnsafeMutablePointer<AVIOContext>?
    private var context: UnsafeMutablePointer<AVFormatContext>?
    private var packet: UnsafeMutablePointer<AVPacket>?
    private(set) var stream: UnsafeMutablePointer<AVStream>?

    /// `hls` is for an input that is an HLS playlist: its address, and the way to its parts.
    /// `probeLimit` bounds the bytes that are read to tell the format.
    public init(_ input: any ByteInput, hls: (url: Bytes, network: Network)? = nil, probeLimit: Int? = nil) throws {
        (libav, source, network) = (try Libav.load(), InputContext(input), hls?.network)
        try prepareContext()
        var options = [
            "format_whitelist": Self.formats + (hls == nil ? "" : ",hls,ac3,eac3"),
            "protocol_whitelist": hls == nil ? "none" : Network.protocols,
        ]
        options["formatprobesize"] = probeLimit.map(String.init)
        // What is analysed of a live stream has to be waited for.
        if input.seekableLength == nil { options["analyzeduration"] = "200000" }
        // Many stations' segments have no suffix. The two lists above are what confines them.
        if hls != nil { options["extension_picky"] = "0" }
        let (name, kind) = (hls?.url ?? Bytes(), hls == nil ? nil : libav.call.av_find_input_format("hls"))
        try check(
            libav.withOptions(options) { options in
                name.withCString { libav.call.avformat_open_input(&context, $0, kind, &options) }
            })
        try check(libav.call.avformat_find_stream_info(context, nil))
        let index = try libav.check(libav.call.av_find_best_stream(context, AVMEDIA_TYPE_AUDIO, -1, -1, nil, 0))
        for candidate in streams {
            if candidate.pointee.index == index {
                stream = candidate
            } else {
                candidate.pointee.discard = AVDISCARD_ALL
            }
        }
    }

    deinit {
        libav.call.av_packet_free(&packet)
        libav.call.avformat_close_input(&context)
        libav.call.av_free(reader?.pointee.buffer)
        libav.call.avio_context_free(&reader)
    }

    /// As the container announces it.
    public var format: AudioFormat? {
        guard let codec = stream?.pointee.codecpar.pointee else { return nil }
        return format(rate: codec.sample_rate, layout: codec.format, channels: codec.ch_layout.nb_channels)
    }

    /// In seconds.
    public var duration: Double? {
        guard let stream = stream?.pointee, let whole = context?.pointee.duration else { return nil }
        let seconds = stream.duration > 0 ? Double(stream.duration) * tick : Double(whole) / 1e6
        return seconds > 0 && seconds < 1e8 ? seconds : nil
    }

    public var isDurationEstimated: Bool { context?.pointee.duration_estimation_method == AVFMT_DURATION_FROM_BITRATE }

    /// The unit of timestamps, in seconds.
    public var tick: Double {
        stream.map { Double($0.pointee.time_base.num) / Double(max(1, $0.pointee.time_base.den)) } ?? 0
    }

    /// Whether timestamps are fine enough to tell one frame from the next.
    public var countsFrames: Bool { tick * Double(format?.rate ?? .max) < 1.001 }

    public var isLossless: Bool {
        let descriptor = stream.flatMap { libav.call.avcodec_descriptor_get($0.pointee.codecpar.pointee.codec_id) }
        return (descriptor?.pointee.props ?? 0) & AV_CODEC_PROP_LOSSLESS != 0
    }

    /// Under FFmpeg's names, with one value for each.
    public var metadata: [(key: Bytes, value: Bytes)] {
        libav.items(of: context?.pointee.metadata) + libav.items(of: stream?.pointee.metadata)
    }

    public var pictures: [(data: Bytes, isFrontCover: Bool)] {
        streams.map(\.pointee).filter { $0.disposition & AV_DISPOSITION_ATTACHED_PIC != 0 }.map { stream in
            (Self.content(of: stream.attached_pic), libav.items(of: stream.metadata).contains { $1 == "Cover (front)" })
        }
    }

    /// The next packet's bytes and its length in seconds, without decoding it.
    public func skipPacket() throws -> (data: Bytes, seconds: Double)? {
        try nextPacket().map { (Self.content(of: $0.pointee), Double($0.pointee.duration) * tick) }
    }

    /// Valid until the next call.
    func nextPacket() throws -> UnsafeMutablePointer<AVPacket>? {
        repeat {
            libav.call.av_packet_unref(packet)
            let status = libav.call.av_read_frame(context, packet)
            if status < 0 {
                try source.input.rethrowFailure()
                if network?.isCancelled() == true { throw libav.error(FFMPEG_INTERRUPTED) }
                // Several demuxers report the end of their input as a fault.
                if status == FFMPEG_END || (network == nil && reader?.pointee.eof_reached != 0) { return nil }
                throw libav.error(status)
            }
        } while packet?.pointee.stream_index != stream?.pointee.index
        return packet
    }

    /// To a packet at or before this time.
    func seek(toSeconds seconds: Double) -> Bool {
        // Even a failed attempt loses the packets at hand.
        guard source.input.seekableLength != nil || network != nil else { return false }
        let timestamp = Int64(Int(saturating: seconds / tick))
        return libav.call.av_seek_frame(context, stream?.pointee.index ?? 0, timestamp, AVSEEK_FLAG_BACKWARD) >= 0
    }

    func format(rate: Int32, layout: Int32, channels: Int32) -> AudioFormat? {
        let bits = stream?.pointee.codecpar.pointee.bits_per_raw_sample ?? 0
        let sample: SampleFormat? =
            switch libav.call.av_get_packed_sample_fmt(AVSampleFormat(layout)) {
            case AV_SAMPLE_FMT_U8: .int8
            case AV_SAMPLE_FMT_S16: .int16
            case AV_SAMPLE_FMT_S32: (1...24).contains(bits) ? .int24 : .int32
            case AV_SAMPLE_FMT_FLT, AV_SAMPLE_FMT_DBL: .float
            default: nil
            }
        return sample.flatMap { AudioFormat(rate: Int(rate), sample: $0, channels: Int(channels)) }
    }

    private var streams: [UnsafeMutablePointer<AVStream>] {
        UnsafeBufferPointer(start: context?.pointee.streams, count: Int(context?.pointee.nb_streams ?? 0)).compactMap {
            $0
        }
    }

    private static func content(of packet: AVPacket) -> Bytes {
        Bytes(Array(UnsafeBufferPointer(start: packet.data, count: Int(max(0, packet.size)))))
    }

    private func check(_ status: Int32) throws {
        try source.input.rethrowFailure()
        try libav.check(status)
    }

    private func prepareContext() throws(FFmpegError) {
        guard let buffer = libav.call.av_malloc(Self.bufferSize) else { throw .outOfMemory }
        reader = libav.call.avio_alloc_context(
            buffer.assumingMemoryBound(to: UInt8.self), Int32(Self.bufferSize), 0, source.pointer,
            { source, buffer, count in
                guard let got = InputContext.input(at: source)?.read(into: buffer, count: Int(count)) else {
                    return -EIO
                }
                return got > 0 ? Int32(got) : FFMPEG_END
            }, nil,
            { source, offset, origin in
                guard let input = InputContext.input(at: source) else { return -1 }
                if origin & AVSEEK_SIZE != 0 { return Int64(input.seekableLength ?? -1) }
                return Int64(input.seek(by: Int(offset), from: origin & ~AVSEEK_FORCE))
            })
        (context, packet) = (libav.call.avformat_alloc_context(), libav.call.av_packet_alloc())
        guard let reader, let context, packet != nil else { throw .outOfMemory }
        if source.input.seekableLength == nil { reader.pointee.seekable = 0 }
        context.pointee.pb = reader
        if let network {
            context.pointee.interrupt_callback = network.interruption
            context.pointee.opaque = Unmanaged.passUnretained(network).toOpaque()
        }
        context.pointee.io_open = { context, stream, url, _, options in
            guard let network = context?.pointee.opaque, let libav = try? Libav.load() else { return -EPERM }
            return Unmanaged<Network>.fromOpaque(network).takeUnretainedValue()
                .open(url, into: stream, options: options, libav: libav)
        }
    }
}
