import FFmpeg
import Model
import Platform

/// A filter that is set up for one format.
protocol FilterStage: AnyObject {
    var outputFormat: AudioFormat { get }
    /// Whether every sample that comes out is one that went in.
    var onlyCopies: Bool { get }

    /// Replaces the samples with those that are ready.
    func process(_ samples: inout [Double]) throws
    /// Appends what was held back. The stage is spent afterwards.
    func finish(into samples: inout [Double]) throws
}

extension FilterStage {
    var onlyCopies: Bool { false }

    func finish(into samples: inout [Double]) {}
}

/// A graph of libavfilter.
final class GraphStage: FilterStage {
    let outputFormat: AudioFormat
    private let graph: FilterGraph

    /// `sample` is what a device needs to do the result justice.
    init(_ description: Bytes, for format: AudioFormat, making sample: SampleFormat) throws {
        graph = try FilterGraph(description, for: format)
        var made = graph.outputFormat
        made.sample = sample
        outputFormat = made
    }

    func process(_ samples: inout [Double]) throws { try graph.process(&samples) }
    func finish(into samples: inout [Double]) throws { try graph.finish(into: &samples) }
}

/// Copies channels to other places.
final class RouteStage: FilterStage {
    let outputFormat: AudioFormat
    let onlyCopies: Bool = true
    private let matrix: ChannelMatrix
    private var routed: [Double] = []

    init(_ origins: [Int?], for format: AudioFormat) {
        var made = format
        made.channels = origins.count
        outputFormat = made
        matrix = ChannelMatrix(copying: origins, from: format.channels)
    }

    func process(_ samples: inout [Double]) {
        matrix.apply(to: samples[...], into: &routed)
        swap(&samples, &routed)
    }
}
