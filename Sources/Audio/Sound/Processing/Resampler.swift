import CSoxr
import Model
import Platform

/// libsoxr. It holds back a few frames, which come out with later ones or at the end.
final class Resampler {
    private static let chunkFrames: Int = 4096

    let inputRate: Int
    private let channels: Int
    private let handle: soxr_t
    private var chunk: [Double]

    init(from inputRate: Int, to format: AudioFormat, quality: SoundSettings.ResamplerQuality) throws {
        let recipe =
            switch quality {
            case .quick: SOXR_QQ
            case .low: SOXR_LQ
            case .medium: SOXR_MQ
            case .high: SOXR_HQ
            case .veryHigh: SOXR_VHQ
            }
        var layout = soxr_io_spec(SOXR_FLOAT64_I, SOXR_FLOAT64_I)
        var quality = soxr_quality_spec(UInt(recipe), 0)
        var runtime = soxr_runtime_spec(1)
        let (from, to) = (Double(inputRate), Double(format.rate))
        guard let handle = soxr_create(from, to, UInt32(format.channels), nil, &layout, &quality, &runtime) else {
            throw Failure(.system, "cannot resample from \(inputRate) to \(format.rate) Hz")
        }
        (self.inputRate, channels, self.handle) = (inputRate, format.channels, handle)
        chunk = [Double](repeating: 0, count: Self.chunkFrames * channels)
    }

    deinit { soxr_delete(handle) }

    var heldFrames: Int { Int(saturating: soxr_delay(handle)) }

    /// Nil for `samples` means the end, after which the resampler is spent.
    func process(_ samples: ArraySlice<Double>?, into result: inout [Double]) throws {
        result.removeAll(keepingCapacity: true)
        guard let samples else {
            while try step(nil, frames: 0, into: &result).made > 0 {}
            return
        }
        try samples.withUnsafeBufferPointer { input in
            guard let base = input.baseAddress else { return }
            var (offset, made) = (0, 0)
            while offset < input.count || made == Self.chunkFrames {
                let done = try step(base + offset, frames: (input.count - offset) / channels, into: &result)
                (offset, made) = (offset + done.used * channels, done.made)
            }
        }
    }

    private func step(_ input: UnsafeRawPointer?, frames: Int, into result: inout [Double]) throws -> (
        used: Int, made: Int
    ) {
        var (used, made) = (0, 0)
        if let error = soxr_process(handle, input, frames, &used, &chunk, Self.chunkFrames, &made) {
            throw Failure(.system, "cannot resample: \(String(cString: error))")
        }
        result += chunk[..<(made * channels)]
        return (used, made)
    }
}
