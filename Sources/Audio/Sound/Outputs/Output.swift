import Model
import Platform

/// One configured output. It keeps its volume when it moves between engines. No call blocks.
public final class Output: Sendable {
    /// A type of output that MPD has and Nightjar lacks.
    public struct Unsupported: Error, CustomStringConvertible, Sendable {
        public let description: String
    }

    /// How long `automatic` waits for each kind of output.
    private static let probeTime: TimeSpan = .milliseconds(250)
    private static let drivers: [Bytes: any Driver.Type] = [
        "alsa": ALSADriver.self, "fifo": FIFODriver.self, "httpd": HTTPDriver.self, "null": NullDriver.self,
        "pipe": PipeDriver.self, "pulse": PulseDriver.self,
    ]
    /// MPD's other types, which are told apart from misspelt ones.
    private static let unsupportedTypes: Set<Bytes> = [
        "ao", "jack", "openal", "oss", "osx", "pipewire", "recorder", "shout", "sles", "snapcast", "sndio", "solaris",
        "wasapi", "winmm",
    ]

    public let name: Bytes
    /// The block's `type`.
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
    /// Nil until it is first set.
    @Loop private var isEnabled: Bool?

    public convenience init(_ settings: OutputSettings) throws {
        let place = "\(settings.origin): output \"\(settings.name)\""
        guard let type = Self.drivers[settings.type] else {
            let advice = "use one of \(Self.drivers.keys.sorted().joined(by: ", "))"
            if Self.unsupportedTypes.contains(settings.type) {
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
        for name in options.untaken.keys.sorted() { Log.warning("\(place): the option \(name) is ignored") }
    }

    /// Takes the options that every type of output has.
    convenience init(name: Bytes, plugin: Bytes, driver: any Driver, options: inout OutputOptions) throws {
        let mixer = try Mixer.Kind(named: options.text("mixer_type"), hasHardware: type(of: driver).hasMixer)
        let format = try options.text("format").map(AudioFormatMask.init(parsing:)) ?? .any
        let isEnabledByDefault = try options.flag("enabled") ?? true
        let sendsTags = try options.flag("tags") ?? true
        let isAlwaysOff = try options.flag("always_off") ?? false
        self.init(
            name: name, plugin: plugin, driver: driver, mixer: mixer, format: format,
            isEnabledByDefault: isEnabledByDefault, sendsTags: sendsTags, playsSound: !isAlwaysOff,
            appliesReplayGain: try Self.appliesReplayGain(handler: options.text("replay_gain_handler") ?? "software"))
    }

    private init(
        name: Bytes, plugin: Bytes, driver: any Driver, mixer: Mixer.Kind, format: AudioFormatMask = .any,
        isEnabledByDefault: Bool = true, sendsTags: Bool = true, playsSound: Bool = true, appliesReplayGain: Bool = true
    ) {
        self.name = name
        self.plugin = plugin
        self.driver = driver
        self.mixer = Mixer(mixer)
        self.format = format
        self.isEnabledByDefault = isEnabledByDefault
        self.sendsTags = sendsTags
        self.playsSound = playsSound
        self.appliesReplayGain = appliesReplayGain
    }

    /// Reads `replay_gain_handler`. Its `mixer` gives the same level as `software`, and is done the same way.
    private static func appliesReplayGain(handler: Bytes) throws(Failure) -> Bool {
        guard ["software", "mixer", "none"].contains(handler) else {
            throw Failure(.argument, "replay_gain_handler must be software, mixer or none, not \"\(handler)\"")
        }
        return handler != "none"
    }

    /// The output to use when none is configured. It waits a quarter of a second at most for each kind.
    public static func automatic() -> (output: Output, notice: String) {
        let pulse = Output(name: "PulseAudio", plugin: "pulse", driver: PulseDriver(name: "Music"), mixer: .hardware)
        do {
            try PulseConnection.probe(waitingUpTo: probeTime)
            return (pulse, "playing through PulseAudio")
        } catch {
            let hasCard = ALSADriver.probe(waitingUpTo: probeTime)
            if hasCard, let card = try? Output(OutputSettings(type: "alsa", name: "ALSA", options: [:], origin: "")) {
                return (card, "no sound server answers; playing through ALSA")
            }
            return (pulse, "no sound server answers (\(error)); music will play through PulseAudio once one does")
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
        let isKnown = try driver.setAttribute(name, to: value)
        guard isKnown else { throw Failure(.argument, "Unsupported attribute") }
    }
}
