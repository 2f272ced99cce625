import CPulse
import Platform

/// Keeps a stream's volume and a mixer in step. Every call needs the connection's lock.
final class PulseVolume {
    private let context: OpaquePointer
    private let mixer: Mixer
    private let channels: UInt32
    private let unitsPerPercent: Double
    private var stream: UInt32?
    /// While a change of ours is under way, the server's reports are out of date.
    private var changesUnderWay: Int = 0
    /// Requests whose answers come back to this object.
    private var requests: [OpaquePointer] = []

    init(context: OpaquePointer, mixer: Mixer, channels: Int, scale: Double) {
        (self.context, self.mixer, self.channels) = (context, mixer, UInt32(clamping: channels))
        unitsPerPercent = 0x10000 * scale / 100
    }

    private var handle: UnsafeMutableRawPointer { Unmanaged.passUnretained(self).toOpaque() }

    private static func from(_ handle: UnsafeMutableRawPointer?) -> PulseVolume? {
        handle.map { Unmanaged.fromOpaque($0).takeUnretainedValue() }
    }

    func levels(percent: Int) -> pa_cvolume {
        var levels = pa_cvolume()
        pa_cvolume_set(&levels, channels, UInt32(clamping: Int(saturating: Double(percent) * unitsPerPercent)))
        return levels
    }

    func follow(stream index: UInt32) {
        stream = index
        pa_context_set_subscribe_callback(
            context,
            { _, _, index, handle in
                if let volume = PulseVolume.from(handle), volume.stream == index { volume.ask() }
            }, handle)
        detach(operation: pa_context_subscribe(context, PA_SUBSCRIPTION_MASK_SINK_INPUT, nil, nil))
        if let percent = mixer.hardwareVolume { set(percent) } else { ask() }
    }

    /// No callback reaches this object afterwards.
    func stopFollowing() {
        guard stream.take() != nil else { return }
        pa_context_set_subscribe_callback(context, nil, nil)
        detach(operation: pa_context_subscribe(context, PA_SUBSCRIPTION_MASK_NULL, nil, nil))
        for request in requests where pa_operation_get_state(request) == PA_OPERATION_RUNNING {
            pa_operation_cancel(request)
        }
        track(nil)
    }

    func set(_ percent: Int) {
        guard let stream else { return }
        var levels = levels(percent: percent)
        let done: pa_context_success_cb_t = { _, _, handle in PulseVolume.from(handle)?.changesUnderWay -= 1 }
        if track(pa_context_set_sink_input_volume(context, stream, &levels, done, handle)) {
            changesUnderWay += 1
        }
    }

    private func ask() {
        guard let stream else { return }
        let answer: pa_sink_input_info_cb_t = { _, info, _, handle in
            if let info, info.pointee.has_volume != 0 { PulseVolume.from(handle)?.note(info.pointee.volume) }
        }
        track(pa_context_get_sink_input_info(context, stream, answer, handle))
    }

    @discardableResult
    private func track(_ request: OpaquePointer?) -> Bool {
        requests.removeAll { pa_operation_get_state($0) != PA_OPERATION_RUNNING && detach(operation: $0) }
        if let request { requests.append(request) }
        return request != nil
    }

    private func note(_ levels: pa_cvolume) {
        guard changesUnderWay == 0 else { return }
        let loudest = withUnsafePointer(to: levels) { pa_cvolume_max($0) }
        mixer.noteHardwareVolume(min(100, Int(saturating: Double(loudest) / unitsPerPercent)))
    }
}
