import CSoxr
import Model
import Platform

/// Changes the sample rate with libsoxr. It holds back a few frames, which come out with later ones or at the end.
final class Resampler {
    /// How many frames one call of the library read and wrote.
    private struct Step {
        var used: Int = 0
        var made: Int = 0
    }

    /// The most frames that one call of the library writes.
    private static let scratchFrames: Int = 4096

    let inputRate: Int
    private let channels: Int
    private let handle: soxr_t
    private var scratch: [Double]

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
        let threadCount: UInt32 = 1
        var runtime = soxr_runtime_spec(threadCount)
        let handle = soxr_create(
            Double(inputRate), Double(format.rate), UInt32(format.channels), nil, &layout, &quality, &runtime)
        guard let handle else {
            throw Failure(.system, "cannot resample from \(inputRate) to \(format.rate) Hz")
        }
        self.inputRate = inputRate
        self.handle = handle
        channels = format.channels
        scratch = [Double](repeating: 0, count: Self.scratchFrames * channels)
    }

    deinit { soxr_delete(handle) }

    var heldFrames: Int { Int(saturating: soxr_delay(handle)) }

    /// Replaces `result` with the frames that are ready.
    func process(_ samples: ArraySlice<Double>, into result: inout [Double]) throws {
        result.removeAll(keepingCapacity: true)
        try samples.withUnsafeBufferPointer { input in
            guard let base = input.baseAddress else { return }
            var offset = 0
            var mayHaveMore = false
            while offset < input.count || mayHaveMore {
                let done = try step(base + offset, frames: (input.count - offset) / channels, into: &result)
                offset += done.used * channels
                mayHaveMore = done.made == Self.scratchFrames
            }
        }
    }

    /// Replaces `result` with the frames that were held back. The resampler is spent afterwards.
    func finish(into result: inout [Double]) throws {
        result.removeAll(keepingCapacity: true)
        while true {
            let done = try step(nil, frames: 0, into: &result)
            if done.made == 0 { return }
        }
    }

    private func step(_ input: UnsafeRawPointer?, frames: Int, into result: inout [Double]) throws -> Step {
        var step = Step()
        let error = soxr_process(handle, input, frames, &step.used, &scratch, Self.scratchFrames, &step.made)
        if let error { throw Failure(.system, "cannot resample: \(String(cString: error))") }
        result += scratch[..<(step.made * channels)]
        return step
    }
}
