import CPulse
import Model
import Platform

extension AudioFormat {
    /// The nearest format that every server takes.
    var forPulse: AudioFormat {
        var format = self
        while format.rate > 384_000 { format.rate /= 2 }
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

/// What a desktop's mixer shows about a stream.
struct PulseProperties: ~Copyable {
    let list: OpaquePointer? = pa_proplist_new()

    init(_ driver: PulseDriver, tags: Tags) {
        let (artist, title) = (tags[.artist], tags[.title] ?? tags[.name])
        let label = title.map { [artist, $0].compactMap { $0 }.joined(by: " - ") } ?? driver.name
        let values: [String: Bytes?] = [
            "media.name": label, "media.artist": artist, "media.title": title, "media.role": driver.role,
        ]
        // libpulse refuses invalid UTF-8, which `text` repairs.
        for (key, value) in values { pa_proplist_sets(list, key, value?.text ?? "") }
    }

    deinit { pa_proplist_free(list) }
}
