import CPulse
import Platform

/// Keeps a stream's volume and a mixer in step. Every call needs the connection's lock.
final class PulseVolume: PulseCallbackTarget {
    /// PulseAudio's `PA_VOLUME_NORM`, the volume that leaves samples as they are.
    private static let normalVolume: Double = 0x10000

    private let context: OpaquePointer
    private let mixer: Mixer
    private let channels: UInt32
    private let unitsPerPercent: Double
    /// The server's index of the stream. Nil unless it is being followed.
    private var stream: UInt32?
    /// How many of our changes the server has yet to confirm. Until it has, its reports are out of date.
    private var changesUnderWay: Int = 0
    /// Whether the mixer knows the volume of this stream.
    private var hasReported: Bool = false
    /// Requests whose answers come back to this object.
    private var requests: [OpaquePointer] = []

    init(context: OpaquePointer, mixer: Mixer, channels: Int, scale: Double) {
        self.context = context
        self.mixer = mixer
        self.channels = UInt32(clamping: channels)
        unitsPerPercent = Self.normalVolume * scale / 100
    }

    func levels(percent: Int) -> pa_cvolume {
        var levels = pa_cvolume()
        pa_cvolume_set(&levels, channels, UInt32(clamping: Int(saturating: Double(percent) * unitsPerPercent)))
        return levels
    }

    /// Gives a new stream the user's volume, if there is one, and watches it for changes.
    func follow(stream index: UInt32) {
        stream = index
        let onChange: pa_context_subscribe_cb_t = { _, _, index, userData in
            if let volume = PulseVolume.from(userData), volume.stream == index { volume.askServer() }
        }
        pa_context_set_subscribe_callback(context, onChange, userData)
        PulseOperation.release(pa_context_subscribe(context, PA_SUBSCRIPTION_MASK_SINK_INPUT, nil, nil))
        if let percent = mixer.chosenVolume { set(percent) } else { askServer() }
    }

    /// No callback reaches this object afterwards.
    func stopFollowing() {
        guard stream != nil else { return }
        stream = nil
        pa_context_set_subscribe_callback(context, nil, nil)
        PulseOperation.release(pa_context_subscribe(context, PA_SUBSCRIPTION_MASK_NULL, nil, nil))
        for request in requests { PulseOperation.cancel(request) }
        requests = []
    }

    func set(_ percent: Int) {
        guard let stream else { return }
        var levels = levels(percent: percent)
        let onDone: pa_context_success_cb_t = { _, _, userData in PulseVolume.from(userData)?.changesUnderWay -= 1 }
        let request = pa_context_set_sink_input_volume(context, stream, &levels, onDone, userData)
        if request != nil { changesUnderWay += 1 }
        hasReported = true
        keep(request)
    }

    private func askServer() {
        guard let stream else { return }
        let onAnswer: pa_sink_input_info_cb_t = { _, info, _, userData in
            if let info, info.pointee.has_volume != 0 { PulseVolume.from(userData)?.note(info.pointee.volume) }
        }
        keep(pa_context_get_sink_input_info(context, stream, onAnswer, userData))
    }

    /// Keeps a request so that it can be cancelled, and releases those that have been answered.
    private func keep(_ request: OpaquePointer?) {
        let running = requests.filter(PulseOperation.isRunning)
        for old in requests where !running.contains(old) { PulseOperation.release(old) }
        requests = running
        if let request { requests.append(request) }
    }

    private func note(_ levels: pa_cvolume) {
        guard changesUnderWay == 0 else { return }
        let loudest = withUnsafePointer(to: levels) { pa_cvolume_max($0) }
        let percent = min(100, Int(saturating: Double(loudest) / unitsPerPercent))
        mixer.noteVolume(percent, of: .stream, isFirstReport: !hasReported)
        hasReported = true
    }
}
