import CPulse
import Model

extension AudioFormat {
    private static let highestPulseRate: Int = 384_000

    /// The nearest format that every server takes.
    var forPulse: AudioFormat {
        var format = self
        while format.rate > Self.highestPulseRate { format.rate /= 2 }
        if sample == .int8 { format.sample = .int16 }
        return format
    }

    var pulseSpecification: pa_sample_spec {
        let encoding =
            switch sample {
            case .int8, .int16: PA_SAMPLE_S16LE
            case .int24: PA_SAMPLE_S24_32LE
            case .int32: PA_SAMPLE_S32LE
            case .float: PA_SAMPLE_FLOAT32LE
            }
        return pa_sample_spec(format: encoding, rate: UInt32(clamping: rate), channels: UInt8(clamping: channels))
    }

    var pulseChannelMap: pa_channel_map {
        var map = pa_channel_map()
        pa_channel_map_parse(&map, Speaker.layout(channels: channels).map(\.pulseName).joined(separator: ","))
        return map
    }

    func pulseBytes(seconds: Double) -> UInt32 { UInt32(clamping: frames(seconds: seconds) * frameBytes) }
}

extension Speaker {
    fileprivate var pulseName: String {
        switch self {
        case .mono: "mono"
        case .left: "front-left"
        case .right: "front-right"
        case .center: "front-center"
        case .bass: "lfe"
        case .rearLeft: "rear-left"
        case .rearRight: "rear-right"
        case .rearCenter: "rear-center"
        case .sideLeft: "side-left"
        case .sideRight: "side-right"
        }
    }
}
