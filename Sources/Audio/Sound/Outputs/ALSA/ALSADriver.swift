import CALSA
import Model
import Platform

/// Plays through libasound.
struct ALSADriver: Driver {
    static let hasMixer: Bool = true

    private let settings: PCM.Settings
    private let closesOnPause: Bool
    private let control: ALSAMixer
    private let allowedFormats: Locked<AllowedFormats>

    init(name: Bytes, options: inout OutputOptions) throws {
        var settings = PCM.Settings()
        settings.device = options.text("device") ?? settings.device
        settings.bufferTime = try options.integer("buffer_time", in: 1000...10_000_000) ?? settings.bufferTime
        settings.periodTime = try options.integer("period_time", in: 0...10_000_000).flatMap { $0 > 0 ? $0 : nil }
        if try options.flag("auto_resample") == false { settings.mode |= SND_PCM_NO_AUTO_RESAMPLE }
        if try options.flag("auto_channels") == false { settings.mode |= SND_PCM_NO_AUTO_CHANNELS }
        if try options.flag("auto_format") == false { settings.mode |= SND_PCM_NO_AUTO_FORMAT }
        self.settings = settings
        closesOnPause = try options.flag("close_on_pause") ?? true
        allowedFormats = Locked(try AllowedFormats(parsing: options.text("allowed_formats") ?? ""))
        control = try ALSAMixer(output: name, options: &options)
    }

    /// Whether there is a default device. A plugin may wait on a server, so another thread tries it.
    static func probe(seconds: Double) -> Bool {
        let (bell, isPresent) = (WakeSignal(), Locked(false))
        Thread.start(named: "alsa probe") {
            do throws(ALSAError) {
                _ = try PCM(PCM.Settings())
                isPresent.value = true
            } catch {
                isPresent.value = error.code == -EBUSY
            }
            bell.ring()
        }
        bell.wait(seconds: seconds)
        return isPresent.value
    }

    var attributes: [(name: Bytes, value: Bytes)] { [("allowed_formats", allowedFormats.value.text)] }

    func setAttribute(_ name: Bytes, to value: Bytes) throws -> Bool {
        guard name == "allowed_formats" else { return false }
        allowedFormats.value = try AllowedFormats(parsing: value)
        return true
    }

    @Loop func setEnabled(_ isEnabled: Bool, mixer: Mixer) throws {
        if isEnabled, mixer.kind == .hardware { try control.start(serving: mixer) }
    }

    func open(_ format: AudioFormat, mixer: Mixer, bell: WakeSignal) throws -> any Device {
        let device = try ALSADevice(settings, near: allowedFormats.value.choose(for: format), closes: closesOnPause)
        // The card may have been plugged in since its mixer was last looked for.
        control.wake()
        return device
    }
}

struct ALSAError: Error, CustomStringConvertible {
    let code: Int32
    let action: String

    var description: String { "cannot \(action): \(String(cString: snd_strerror(code)))" }

    static func check(_ action: @autoclosure () -> String, _ status: Int32) throws(ALSAError) {
        if status < 0 { throw ALSAError(code: status, action: action()) }
    }
}
