import CFFmpeg
import Model
import Platform

/// Turns a demuxer's packets into interleaved samples. FFmpeg's order of channels is that of WAV.
public final class PacketDecoder {
    /// What is known of the samples that one `read` gives.
    public struct Block {
        public let format: AudioFormat
        /// When they start, on the container's clock.
        public let startInSeconds: Double?
    }

    private static let bytesPerKilobit: Double = 125
    private static let faultsInCounting: Int = 100_000

    public let demuxer: Demuxer
    /// In kbit/s, over the latest second or so.
    public private(set) var bitrate: Int
    /// The DSD that the latest block was made from, at one byte for each sample. Empty for any other codec.
    public private(set) var dsd: [UInt8] = []

    private let dsdLayout: DSDLayout?
    private let libav: Libav
    private let toleratedFaults: Int
    private var context: UnsafeMutablePointer<AVCodecContext>?
    private var frame: UnsafeMutablePointer<AVFrame>?
    /// What has been read and decoded since `bitrate` was last set.
    private var measuredBytes: Int = 0
    private var measuredSeconds: Double = 0
    private var fault: FFmpegError?

    /// A run of `toleratedFaults` bad packets is skipped.
    public init(_ demuxer: Demuxer, toleratedFaults: Int) throws {
        self.demuxer = demuxer
        self.toleratedFaults = toleratedFaults
        libav = demuxer.libav
        dsdLayout = demuxer.stream.flatMap { DSDLayout($0.pointee.codecpar.pointee.codec_id) }
        guard let stream = demuxer.stream?.pointee,
            let codec = libav.call.avcodec_find_decoder(stream.codecpar.pointee.codec_id)
        else { throw FFmpegError.failed(code: -ENOSYS, reason: "FFmpeg has no decoder for this audio") }
        bitrate = Int(stream.codecpar.pointee.bit_rate / 1000)
        context = libav.call.avcodec_alloc_context3(codec)
        frame = libav.call.av_frame_alloc()
        guard let context, frame != nil else { throw FFmpegError.outOfMemory }
        try libav.check(libav.call.avcodec_parameters_to_context(context, stream.codecpar))
        context.pointee.pkt_timebase = stream.time_base
        try libav.check(libav.call.avcodec_open2(context, codec, nil))
    }

    deinit {
        libav.call.av_frame_free(&frame)
        libav.call.avcodec_free_context(&context)
    }

    public var hasDSD: Bool { dsdLayout != nil }

    /// Replaces `samples` with the next block. Nil at the end.
    public func read(into samples: inout [Double]) throws -> Block? {
        var faults = 0
        while true {
            var status = libav.call.avcodec_receive_frame(context, frame)
            if status >= 0, let frame = frame?.pointee { return try convert(frame, into: &samples) }
            if status == -EAGAIN {
                do {
                    let packet = try demuxer.nextPacket()
                    measuredBytes += Int(packet?.pointee.size ?? 0)
                    if let packet { keepDSD(of: packet.pointee) }
                    status = libav.call.avcodec_send_packet(context, packet)
                } catch let error as FFmpegError where error.isDamage {
                    status = FFMPEG_INVALID
                }
            }
            if status == FFMPEG_END { return nil }
            guard status < 0 else { continue }
            faults += 1
            fault = fault ?? libav.error(status)
            if faults > toleratedFaults { throw libav.error(status) }
        }
    }

    /// Each packet of DSD is decoded to one block.
    private func keepDSD(of packet: AVPacket) {
        guard let dsdLayout, let channels = demuxer.format?.channels else { return }
        dsd = dsdLayout.frames(in: packet, channels: channels)
    }

    /// The first fault that has been skipped since the last call.
    public func takeFault() -> FFmpegError? { fault.take() }

    /// The length of all that a demuxer has left. It is decoded only if its packets do not state their lengths.
    public static func seconds(in demuxer: Demuxer) throws -> Double {
        var ticks = 0.0
        var faults = 0
        while faults < faultsInCounting {
            do {
                guard let packet = try demuxer.nextPacket()?.pointee else { break }
                guard packet.duration > 0 || ticks > 0 else { return try decodedSeconds(in: demuxer) }
                ticks += Double(packet.duration)
            } catch let error as FFmpegError {
                faults += error.isDamage ? 1 : faultsInCounting
            }
        }
        return ticks * demuxer.secondsPerTick
    }

    private static func decodedSeconds(in demuxer: Demuxer) throws -> Double {
        let decoder = try PacketDecoder(demuxer, toleratedFaults: faultsInCounting)
        var samples: [Double] = []
        var seconds = 0.0
        while let format = try? decoder.read(into: &samples)?.format {
            seconds += format.seconds(frames: samples.count / format.channels)
        }
        return seconds
    }

    /// Goes to a share of the input's bytes, from 0 to 1, if the container can.
    public func seek(toShare share: Double) -> Bool {
        guard demuxer.seek(toShare: share) else { return false }
        libav.call.avcodec_flush_buffers(context)
        return true
    }

    /// Goes to a block at or before this time, if the container can.
    public func seek(toSeconds seconds: Double) -> Bool {
        guard demuxer.seek(toSeconds: seconds) else { return false }
        libav.call.avcodec_flush_buffers(context)
        return true
    }

    private func convert(_ frame: AVFrame, into samples: inout [Double]) throws -> Block {
        let format = demuxer.format(
            rate: frame.sample_rate, sampleFormat: frame.format, channels: frame.ch_layout.nb_channels)
        guard var format else {
            throw FFmpegError.failed(code: -ENOSYS, reason: "the sample rate or channel count is out of range")
        }
        interleave(frame, channels: format.channels, into: &samples)
        if let placement = SpeakerPlacement(frame.ch_layout) {
            placement.apply(to: &samples)
            format.channels = placement.channels
        }
        measureBitrate(adding: format.seconds(frames: Int(frame.nb_samples)))
        let start = frame.pts == FFMPEG_NO_TIME ? nil : Double(frame.pts) * demuxer.secondsPerTick
        return Block(format: format, startInSeconds: start)
    }

    /// Copies a frame's samples, scaled so that full scale is 1.
    private func interleave(_ frame: AVFrame, channels: Int, into samples: inout [Double]) {
        let count = Int(frame.nb_samples) * channels
        if samples.count != count { samples = [Double](repeating: 0, count: count) }
        let packedFormat = libav.call.av_get_packed_sample_fmt(AVSampleFormat(frame.format))
        let isInterleaved = packedFormat.rawValue == frame.format
        let planes = isInterleaved ? 1 : channels

        func copy<Sample>(_ scale: (Sample) -> Double) {
            samples.withUnsafeMutableBufferPointer { samples in
                for plane in 0..<planes {
                    guard let data = UnsafeRawPointer(frame.extended_data[plane]) else { continue }
                    let source = data.assumingMemoryBound(to: Sample.self)
                    for index in 0..<count / planes { samples[index * planes + plane] = scale(source[index]) }
                }
            }
        }
        switch packedFormat {
        case AV_SAMPLE_FMT_U8: copy { (sample: UInt8) in (Double(sample) - 128) * 0x1p-7 }
        case AV_SAMPLE_FMT_S16: copy { (sample: Int16) in Double(sample) * 0x1p-15 }
        case AV_SAMPLE_FMT_S32: copy { (sample: Int32) in Double(sample) * 0x1p-31 }
        case AV_SAMPLE_FMT_FLT: copy { (sample: Float) in sample.isFinite ? Double(sample) : 0 }
        default: copy { (sample: Double) in sample.isFinite ? sample : 0 }
        }
    }

    private func measureBitrate(adding seconds: Double) {
        measuredSeconds += seconds
        let isDue = measuredSeconds >= 1 || bitrate <= 0
        guard isDue, measuredBytes > 0 else { return }
        bitrate = Int(saturating: Double(measuredBytes) / Self.bytesPerKilobit / measuredSeconds)
        measuredBytes = 0
        measuredSeconds = 0
    }
}
