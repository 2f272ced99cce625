import CFFmpeg
import Glibc
import Model
import Platform

/// Takes a container apart. FFmpeg gets bytes and no file name, and may open nothing but the parts of an HLS stream.
///
/// Times are seconds in floating point, since a `TimeSpan` would round the lengths that audio hashes are made of.
public final class Demuxer {
    /// A duration that is this long, about three years, is no real one.
    public static let durationLimitInSeconds: Double = 1e8

    /// The containers that FFmpeg may read. None of these is a playlist or a script.
    private static let formats: String =
        "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,dts,dtshd,eac3,flac,flv,iff,loas,matroska,mlp,mov,mp3,mpc,mpc8,mpeg,"
        + "mpegts,ogg,oma,rm,shn,tak,truehd,tta,voc,vqf,w64,wav,wv"
    private static let hlsFormats: String = formats + ",hls"
    private static let bufferSize: Int = 32 << 10
    /// How much of a live stream is analysed. All of it has to be waited for.
    private static let liveAnalysis: TimeSpan = .milliseconds(200)

    let libav: Libav
    /// The audio stream that is read.
    private(set) var stream: UnsafeMutablePointer<AVStream>?

    private let source: InputContext
    private let allowance: ReadAllowance
    /// The way to the parts of an HLS stream. Nil for any other input.
    private let network: NetworkAccess?
    private var reader: UnsafeMutablePointer<AVIOContext>?
    private var context: UnsafeMutablePointer<AVFormatContext>?
    private var packet: UnsafeMutablePointer<AVPacket>?
    /// The stream of ID3 tags that goes with the audio, and its latest packet.
    private var tagStreamIndex: Int32?
    private var timedTag: Bytes?

    /// `hlsPlaylist` is for an input that is an HLS playlist: the download that it came from.
    /// `probeLimit` bounds the bytes that are read to tell the format.
    public init(_ input: any ByteInput, hlsPlaylist: Download? = nil, probeLimit: Int? = nil) throws {
        libav = try Libav.load()
        let metered = MeteredInput(input)
        source = InputContext(metered)
        allowance = metered.allowance
        network = hlsPlaylist.map { NetworkAccess(forPartsOf: $0.network, allowance: metered.allowance) }
        try prepareContext()
        try openInput(hlsAddress: hlsPlaylist?.finalAddress, probeLimit: probeLimit)
        try selectAudioStream()
    }

    deinit {
        libav.call.av_packet_free(&packet)
        libav.call.avformat_close_input(&context)
        libav.call.av_free(reader?.pointee.buffer)
        libav.call.avio_context_free(&reader)
    }

    // MARK: What the container says

    /// The format that the container announces.
    public var format: AudioFormat? {
        guard let codec = stream?.pointee.codecpar.pointee else { return nil }
        return format(rate: codec.sample_rate, sampleFormat: codec.format, channels: codec.ch_layout.nb_channels)
    }

    public var durationInSeconds: Double? {
        guard let ticks = stream?.pointee.duration, let microseconds = context?.pointee.duration else { return nil }
        let seconds = ticks > 0 ? Double(ticks) * secondsPerTick : Double(microseconds) / 1e6
        let isPlausible = seconds > 0 && seconds < Self.durationLimitInSeconds
        return isPlausible ? seconds : nil
    }

    /// Whether the duration is a guess from the size and the bitrate.
    public var isDurationEstimated: Bool { context?.pointee.duration_estimation_method == AVFMT_DURATION_FROM_BITRATE }

    /// The unit of timestamps.
    var secondsPerTick: Double {
        guard let base = stream?.pointee.time_base else { return 0 }
        return Double(base.num) / Double(max(1, base.den))
    }

    /// Whether timestamps are fine enough to tell one frame from the next.
    public var hasExactTimestamps: Bool {
        let framesPerTick = secondsPerTick * Double(format?.rate ?? .max)
        let roundingError = 0.001
        return framesPerTick < 1 + roundingError
    }

    public var isLossless: Bool {
        let descriptor = stream.flatMap { libav.call.avcodec_descriptor_get($0.pointee.codecpar.pointee.codec_id) }
        return (descriptor?.pointee.props ?? 0) & AV_CODEC_PROP_LOSSLESS != 0
    }

    /// The tags under FFmpeg's names, with one value for each.
    public var metadata: [(key: Bytes, value: Bytes)] {
        libav.items(of: context?.pointee.metadata) + libav.items(of: stream?.pointee.metadata)
    }

    public var pictures: [(data: Bytes, isFrontCover: Bool)] {
        let pictureStreams = streams.map(\.pointee).filter { $0.disposition & AV_DISPOSITION_ATTACHED_PIC != 0 }
        return pictureStreams.map { stream in
            let isFrontCover = libav.items(of: stream.metadata).contains { $0.value == "Cover (front)" }
            return (stream.attached_pic.content, isFrontCover)
        }
    }

    /// Their titles are as the file has them.
    public var chapters: [Chapter] {
        guard let context = context?.pointee else { return [] }
        return UnsafeBufferPointer(start: context.chapters, count: Int(context.nb_chapters)).compactMap { pointer in
            guard let chapter = pointer?.pointee else { return nil }
            let tick = Double(chapter.time_base.num) / Double(max(1, chapter.time_base.den))
            let start = (Double(chapter.start) * tick).clamped(to: 0...Self.durationLimitInSeconds)
            let end = (Double(chapter.end) * tick).clamped(to: start...Self.durationLimitInSeconds)
            let title = libav.items(of: chapter.metadata).first { $0.key.lowercasedASCII == "title" }?.value
            return Chapter(start: .seconds(start), end: .seconds(end), title: title)
        }
    }

    /// Our form of the format that FFmpeg states with these numbers. Nil if it cannot be played.
    func format(rate: Int32, sampleFormat: Int32, channels: Int32) -> AudioFormat? {
        let bits = stream?.pointee.codecpar.pointee.bits_per_raw_sample ?? 0
        let sample: SampleFormat? =
            switch libav.call.av_get_packed_sample_fmt(AVSampleFormat(sampleFormat)) {
            case AV_SAMPLE_FMT_U8: .int8
            case AV_SAMPLE_FMT_S16: .int16
            case AV_SAMPLE_FMT_S32: (1...24).contains(bits) ? .int24 : .int32
            case AV_SAMPLE_FMT_FLT, AV_SAMPLE_FMT_DBL: .float
            default: nil
            }
        return sample.flatMap { AudioFormat(rate: Int(rate), sample: $0, channels: Int(channels)) }
    }

    private var streams: [UnsafeMutablePointer<AVStream>] {
        guard let context = context?.pointee else { return [] }
        return UnsafeBufferPointer(start: context.streams, count: Int(context.nb_streams)).compactMap { $0 }
    }

    // MARK: Packets

    /// The next packet's bytes, without decoding it.
    public func skipPacket() throws -> Bytes? { try nextPacket()?.pointee.content }

    /// The latest ID3 tag that has come between the audio, as HLS stations send their titles. It is told once.
    public func takeTimedTag() -> Bytes? { timedTag.take() ?? network?.takeTagOfPart() }

    /// The audio stream's next packet, which is valid until the next call. Nil at the end.
    func nextPacket() throws -> UnsafeMutablePointer<AVPacket>? {
        repeat {
            libav.call.av_packet_unref(packet)
            allowance.beginStep()
            let status = libav.call.av_read_frame(context, packet)
            try allowance.check()
            if status < 0 {
                try source.input.rethrowFailure()
                if network?.isCancelled() == true { throw libav.error(FFMPEG_INTERRUPTED) }
                // Several demuxers report the end of their input as a fault.
                let isInputUsedUp = network == nil && reader?.pointee.eof_reached != 0
                if status == FFMPEG_END || isInputUsedUp { return nil }
                guard network == nil else { throw libav.error(status) }
                // The input has not failed, so the fault is in the data.
                skipToNextWavPackBlock()
                throw libav.error(FFMPEG_INVALID)
            }
            if packet?.pointee.stream_index == tagStreamIndex {
                timedTag = packet.map { Self.wholeTag($0.pointee.content) }
            }
        } while packet?.pointee.stream_index != stream?.pointee.index
        return packet
    }

    /// Some versions of FFmpeg take a timed tag's first five bytes, its mark and version, for a header, and drop them.
    private static func wholeTag(_ packet: Bytes) -> Bytes { packet.hasPrefix("ID3") ? packet : "ID3\u{4}\0" + packet }

    /// FFmpeg's other demuxers find their way on by themselves.
    private func skipToNextWavPackBlock() {
        guard let name = context?.pointee.iformat?.pointee.name, Bytes(cString: name) == "wv" else { return }
        let mark: Bytes = "wvpk"
        var latest = Bytes()
        var byte: UInt8 = 0
        while latest != mark, libav.call.avio_read(reader, &byte, 1) == 1 {
            latest = Bytes(latest.array.suffix(mark.count - 1) + [byte])
        }
        if latest == mark { _ = libav.call.avio_seek(reader, -Int64(mark.count), SEEK_CUR) }
    }

    /// Goes to a packet at or before this time, and returns whether it could.
    func seek(toSeconds seconds: Double) -> Bool {
        // Even a failed attempt loses the packets at hand, so a hopeless one is not made.
        let canSeek = source.input.seekableLength != nil || network != nil
        guard canSeek else { return false }
        allowance.beginSeek()
        let timestamp = Int64(Int(saturating: seconds / secondsPerTick))
        return libav.call.av_seek_frame(context, stream?.pointee.index ?? 0, timestamp, AVSEEK_FLAG_BACKWARD) >= 0
    }

    /// Goes to a share of the input's bytes, and returns whether it could.
    func seek(toShare share: Double) -> Bool {
        guard let length = source.input.seekableLength else { return false }
        allowance.beginSeek()
        return libav.call.av_seek_frame(context, -1, Int64(min(share, 1) * Double(length)), AVSEEK_FLAG_BYTE) >= 0
    }

    // MARK: Opening

    private func prepareContext() throws(FFmpegError) {
        guard let buffer = libav.call.av_malloc(Self.bufferSize) else { throw .outOfMemory }
        reader = libav.call.avio_alloc_context(
            buffer.assumingMemoryBound(to: UInt8.self), Int32(Self.bufferSize), 0, source.pointer, readInput, nil,
            seekInput)
        context = libav.call.avformat_alloc_context()
        packet = libav.call.av_packet_alloc()
        guard let reader, let context, packet != nil else { throw .outOfMemory }
        if source.input.seekableLength == nil { reader.pointee.seekable = 0 }
        context.pointee.pb = reader
        if let network {
            context.pointee.interrupt_callback = network.interruption
            context.pointee.opaque = network.pointer
        }
        // FFmpeg calls this for whatever else it wants to open.
        context.pointee.io_open = { context, stream, url, _, options in
            guard let network = NetworkAccess.access(at: context?.pointee.opaque), let libav = try? Libav.load() else {
                return -EPERM
            }
            return network.openPart(url, into: stream, options: options, libav: libav)
        }
        context.pointee.io_close2 = { context, stream in
            guard let libav = try? Libav.load() else { return -EPERM }
            var stream = NetworkAccess.access(at: context?.pointee.opaque)?.willClose(stream) ?? stream
            return libav.call.avio_closep(&stream)
        }
    }

    private func openInput(hlsAddress: URI?, probeLimit: Int?) throws {
        var options = ["format_whitelist": Self.formats, "protocol_whitelist": "none"]
        var inputFormat: UnsafePointer<AVInputFormat>?
        if hlsAddress != nil {
            inputFormat = libav.call.av_find_input_format("hls")
            options["format_whitelist"] = Self.hlsFormats
            options["protocol_whitelist"] = NetworkAccess.protocols
            // Many stations' segments have no suffix. The two lists above are what confines them.
            options["extension_picky"] = "0"
            // Each part is opened by itself, and only when its turn has come, so that its title can be read.
            options["http_persistent"] = "0"
            options["http_multiple"] = "0"
        }
        options["formatprobesize"] = probeLimit.map(String.init)
        if source.input.seekableLength == nil { options["analyzeduration"] = String(Self.liveAnalysis.microseconds) }

        let name = hlsAddress?.bytes ?? Bytes()
        let status = libav.withOptions(options) { options in
            name.withCString { libav.call.avformat_open_input(&context, $0, inputFormat, &options) }
        }
        try check(status)
        // The parts of every variant of an HLS stream are read here, so that is still its opening.
        if network == nil { allowance.beginStep() }
        try check(libav.call.avformat_find_stream_info(context, nil))
    }

    /// Chooses the best audio stream, and has FFmpeg drop the packets of all others but its tags.
    private func selectAudioStream() throws {
        let index = try libav.check(libav.call.av_find_best_stream(context, AVMEDIA_TYPE_AUDIO, -1, -1, nil, 0))
        for candidate in streams {
            if candidate.pointee.index == index {
                stream = candidate
            } else if candidate.pointee.codecpar.pointee.codec_id == AV_CODEC_ID_TIMED_ID3, tagStreamIndex == nil,
                program(of: candidate.pointee.index) == program(of: index)
            {
                tagStreamIndex = candidate.pointee.index
            } else {
                candidate.pointee.discard = AVDISCARD_ALL
            }
        }
    }

    /// The variants of an HLS stream are programs.
    private func program(of index: Int32) -> UnsafeMutablePointer<AVProgram>? {
        libav.call.av_find_program_from_stream(context, nil, index)
    }

    /// A fault of the input comes first, since it is the cause of whatever FFmpeg reports.
    private func check(_ status: Int32) throws {
        try source.input.rethrowFailure()
        try libav.check(status)
    }
}

private func readInput(_ source: UnsafeMutableRawPointer?, _ buffer: UnsafeMutablePointer<UInt8>?, _ count: Int32)
    -> Int32
{
    guard let copied = InputContext.input(at: source)?.read(into: buffer, count: Int(count)) else { return -EIO }
    return copied > 0 ? Int32(copied) : FFMPEG_END
}

private func seekInput(_ source: UnsafeMutableRawPointer?, _ offset: Int64, _ origin: Int32) -> Int64 {
    guard let input = InputContext.input(at: source) else { return -1 }
    let asksForSize = origin & AVSEEK_SIZE != 0
    if asksForSize { return Int64(input.seekableLength ?? -1) }
    return Int64(input.seek(by: Int(offset), from: origin & ~AVSEEK_FORCE))
}
