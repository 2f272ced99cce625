import Platform

/// The way that an output's latest sound has taken, from the file to the device.
public struct SignalPath: Sendable {
    /// One thing that is done to the sound.
    public enum Step: Sendable {
        case dsdToPCM(AudioFormat)
        /// ReplayGain and the sleep timer's fade, as a factor.
        case gain(Double)
        case crossfade
        case remix(from: Int, to: Int)
        case resample(from: Int, to: Int)
        case filter(Bytes)
        /// The name of its file.
        case equalizer(Bytes)
        /// In percent.
        case volume(Int)
        case roomVolume(Int)
        /// To this kind of sample.
        case rounding(SampleFormat)
    }

    /// What the decoder gave.
    private let decoded: AudioFormat
    private let isDSD: Bool
    public let handover: Handover
    public var gain: Double = 1
    public var isCrossfading: Bool = false
    public var filters: (names: [Bytes], input: AudioFormat, output: AudioFormat)?
    public var equalizer: FilePath?
    /// The volumes that scale the samples, in percent: here, at whatever receives them, and in one room.
    public var softwareVolume: Int = 100
    public var receiverVolume: Int = 100
    public var roomVolume: Int = 100
    /// Whether the samples were handed over as they were decoded.
    public var isExact: Bool = true

    public init(decoded: AudioFormat, isDSD: Bool, handover: Handover) {
        self.decoded = decoded
        self.isDSD = isDSD
        self.handover = handover
    }

    /// The file's format, such as `44100:16:2` or `dsd64:2`.
    public var source: String { isDSD ? AudioFormatMask(dsd: decoded).description : decoded.description }

    public var steps: [Step] {
        guard handover.dsdTransport == nil else { return softwareVolume == 100 ? [] : [.volume(softwareVolume)] }
        var steps: [Step] = isDSD ? [.dsdToPCM(decoded)] : []
        if gain != 1 { steps.append(.gain(gain)) }
        if isCrossfading { steps.append(.crossfade) }
        if let filters { steps += Self.conversion(from: decoded, to: filters.input) + filters.names.map(Step.filter) }
        steps += Self.conversion(from: filters?.output ?? decoded, to: handover.format)
        if let equalizer { steps.append(.equalizer(equalizer.fileName)) }
        if softwareVolume != 100 { steps.append(.volume(softwareVolume)) }
        if !isExact { steps.append(.rounding(handover.format.sample)) }
        if receiverVolume != 100 { steps.append(.volume(receiverVolume)) }
        if roomVolume != 100 { steps.append(.roomVolume(roomVolume)) }
        return steps
    }

    /// Whether every sample leaves as it was decoded. Wider samples, and mono on two speakers, lose nothing.
    public var isBitPerfect: Bool {
        !handover.isLossy && steps.allSatisfy { if case .remix = $0 { true } else { false } }
    }

    private static func conversion(from old: AudioFormat, to new: AudioFormat) -> [Step] {
        var steps: [Step] = []
        if old.channels != new.channels { steps.append(.remix(from: old.channels, to: new.channels)) }
        if old.rate != new.rate { steps.append(.resample(from: old.rate, to: new.rate)) }
        return steps
    }
}
