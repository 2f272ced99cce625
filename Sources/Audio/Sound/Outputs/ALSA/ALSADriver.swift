import CALSA
import Model
import Platform

/// Plays through libasound.
struct ALSADriver: Driver {
    static let hasMixer: Bool = true
    /// The limits of `buffer_time`, in microseconds. `period_time` has the same upper one.
    private static let bufferTimes: ClosedRange<Int> = 1000...10_000_000

    private let settings: ALSAHandle.Settings
    private let cardMixer: ALSAMixer
    private let allowedFormats: Locked<AllowedFormats>
    private let prefersDoP: Locked<Bool>

    init(name: Bytes, options: inout OutputOptions) throws {
        var settings = ALSAHandle.Settings()
        settings.device = options.text("device") ?? settings.device
        let bufferTime = try options.integer("buffer_time", in: Self.bufferTimes)
        let periodTime = try options.nonzeroInteger("period_time", upTo: Self.bufferTimes.upperBound)
        settings.bufferTime = bufferTime.map(TimeSpan.microseconds) ?? settings.bufferTime
        settings.periodTime = periodTime.map(TimeSpan.microseconds)
        // Rates and channels are always converted here, whatever these two say.
        _ = try options.flag("auto_resample")
        _ = try options.flag("auto_channels")
        let convertsFormat = try options.flag("auto_format") ?? true
        if !convertsFormat { settings.mode |= SND_PCM_NO_AUTO_FORMAT }
        settings.isAlwaysOn = try options.flag("always_on") ?? false
        settings.closesOnPause = try options.flag("close_on_pause") ?? !settings.isAlwaysOn
        self.settings = settings
        allowedFormats = Locked(try AllowedFormats(parsing: options.text("allowed_formats") ?? ""))
        prefersDoP = Locked(try options.flag("dop") ?? false)
        // DSD always ends in silence.
        _ = try options.flag("stop_dsd_silence")
        cardMixer = try ALSAMixer(output: name, device: settings.device, options: &options)
    }

    /// Whether there is a default device. A plugin may wait on a server, so another thread tries it.
    static func probe(waitingUpTo limit: TimeSpan) -> Bool {
        let wakeSignal = WakeSignal()
        let isPresent = Locked(false)
        Thread.start(named: "alsa probe") {
            do throws(ALSAError) {
                _ = try ALSAHandle(ALSAHandle.Settings())
                isPresent.value = true
            } catch {
                isPresent.value = error.code == -EBUSY
            }
            wakeSignal.ring()
        }
        wakeSignal.wait(upTo: limit)
        return isPresent.value
    }

    var attributes: [(name: Bytes, value: Bytes)] {
        [("allowed_formats", allowedFormats.value.text), ("dop", prefersDoP.value ? "1" : "0")]
    }

    func setAttribute(_ name: Bytes, to value: Bytes) throws -> Bool {
        switch name {
        case "allowed_formats": allowedFormats.value = try AllowedFormats(parsing: value)
        case "dop":
            guard value == "0" || value == "1" else { throw Failure(.argument, "Bad 'dop' value") }
            prefersDoP.value = value == "1"
        default: return false
        }
        return true
    }

    @Loop func setEnabled(_ isEnabled: Bool, mixer: Mixer) throws {
        if isEnabled { try takeOver(mixer) }
    }

    /// Makes the card's control the output's volume.
    func takeOver(_ mixer: Mixer) throws {
        guard mixer.kind == .hardware else { return }
        mixer.handOver(to: .card)
        try cardMixer.start(serving: mixer)
    }

    func open(_ format: AudioFormat, mixer: Mixer, wakeSignal: WakeSignal) throws -> any Device {
        try ALSADevice(settings, near: allowedFormats.value.choose(for: format), mixer: cardMixer)
    }

    func mayTake(dsd format: AudioFormat, mixer: Mixer) -> Bool { !transports(forDSD: format, mixer: mixer).isEmpty }

    func open(dsd format: AudioFormat, mixer: Mixer) throws -> (any Device)? {
        try ALSADevice(settings.forDSD, dsd: format, trying: transports(forDSD: format, mixer: mixer), mixer: cardMixer)
    }

    private func transports(forDSD format: AudioFormat, mixer: Mixer) -> [DSDTransport] {
        allowedFormats.value.transports(
            forDSD: format, prefersDoP: prefersDoP.value, isTurnedDown: mixer.softwareVolume < 100)
    }
}
