import Model
import Platform

/// One configured output. It keeps its volume when it moves between engines. No call blocks.
public final class Output: Sendable {
    /// A type of output that MPD has and Nightjar lacks.
    public struct Unsupported: Error, CustomStringConvertible, Sendable {
        public let description: String
    }

    private static let drivers: [Bytes: any Driver.Type] = ["null": NullDriver.self, "pulse": PulseDriver.self]
    private static let typesOfMPD: Set<Bytes> = [
        "alsa", "ao", "fifo", "httpd", "jack", "openal", "oss", "osx", "pipe", "pipewire", "recorder", "shout", "sles",
        "snapcast", "sndio", "solaris", "wasapi", "winmm",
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

    public convenience init(_ settings: OutputSettings) throws {
        let place = "\(settings.origin): output \"\(settings.name)\""
        guard let type = Self.drivers[settings.type] else {
            let advice = "use \(Self.drivers.keys.sorted().joined(by: " or "))"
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

    /// The output to use when none is configured. It waits a quarter of a second at most for a sound server.
    public static func automatic() -> (output: Output, notice: String) {
        let output = Output(name: "PulseAudio", plugin: "pulse", driver: PulseDriver(name: "Music"), mixer: .hardware)
        do {
            try PulseConnection.probe(seconds: 0.25)
            return (output, "playing through PulseAudio")
        } catch {
            return (output, "no sound server answers (\(error)); music will play through PulseAudio once one does")
        }
    }

    /// In percent, or nil without a mixer.
    public var volume: Int? { mixer.volume }

    public func setVolume(_ percent: Int) { mixer.setVolume(percent.clamped(to: 0...100)) }

    /// `handler` is called from any thread when another program changes the volume. It must not block.
    public func onOutsideVolumeChange(_ handler: @escaping @Sendable () -> Void) { mixer.onOutsideChange(handler) }

    /// What `outputset` can change. Neither `pulse` nor `null` has any, here or in MPD.
    public var attributes: [(name: Bytes, value: Bytes)] { [] }

    public func setAttribute(_ name: Bytes, to value: Bytes) throws {
        throw Failure(.argument, "Unsupported attribute")
    }
}
