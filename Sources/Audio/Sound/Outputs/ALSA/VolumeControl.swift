import CALSA
import Glibc
import Model
import Platform

/// One playback volume of a card, in percent of a cubic scale on which equal steps sound about equal.
final class VolumeControl {
    /// Converts between a card's levels, in hundredths of a decibel, and shares of the scale from 0 to 1.
    private struct CubicScale {
        /// A range of levels that is no wider than this sounds even enough as it is.
        private static let widestLinearRange: Int = 2400
        /// Ten times the share is 60 dB more.
        private static let levelsPerDecade: Double = 6000

        private let top: Int
        /// Where the lowest level lies on a scale from silence to the top.
        private let floor: Double

        init?(bottom: Int, top: Int) {
            guard top - bottom > Self.widestLinearRange else { return nil }
            self.top = top
            floor = Self.cubeRootOfAmplitude(level: bottom - top)
        }

        func share(atLevel level: Int) -> Double {
            (Self.cubeRootOfAmplitude(level: level - top) - floor) / (1 - floor)
        }

        func level(atShare share: Double) -> Int {
            top + Int(saturating: Self.levelsPerDecade * log10(floor + share * (1 - floor)))
        }

        private static func cubeRootOfAmplitude(level: Int) -> Double { cbrt(amplitude(decibels: Double(level) / 100)) }
    }

    private let device: Bytes
    private let names: [Bytes]
    private let index: Int
    private var handle: OpaquePointer?
    /// The step that the last `setPercent` led to. A card has few steps, and a client that adds 1% must not be
    /// rounded back to where it was.
    private var lastSet: (step: Int, percent: Int)?

    /// Takes the first of `names` that the card has.
    init(device: Bytes, names: [Bytes], index: Int) throws {
        self.device = device
        self.names = names
        self.index = index
        alsa_silence()
        try check("open", snd_mixer_open(&handle, 0))
        try check("open", device.withCString { snd_mixer_attach(handle, $0) })
        try check("open", snd_mixer_selem_register(handle, nil, nil))
        try check("open", snd_mixer_load(handle))
    }

    deinit { if let handle { snd_mixer_close(handle) } }

    /// What to poll for changes that other programs make.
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
        return Int(saturating: 100 * share(atStep: step, of: element)).clamped(to: 0...100)
    }

    func setPercent(_ percent: Int) throws {
        let element = try element()
        let wanted = try step(atShare: Double(percent) / 100, of: element)
        try check("set", snd_mixer_selem_set_playback_volume_all(element, wanted))
        lastSet = (step: try step(of: element), percent: percent)
    }

    private func share(atStep step: Int, of element: OpaquePointer) -> Double {
        if let scale = cubicScale(of: element) {
            var level = 0
            let status = snd_mixer_selem_ask_playback_vol_dB(element, step, &level)
            if status == 0 { return scale.share(atLevel: level) }
        }
        let steps = steps(of: element)
        return Double(step - steps.lowest) / Double(max(1, steps.highest - steps.lowest))
    }

    private func step(atShare share: Double, of element: OpaquePointer) throws -> Int {
        let steps = steps(of: element)
        var step = steps.lowest + Int(saturating: share * Double(steps.highest - steps.lowest))
        if share > 0, let scale = cubicScale(of: element) {
            let roundUp: Int32 = 1
            try check("set", snd_mixer_selem_ask_playback_dB_vol(element, scale.level(atShare: share), roundUp, &step))
        }
        return step
    }

    /// The control's element. It is looked up for each use, because an event may free it.
    private func element() throws -> OpaquePointer {
        let all = sequence(first: snd_mixer_first_elem(handle)) { $0.map(snd_mixer_elem_next) }.compactMap { $0 }
        let volumes = all.filter { element in
            snd_mixer_selem_get_index(element) == index && snd_mixer_selem_has_playback_volume(element) != 0
        }
        for name in names {
            let found = volumes.first { element in
                Bytes(cString: snd_mixer_selem_get_name(element)).lowercasedASCII == name.lowercasedASCII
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
        var lowest = 0
        var highest = 0
        snd_mixer_selem_get_playback_volume_range(element, &lowest, &highest)
        return (lowest, highest)
    }

    /// Nil for a control that gives no decibels, or has a narrow range.
    private func cubicScale(of element: OpaquePointer) -> CubicScale? {
        var bottom = 0
        var top = 0
        let status = snd_mixer_selem_get_playback_dB_range(element, &bottom, &top)
        return status == 0 ? CubicScale(bottom: bottom, top: top) : nil
    }

    private func check(_ verb: String, _ status: Int32) throws(ALSAError) {
        try ALSAError.check("\(verb) the ALSA mixer \"\(device)\"", status)
    }
}
