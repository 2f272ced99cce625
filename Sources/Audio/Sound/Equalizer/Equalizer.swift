import Model
import Platform

/// Applies a curve to sound in one format, and fades from one curve to the next so that no click is heard.
struct Equalizer {
    /// A curve at work. Without one, it changes nothing.
    private struct Bank {
        let curve: EqualizerCurve?
        /// For each channel, its preamp's factor and its bands.
        private var channels: [(gain: Double, biquads: [Biquad])] = []

        init(_ curve: EqualizerCurve?, format: AudioFormat) {
            self.curve = curve
            guard let curve else { return }
            channels = (0..<format.channels).map { index in
                let sections = curve.sections(forChannel: index, of: format.channels)
                let gain = amplitude(decibels: sections.reduce(0) { $0 + $1.preampDecibels })
                return (gain, sections.flatMap(\.bands).map { Biquad($0, rate: format.rate) })
            }
        }

        mutating func apply(to samples: inout [Double]) {
            var span = samples.mutableSpan
            let count = channels.count
            for channel in 0..<count {
                let gain = channels[channel].gain
                for index in stride(from: channel, to: span.count, by: count) { span[index] *= gain }
                for band in channels[channel].biquads.indices {
                    channels[channel].biquads[band].apply(to: &span, channel: channel, of: count)
                }
            }
        }
    }

    private static let fadeSeconds: Double = 0.1

    /// The curve to go over to. A fade that has begun is finished first.
    var curve: EqualizerCurve?

    private let format: AudioFormat
    /// Nil until there has been sound, which then starts without a fade.
    private var bank: Bank?
    /// The curve that fades out, and how many frames of the fade are over.
    private var outgoing: (bank: Bank, frames: Int)?
    private var samples: [Double] = []
    private var outgoingSamples: [Double] = []

    init(format: AudioFormat) { self.format = format }

    /// Nil if the sound stays as it is.
    mutating func apply(to input: ArraySlice<Double>) -> ArraySlice<Double>? {
        if bank == nil || (bank?.curve !== curve && outgoing == nil) {
            outgoing = bank.map { ($0, 0) }
            bank = Bank(curve, format: format)
        }
        guard bank?.curve != nil || outgoing != nil else { return nil }
        samples.removeAll(keepingCapacity: true)
        samples += input
        bank?.apply(to: &samples)
        mixInOutgoing(input)
        return samples[...]
    }

    /// Forgets the sound so far.
    mutating func reset() {
        bank = nil
        outgoing = nil
    }

    private mutating func mixInOutgoing(_ input: ArraySlice<Double>) {
        guard var (bank, done) = outgoing.take() else { return }
        let total = format.frames(seconds: Self.fadeSeconds)
        outgoingSamples.removeAll(keepingCapacity: true)
        outgoingSamples += input.prefix((total - done) * format.channels)
        bank.apply(to: &outgoingSamples)
        for index in outgoingSamples.indices {
            let share = 1 - Double(done + index / format.channels) / Double(total)
            samples[index] += (outgoingSamples[index] - samples[index]) * share
        }
        done += outgoingSamples.count / format.channels
        if done < total { outgoing = (bank, done) }
    }
}
