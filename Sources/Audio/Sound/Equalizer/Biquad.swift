import Glibc

/// A band at work on one channel. The formulas are those of Robert Bristow-Johnson's Audio EQ Cookbook.
struct Biquad {
    private typealias Terms = (Double, Double, Double)

    /// A smaller memory is forgotten, since the smallest numbers are very slow to compute with.
    private static let leastMemory: Double = 1e-30

    private let b0, b1, b2, a1, a2: Double
    private var memory: (Double, Double) = (0, 0)

    init(_ band: Band, rate: Int) {
        let angle = 2 * Double.pi * band.hertz / Double(rate)
        let isAboveAllSound = angle >= Double.pi
        let (b, a) =
            isAboveAllSound
            ? ((band.gainFarBelow, 0, 0), (1, 0, 0))
            : Self.terms(of: band, cosine: cos(angle), alpha: band.damping(at: angle))
        b0 = b.0 / a.0
        b1 = b.1 / a.0
        b2 = b.2 / a.0
        a1 = a.1 / a.0
        a2 = a.2 / a.0
    }

    /// Filters one channel of interleaved samples.
    mutating func apply(to samples: inout MutableSpan<Double>, channel: Int, of channels: Int) {
        var (first, second) = memory
        for index in stride(from: channel, to: samples.count, by: channels) {
            let input = samples[index]
            let output = b0 * input + first
            first = b1 * input + second - a1 * output
            second = b2 * input - a2 * output
            samples[index] = output
        }
        let size = abs(first) + abs(second)
        memory = size.isFinite && size > Self.leastMemory ? (first, second) : (0, 0)
    }

    private static func terms(of band: Band, cosine: Double, alpha: Double) -> (b: Terms, a: Terms) {
        let root = band.rootOfGain
        let plain: Terms = (1 + alpha, -2 * cosine, 1 - alpha)
        switch band.shape {
        case .lowPass: return (((1 - cosine) / 2, 1 - cosine, (1 - cosine) / 2), plain)
        case .highPass: return (((1 + cosine) / 2, -1 - cosine, (1 + cosine) / 2), plain)
        case .bandPass: return ((alpha, 0, -alpha), plain)
        case .notch: return ((1, plain.1, 1), plain)
        case .allPass: return ((plain.2, plain.1, plain.0), plain)
        case .peak:
            return ((1 + alpha * root, plain.1, 1 - alpha * root), (1 + alpha / root, plain.1, 1 - alpha / root))
        case .lowShelf: return lowShelf(root: root, cosine: cosine, alpha: alpha)
        case .highShelf:
            // It is a low shelf, mirrored at a quarter of the sample rate.
            let (b, a) = lowShelf(root: root, cosine: -cosine, alpha: alpha)
            return ((b.0, -b.1, b.2), (a.0, -a.1, a.2))
        }
    }

    private static func lowShelf(root: Double, cosine: Double, alpha: Double) -> (b: Terms, a: Terms) {
        let sum = root + 1
        let difference = root - 1
        let skirt = 2 * root.squareRoot() * alpha
        let zeros = sum - difference * cosine
        let poles = sum + difference * cosine
        let b: Terms = (root * (zeros + skirt), 2 * root * (difference - sum * cosine), root * (zeros - skirt))
        let a: Terms = (poles + skirt, -2 * (difference + sum * cosine), poles - skirt)
        return (b, a)
    }
}
