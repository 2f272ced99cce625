import Model
import Platform

/// One configured output. It keeps its volume when it moves between engines. No call blocks.
public final class Output: Sendable {
    /// A type of output that MPD has and Nightjar lacks.
    public struct Unsupported: Error, CustomStringConvertible, Sendable {
        public let description: String
    }

    private static let drivers: [Bytes: any Driver.Type] = [
        "alsa": ALSADriver.self, "fifo": FIFODriver.self, "httpd": HTTPDriver.self, "null": NullDriver.self,
        "pipe": PipeDriver.self, "pulse": PulseDriver.self,
    ]
    private static let typesOfMPD: Set<Bytes> = [
        "ao", "jack", "openal", "oss", "osx", "pipewire", "recorder", "shout", "sles", "snapcast", "sndio", "solaris",
        "wasapi", "winmm",
    ]

    public let name: Bytes
    public let plugin: Bytes
    /// The block's `enabled` option, which counts until a client has switched the output.
    public let isEnabledByDefault: Bool

    let driver: any Driver
    let mixer: Mixer
    let format: AudioFormatMask
    let sendsTags: Bool
    let appliesReplayGain: Bool
    /// False for a placeholder whose switch other software watches.
    let playsSound: Bool
    @Loop private var isEnabled: Bool?

    public convenience init(_ settings: OutputSettings) throws {
        let place = "\(settings.origin): output \"\(settings.name)\""
        guard let type = Self.drivers[settings.type] else {
            let advice = "use one of \(Self.drivers.keys.sorted().joined(by: ", "))"
            if Self.typesOfMPD.contains(settings.type) {
                throw Unsupported(description: "\(place): the type \"\(settings.type)\" is not supported; \(advice)")
            }
            throw Failure(.argument, "\(place): there is no type \"\(settings.type)\"; \(advice)")
        }
        var options = OutputOptions(settings.options)
        do {
            let driver = try type.init(name: settings.name, options: &options)
            try self.init(name: settings.name, plugin: settings.type, driver: driver, options: &options)
        } catch {
            throw Failure(.argument, "\(place): \(error)")
        }
        for name in options.rest.keys.sorted() { Log.warning("\(place): the option \(name) is ignored") }
    }

    convenience init(name: Bytes, plugin: Bytes, driver: any Driver, options: inout OutputOptions) throws {
        let kind = try Mixer.Kind(named: options.text("mixer_type"), hasHardware: type(of: driver).hasMixer)
        self.init(
            name: name, plugin: plugin, driver: driver, mixer: kind,
            format: try options.text("format").map(AudioFormatMask.init(parsing:)) ?? .any,
            isEnabledByDefault: try options.flag("enabled") ?? true, sendsTags: try options.flag("tags") ?? true,
            playsSound: try options.flag("always_off") != true,
            appliesReplayGain: try options.appliesReplayGain())
    }

    private init(
        name: Bytes, plugin: Bytes, driver: any Driver, mixer: Mixer.Kind, format: AudioFormatMask = .any,
        isEnabledByDefault: Bool = true, sendsTags: Bool = true, playsSound: Bool = true, appliesReplayGain: Bool = true
    ) {
        self.appliesReplayGain = appliesReplayGain
        (self.name, self.plugin, self.driver, self.mixer, self.format) = (name, plugin, driver, Mixer(mixer), format)
        (self.isEnabledByDefault, self.sendsTags, self.playsSound) = (isEnabledByDefault, sendsTags, playsSound)
    }

    /// The output to use when none is configured. It waits a quarter of a second at most for each kind.
    public static func automatic() -> (output: Output, notice: String) {
        let output = Output(name: "PulseAudio", plugin: "pulse", driver: PulseDriver(name: "Music"), mixer: .hardware)
        do {
            try PulseConnection.probe(seconds: 0.25)
            return (output, "playing through PulseAudio")
        } catch {
            let card = OutputSettings(type: "alsa", name: "ALSA", options: [:], origin: "")
            if ALSADriver.probe(seconds: 0.25), let output = try? Output(card) {
                return (output, "no sound server answers; playing through ALSA")
            }
            return (output, "no sound server answers (\(error)); music will play through PulseAudio once one does")
        }
    }

    /// Starts or ends what goes on even while nothing plays, such as listening on a port.
    @Loop public func setEnabled(_ isEnabled: Bool) {
        guard playsSound, isEnabled != self.isEnabled else { return }
        self.isEnabled = isEnabled
        do { try driver.setEnabled(isEnabled, mixer: mixer) } catch { Log.warning("the output \"\(name)\": \(error)") }
    }

    /// In percent, or nil without a mixer.
    public var volume: Int? { mixer.volume }

    public func setVolume(_ percent: Int) { mixer.setVolume(percent.clamped(to: 0...100)) }

    /// `handler` is called from any thread when another program changes the volume. It must not block.
    public func onOutsideVolumeChange(_ handler: @escaping @Sendable () -> Void) { mixer.onOutsideChange(handler) }

    /// What `outputset` can change.
    public var attributes: [(name: Bytes, value: Bytes)] { driver.attributes }

    public func setAttribute(_ name: Bytes, to value: Bytes) throws {
        guard try driver.setAttribute(name, to: value) else { throw Failure(.argument, "Unsupported attribute") }
    }
}
