import Glibc
import Model
import Testing

@testable import Sound

@Suite struct ConverterTests {
    private func format(_ sample: SampleFormat, rate: Int = 44100, channels: Int = 1) throws -> AudioFormat {
        try #require(AudioFormat(rate: rate, sample: sample, channels: channels))
    }

    private func convert<Sample>(
        _ pieces: [[Double]], from source: AudioFormat, to target: AudioFormat, gain: Double = 1
    ) throws -> [Sample] {
        var converter = Converter(to: target, quality: .high)
        var bytes: [UInt8] = []
        converter.volume = gain
        for piece in pieces { try converter.convert(ScaledSamples(samples: piece[...], format: source), into: &bytes) }
        try converter.flush(into: &bytes)
        return bytes.withUnsafeBytes { Array($0.bindMemory(to: Sample.self)) }
    }

    @Test func thirtyTwoBitsAreExact() throws {
        let values: [Int32] = [.min, -1, 0, 1, 123_456_789, .max]
        #expect(try convert([values.map { Double($0) / 0x1p31 }], from: format(.int32), to: format(.int32)) == values)
    }

    @Test func wildSamplesAreClipped() throws {
        let packed: [Int16] = try convert([[2, -2, .infinity, .nan]], from: format(.float), to: format(.int16))
        #expect(packed == [.max, .min, .max, 0])
    }

    @Test func ditherKeepsWhatIsBelowOneStep() throws {
        let quiet = [Double](repeating: 0.25 / 32768, count: 20000)
        let packed: [Int16] = try convert([quiet], from: format(.int24), to: format(.int16))
        let mean = packed.map(Double.init).reduce(0, +) / 20000
        #expect((0.23...0.27).contains(mean))
        #expect(Set(packed) == [-1, 0, 1])
    }

    @Test func noVolumeIsSilence() throws {
        let packed: [Int16] = try convert(
            [Array(repeating: 0.5, count: 99)], from: format(.int16), to: format(.int16), gain: 0)
        #expect(Set(packed) == [0])
    }

    @Test func channelsAreCopiedOrMixedWithoutClipping() throws {
        let doubled: [Int16] = try convert([[0.5, -0.25]], from: format(.int16), to: format(.int16, channels: 2))
        #expect(doubled == [16384, 16384, -8192, -8192])
        let folded: [Float] = try convert(
            [[1, 0, 1, 1, 1, 0]], from: format(.float, channels: 6), to: format(.float, channels: 2))
        #expect(folded[0] == 1 && abs(folded[1] - 0.2929) < 0.001)
    }

    @Test func resamplingKeepsTheSeamAndTheTail() throws {
        let tone = (0..<44100).map { sin(Double($0) * 2 * .pi * 441 / 44100) / 2 }
        let pieces = [Array(tone[..<10007]), Array(tone[10007...])]
        let result: [Float] = try convert(pieces, from: format(.float), to: format(.float, rate: 48000))
        try #require(result.count == 48000)
        let worst = (500..<47500).map { abs(Double(result[$0]) - sin(Double($0) * 2 * .pi * 441 / 48000) / 2) }.max()
        #expect(try #require(worst) < 1e-5)
    }
}
