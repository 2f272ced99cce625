import CALSA
import Glibc
import Model
import Platform

/// One playback volume of a card, in percent of a cubic scale on which equal steps sound about equal.
final class VolumeControl {
    /// In hundredths of a decibel. A narrower range sounds even enough as it is.
    private static let leastCubicRange: Int = 2400

    private let device: Bytes
    private let names: [Bytes]
    private let index: Int
    private var handle: OpaquePointer?
    /// A card has few steps, and a client that adds 1% must not be rounded back to where it was.
    private var lastSet: (step: Int, percent: Int)?

    /// Takes the first of `names` that the card has.
    init(device: Bytes, names: [Bytes], index: Int) throws {
        (self.device, self.names, self.index) = (device, names, index)
        alsa_silence()
        try check("open", snd_mixer_open(&handle, 0))
        try check("open", device.withCString { snd_mixer_attach(handle, $0) })
        try check("open", snd_mixer_selem_register(handle, nil, nil))
        try check("open", snd_mixer_load(handle))
    }

    deinit { if let handle { snd_mixer_close(handle) } }

    var descriptors: [pollfd] {
        var all = [pollfd](repeating: pollfd(), count: max(0, Int(snd_mixer_poll_descriptors_count(handle))))
        let count = snd_mixer_poll_descriptors(handle, &all, UInt32(all.count))
        return Array(all.prefix(max(0, Int(count))))
    }

    func takeEvents() throws { try check("read", snd_mixer_handle_events(handle)) }

    func percent() throws -> Int {
        let element = try element()
        let step = try step(of: element)
        if let lastSet, lastSet.step == step { return lastSet.percent }
        var (share, level): (Double, Int) = (0, 0)
        if let scale = cubicScale(of: element), snd_mixer_selem_ask_playback_vol_dB(element, step, &level) == 0 {
            share = (cbrt(amplitude(decibels: Double(level - scale.top) / 100)) - scale.floor) / (1 - scale.floor)
        } else {
            let steps = steps(of: element)
            share = Double(step - steps.lowest) / Double(max(1, steps.highest - steps.lowest))
        }
        return Int(saturating: (100 * share).rounded()).clamped(to: 0...100)
    }

    func setPercent(_ percent: Int) throws {
        let (element, share) = (try element(), Double(percent) / 100)
        let steps = steps(of: element)
        var step = steps.lowest + Int(saturating: (share * Double(steps.highest - steps.lowest)).rounded())
        if percent > 0, let scale = cubicScale(of: element) {
            let level = scale.top + Int(saturating: 6000 * log10(scale.floor + share * (1 - scale.floor)))
            try check("set", snd_mixer_selem_ask_playback_dB_vol(element, level, 1, &step))
        }
        try check("set", snd_mixer_selem_set_playback_volume_all(element, step))
        lastSet = (try self.step(of: element), percent)
    }

    /// Looked up for each use, because an event may free it.
    private func element() throws -> OpaquePointer {
        let all = sequence(first: snd_mixer_first_elem(handle)) { $0.map(snd_mixer_elem_next) }.compactMap { $0 }
        for name in names {
            let found = all.first {
                Bytes(cString: snd_mixer_selem_get_name($0)).lowercasedASCII == name.lowercasedASCII
                    && snd_mixer_selem_get_index($0) == index && snd_mixer_selem_has_playback_volume($0) != 0
            }
            if let found { return found }
        }
        throw Failure(.system, "the ALSA mixer \"\(device)\" has no control \(names.joined(by: " or ")),\(index)")
    }

    private func step(of element: OpaquePointer) throws -> Int {
        var step = 0
        try check("read", snd_mixer_selem_get_playback_volume(element, SND_MIXER_SCHN_FRONT_LEFT, &step))
        return step
    }

    private func steps(of element: OpaquePointer) -> (lowest: Int, highest: Int) {
        var (lowest, highest) = (0, 0)
        snd_mixer_selem_get_playback_volume_range(element, &lowest, &highest)
        return (lowest, highest)
    }

    /// The top level, and where the lowest one lies on a scale from silence to it.
    private func cubicScale(of element: OpaquePointer) -> (top: Int, floor: Double)? {
        var (bottom, top) = (0, 0)
        guard snd_mixer_selem_get_playback_dB_range(element, &bottom, &top) == 0, top - bottom > Self.leastCubicRange
        else { return nil }
        return (top, cbrt(amplitude(decibels: Double(bottom - top) / 100)))
    }

    private func check(_ verb: String, _ status: Int32) throws(ALSAError) {
        try ALSAError.check("\(verb) the ALSA mixer \"\(device)\"", status)
    }
}
