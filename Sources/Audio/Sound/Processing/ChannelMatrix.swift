enum Speaker: Sendable {
    case mono, left, right, center, bass, rearLeft, rearRight, rearCenter, sideLeft, sideRight

    /// The order of FLAC and WAV, which every decoder delivers.
    static func layout(channels: Int) -> [Speaker] {
        switch channels {
        case 1: [.mono]
        case 2: [.left, .right]
        case 3: [.left, .right, .center]
        case 4: [.left, .right, .rearLeft, .rearRight]
        case 5: [.left, .right, .center, .rearLeft, .rearRight]
        case 6: [.left, .right, .center, .bass, .rearLeft, .rearRight]
        case 7: [.left, .right, .center, .bass, .rearCenter, .sideLeft, .sideRight]
        default: [.left, .right, .center, .bass, .rearLeft, .rearRight, .sideLeft, .sideRight]
        }
    }

    /// How much of this speaker's sound `target` plays. One that `layout` lacks goes to the front, 3 dB down.
    fileprivate func share(of target: Speaker, in layout: [Speaker]) -> Double {
        if layout.contains(self) { return self == target ? 1 : 0 }
        if target == .mono {
            return (share(of: .left, in: [.left, .right]) + share(of: .right, in: [.left, .right])) / 2
        }
        let lowered = 0.5.squareRoot()
        switch (self, target) {
        case (.mono, .left), (.mono, .right): return 1
        case (.center, .left), (.center, .right), (.rearCenter, .left), (.rearCenter, .right): return lowered
        case (.rearLeft, .left), (.sideLeft, .left), (.rearRight, .right), (.sideRight, .right): return lowered
        default: return 0
        }
    }
}

/// Turns one number of channels into another, and never clips.
struct ChannelMatrix {
    private let inputs: Int
    /// For each output, the weight of each input.
    private let rows: [[Double]]

    init(from inputs: Int, to outputs: Int) {
        let (sources, targets) = (Speaker.layout(channels: inputs), Speaker.layout(channels: outputs))
        let shares = targets.map { target in sources.map { $0.share(of: target, in: targets) } }
        let loudest = shares.reduce(1) { max($0, $1.reduce(0, +)) }
        (self.inputs, rows) = (inputs, shares.map { $0.map { $0 / loudest } })
    }

    /// Whether every sample is only copied.
    var isExact: Bool { rows.allSatisfy { $0.allSatisfy { $0 == 0 || $0 == 1 } } }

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
