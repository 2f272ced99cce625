import Model
import Platform

/// An output's filters, set up for one format. One that cannot take the format is logged and left out.
struct FilterChain {
    let inputFormat: AudioFormat
    /// The names of the filters that do something.
    private(set) var names: [Bytes] = []
    private var stages: [any FilterStage] = []
    private var samples: [Double] = []

    init(_ filters: [Filter], for format: AudioFormat) {
        inputFormat = format
        for filter in filters {
            do {
                guard let stage = try filter.stage(for: outputFormat) else { continue }
                stages.append(stage)
                names.append(filter.name)
            } catch {
                Log.warnOnce("the filter \"\(filter.name)\" is left out for \(outputFormat): \(error)")
            }
        }
    }

    var outputFormat: AudioFormat { stages.last?.outputFormat ?? inputFormat }
    var onlyCopies: Bool { stages.allSatisfy(\.onlyCopies) }

    /// Returns the samples that are ready.
    mutating func process(_ input: ArraySlice<Double>) throws -> ScaledSamples {
        samples.removeAll(keepingCapacity: true)
        samples += input
        for stage in stages { try stage.process(&samples) }
        return ScaledSamples(samples: samples[...], format: outputFormat)
    }

    /// Returns what was held back. The chain is spent afterwards.
    mutating func finish() throws -> ScaledSamples {
        samples.removeAll(keepingCapacity: true)
        for stage in stages {
            try stage.process(&samples)
            try stage.finish(into: &samples)
        }
        return ScaledSamples(samples: samples[...], format: outputFormat)
    }
}
