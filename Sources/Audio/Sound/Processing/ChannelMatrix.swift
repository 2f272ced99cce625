/// Turns one number of channels into another, and never clips.
struct ChannelMatrix {
    private let inputs: Int
    /// For each output, the weight of each input.
    private let rows: [[Double]]

    init(from inputs: Int, to outputs: Int) {
        let sources = Speaker.layout(channels: inputs)
        let targets = Speaker.layout(channels: outputs)
        let shares = targets.map { target in sources.map { $0.share(of: target, in: targets) } }
        let largestSum = shares.reduce(1) { largest, row in max(largest, row.reduce(0, +)) }
        self.inputs = inputs
        rows = shares.map { row in row.map { $0 / largestSum } }
    }

    /// Each output is a copy of the input that `origins` names for it, or silent if there is no such input.
    init(copying origins: [Int?], from inputs: Int) {
        self.inputs = inputs
        rows = origins.map { origin in (0..<inputs).map { $0 == origin ? 1 : 0 } }
    }

    /// Whether every sample is only copied.
    var isExact: Bool { rows.allSatisfy { row in row.allSatisfy { $0 == 0 || $0 == 1 } } }

    func apply(to samples: ArraySlice<Double>, into mixed: inout [Double]) {
        mixed.removeAll(keepingCapacity: true)
        for frame in stride(from: samples.startIndex, to: samples.endIndex, by: inputs) {
            for row in rows {
                var sum = 0.0
                for input in 0..<inputs { sum += row[input] * samples[frame + input] }
                mixed.append(sum)
            }
        }
    }
}
