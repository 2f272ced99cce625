import CFFmpeg
import Model
import Platform

/// Turns a demuxer's packets into interleaved samples. FFmpeg's order of channels is that of WAV.
public final class PacketDecoder {
    public struct Block {
        public let format: AudioFormat
        /// In seconds, on the container's clock.
        public let time: Double?
    }

    public let demuxer: Demuxer
    /// In kbit/s, over the latest second or so.
    public private(set) var bitrate: Int

    private let libav: Libav
    private let toleratedFaults: Int
    private var context: UnsafeMutablePointer<AVCodecContext>?
    private var frame: UnsafeMutablePointer<AVFrame>?
    private var meter: (bytes: Int, seconds: Double) = (0, 0)

    /// A broadcast starts in the middle and has glitches, so a run of `toleratedFaults` bad packets is skipped.
    public init(_ demuxer: Demuxer, toleratedFaults: Int) throws {
        (self.demuxer, libav, self.toleratedFaults) = (demuxer, demuxer.libav, toleratedFaults)
        guard let stream = demuxer.stream?.pointee,
            let codec = libav.call.avcodec_find_decoder(stream.codecpar.pointee.codec_id)
        else { throw FFmpegError.failed(code: -ENOSYS, reason: "FFmpeg has no decoder for this audio") }
        bitrate = Int(stream.codecpar.pointee.bit_rate / 1000)
        (context, frame) = (libav.call.avcodec_alloc_context3(codec), libav.call.av_frame_alloc())
        guard let context, frame != nil else { throw FFmpegError.outOfMemory }
        try libav.check(libav.call.avcodec_parameters_to_context(context, stream.codecpar))
        context.pointee.pkt_timebase = stream.time_base
        try libav.check(libav.call.avcodec_open2(context, codec, nil))
    }

    deinit {
        libav.call.av_frame_free(&frame)
        libav.call.avcodec_free_context(&context)
    }

    /// Nil at the end.
    public func read(into samples: inout [Double]) throws -> Block? {
        var faults = 0
        while true {
            var status = libav.call.avcodec_receive_frame(context, frame)
            if status >= 0, let frame = frame?.pointee { return try convert(frame, into: &samples) }
            if status == -EAGAIN {
                let packet = try demuxer.nextPacket()
                meter.bytes += Int(packet?.pointee.size ?? 0)
                status = libav.call.avcodec_send_packet(context, packet)
            }
            if status == FFMPEG_END { return nil }
            if status < 0 { faults += 1 }
            if faults > toleratedFaults { throw libav.error(status) }
        }
    }

    /// To a block at or before this time, if the container can.
    public func seek(toSeconds seconds: Double) -> Bool {
        guard demuxer.seek(toSeconds: seconds) else { return false }
        libav.call.avcodec_flush_buffers(context)
        return true
    }

    private func convert(_ frame: AVFrame, into samples: inout [Double]) throws -> Block {
        guard
            let format = demuxer.format(
                rate: frame.sample_rate, layout: frame.format, channels: frame.ch_layout.nb_channels)
        else { throw FFmpegError.failed(code: -ENOSYS, reason: "the sample rate or channel count is out of range") }
        let count = Int(frame.nb_samples) * format.channels
        if samples.count != count { samples = [Double](repeating: 0, count: count) }
        let packed = libav.call.av_get_packed_sample_fmt(AVSampleFormat(frame.format))
        let planes = packed.rawValue == frame.format ? 1 : format.channels

        func copy<Sample>(_ scale: (Sample) -> Double) {
            samples.withUnsafeMutableBufferPointer { samples in
                for plane in 0..<planes {
                    guard let data = UnsafeRawPointer(frame.extended_data[plane]) else { continue }
                    let source = data.assumingMemoryBound(to: Sample.self)
                    for index in 0..<count / planes { samples[index * planes + plane] = scale(source[index]) }
                }
            }
        }
        switch packed {
        case AV_SAMPLE_FMT_U8: copy { (sample: UInt8) in (Double(sample) - 128) * 0x1p-7 }
        case AV_SAMPLE_FMT_S16: copy { (sample: Int16) in Double(sample) * 0x1p-15 }
        case AV_SAMPLE_FMT_S32: copy { (sample: Int32) in Double(sample) * 0x1p-31 }
        case AV_SAMPLE_FMT_FLT: copy { (sample: Float) in sample.isFinite ? Double(sample) : 0 }
        default: copy { (sample: Double) in sample.isFinite ? sample : 0 }
        }

        meter.seconds += format.seconds(frames: Int(frame.nb_samples))
        if meter.bytes > 0, meter.seconds >= 1 || bitrate <= 0 {
            bitrate = Int(saturating: Double(meter.bytes) / 125 / meter.seconds)
            meter = (0, 0)
        }
        return Block(format: format, time: frame.pts == FFMPEG_NO_TIME ? nil : Double(frame.pts) * demuxer.tick)
    }
}
