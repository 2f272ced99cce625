import CFFmpeg
import Model
import Platform

/// Runs interleaved samples through a graph of libavfilter, which is loaded on first need.
public final class FilterGraph {
    private typealias Node = UnsafeMutablePointer<AVFilterContext>

    /// The library's functions. Safe to share: the table is written only once.
    private struct Library: @unchecked Sendable {
        let call: AVFilterFunctions
    }

    private static let library: Library? = {
        var table = AVFilterFunctions()
        guard let cause = avfilter_load(&table) else { return Library(call: table) }
        Log.warning("libavfilter is missing: \(String(cString: cause))")
        return nil
    }()

    /// FFmpeg's names for our layouts, from one channel up.
    private static let layouts: [String] = ["mono", "stereo", "3.0", "quad", "5.0", "5.1", "6.1", "7.1"]
    /// The most sound that one call returns, since a graph may make sound without end.
    private static let mostSeconds: Double = 20

    /// The rate and the channels of what comes out. Its kind of sample is that of the input.
    public private(set) var outputFormat: AudioFormat

    private let inputFormat: AudioFormat
    private let libav: Libav
    private let call: AVFilterFunctions
    private var graph: UnsafeMutablePointer<AVFilterGraph>?
    private var frame: UnsafeMutablePointer<AVFrame>?
    private var source: Node?
    private var sink: Node?
    /// The channels that the graph makes, and how they are brought into one of our layouts.
    private var graphChannels: Int = 0
    private var placement: SpeakerPlacement?
    private var framesSent: Int = 0

    /// `description` is in FFmpeg's syntax, and must leave one input and one output open.
    public init(_ description: Bytes, for format: AudioFormat) throws(FFmpegError) {
        libav = try Libav.load()
        guard let call = Self.library?.call else { throw .notInstalled("libavfilter") }
        self.call = call
        inputFormat = format
        outputFormat = format
        graph = call.avfilter_graph_alloc()
        frame = libav.call.av_frame_alloc()
        guard let graph, frame != nil else { throw .outOfMemory }
        graph.pointee.nb_threads = 1
        try build(description)

        let rate = Int(call.av_buffersink_get_sample_rate(sink))
        var layout = AVChannelLayout()
        defer { call.av_channel_layout_uninit(&layout) }
        try libav.check(call.av_buffersink_get_ch_layout(sink, &layout))
        graphChannels = Int(layout.nb_channels)
        placement = SpeakerPlacement(layout)
        let channels = placement?.channels ?? graphChannels
        guard let made = AudioFormat(rate: rate, sample: format.sample, channels: channels) else {
            throw .failed(code: -EINVAL, reason: "it makes \(channels) channels at \(rate) Hz")
        }
        outputFormat = made
    }

    deinit {
        libav.call.av_frame_free(&frame)
        call.avfilter_graph_free(&graph)
    }

    private var layout: String { Self.layouts[inputFormat.channels - 1] }

    /// Replaces the samples with those that are ready.
    public func process(_ samples: inout [Double]) throws(FFmpegError) {
        if !samples.isEmpty { try send(samples) }
        samples.removeAll(keepingCapacity: true)
        try receive(into: &samples)
    }

    /// Appends what was held back. The graph is spent afterwards.
    public func finish(into samples: inout [Double]) throws(FFmpegError) {
        try libav.check(call.av_buffersrc_add_frame(source, nil))
        try receive(into: &samples)
    }

    private func build(_ description: Bytes) throws(FFmpegError) {
        var inputs: UnsafeMutablePointer<AVFilterInOut>?
        var outputs: UnsafeMutablePointer<AVFilterInOut>?
        defer {
            call.avfilter_inout_free(&inputs)
            call.avfilter_inout_free(&outputs)
        }
        try libav.check(description.withCString { call.avfilter_graph_parse2(graph, $0, &inputs, &outputs) })
        guard let input = inputs?.pointee, let output = outputs?.pointee, input.next == nil, output.next == nil else {
            throw .failed(code: -EINVAL, reason: "the graph must have one input and one output")
        }
        // The conversions at both ends are spelt out, since `hdcd` forbids those that FFmpeg would add.
        let before = try addChain([
            ("abuffer", "sample_rate=\(inputFormat.rate):sample_fmt=dbl:channel_layout=\(layout)"), ("aresample", ""),
            ("aformat", "sample_rates=\(inputFormat.rate):channel_layouts=\(layout)"),
        ])
        let after = try addChain([("aresample", ""), ("aformat", "sample_fmts=dbl"), ("abuffersink", "")])
        try libav.check(call.avfilter_link(before.last, 0, input.filter_ctx, UInt32(input.pad_idx)))
        try libav.check(call.avfilter_link(output.filter_ctx, UInt32(output.pad_idx), after.first, 0))
        try libav.check(call.avfilter_graph_config(graph, nil))
        source = before.first
        sink = after.last
    }

    /// Adds filters that each feed the next.
    private func addChain(_ filters: [(name: String, options: String)]) throws(FFmpegError) -> [Node] {
        var chain: [Node] = []
        for (name, options) in filters {
            var node: Node?
            let kind = call.avfilter_get_by_name(name)
            try libav.check(call.avfilter_graph_create_filter(&node, kind, name, options, nil, graph))
            if let previous = chain.last { try libav.check(call.avfilter_link(previous, 0, node, 0)) }
            if let node { chain.append(node) }
        }
        return chain
    }

    private func send(_ samples: [Double]) throws(FFmpegError) {
        guard let frame else { throw .outOfMemory }
        defer { call.av_frame_unref(frame) }
        let count = samples.count / inputFormat.channels
        frame.pointee.format = AV_SAMPLE_FMT_DBL.rawValue
        frame.pointee.sample_rate = Int32(inputFormat.rate)
        frame.pointee.nb_samples = Int32(count)
        frame.pointee.pts = Int64(framesSent)
        try libav.check(call.av_channel_layout_from_string(&frame.pointee.ch_layout, layout))
        try libav.check(libav.call.av_frame_get_buffer(frame, 0))
        UnsafeMutableRawPointer(frame.pointee.data.0)?.copyMemory(
            from: samples, byteCount: samples.count * MemoryLayout<Double>.size)
        try libav.check(call.av_buffersrc_add_frame(source, frame))
        framesSent += count
    }

    private func receive(into samples: inout [Double]) throws(FFmpegError) {
        let limit = outputFormat.frames(seconds: Self.mostSeconds) * outputFormat.channels
        while samples.count < limit, let frame {
            let status = call.av_buffersink_get_frame(sink, frame)
            if status == -EAGAIN || status == FFMPEG_END { return }
            try libav.check(status)
            let start = UnsafeRawPointer(frame.pointee.data.0)?.assumingMemoryBound(to: Double.self)
            var made = Array(UnsafeBufferPointer(start: start, count: Int(frame.pointee.nb_samples) * graphChannels))
            placement?.apply(to: &made)
            samples += made
            call.av_frame_unref(frame)
        }
    }
}
