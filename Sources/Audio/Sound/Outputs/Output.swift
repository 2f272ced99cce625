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
        "pipe": PipeDriver.self, "pipewire": PulseDriver.self, "pulse": PulseDriver.self,
        "snapcast": SnapcastDriver.self,
    ]
    /// MPD's other types, which are told apart from misspelt ones.
    private static let unsupportedTypes: Set<Bytes> = [
        "ao", "jack", "openal", "oss", "osx", "recorder", "shout", "sles", "sndio", "solaris",
        "wasapi", "winmm",
    ]

    public let name: Bytes
    /// The block's `type`.
    public let plugin: Bytes
    /// The block's `enabled` option, which counts until a client has switched the output.
    public let isEnabledByDefault: Bool
    /// What the log should say of the options and filters that have no effect.
    public let warnings: [String]
    /// The file that the block's `equalizer` names.
    public let configuredEqualizer: FilePath?

    let driver: any Driver
    let mixer: Mixer
    let format: AudioFormatMask
    let filters: [Filter]
    let sendsTags: Bool
    let appliesReplayGain: Bool
    /// False for a placeholder whose switch other software watches.
    let playsSound: Bool
    /// Written by the output's thread. Nil while no device is open.
    let latestPath: Locked<SignalPath?> = Locked(nil)
    private let curve: Locked<EqualizerCurve?>
    /// Nil until it is first set.
    @Loop private var isEnabled: Bool?

    /// `filters` are the blocks that its `filters` option may name.
    public convenience init(_ settings: OutputSettings, filters: [FilterSettings] = []) throws {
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
            try self.init(
                name: settings.name, plugin: settings.type, driver: driver, options: &options, filters: filters)
        } catch {
            throw Failure(.argument, "\(place): \(error)")
        }
    }

    /// Takes the options that every type of output has.
    init(
        name: Bytes, plugin: Bytes, driver: any Driver, options: inout OutputOptions,
        filters blocks: [FilterSettings] = []
    ) throws {
        self.name = name
        self.plugin = plugin
        self.driver = driver
        mixer = Mixer(try Mixer.Kind(named: options.text("mixer_type"), hasHardware: type(of: driver).hasMixer))
        format = try options.text("format").map(AudioFormatMask.init(parsing:)) ?? .any
        isEnabledByDefault = try options.flag("enabled") ?? true
        sendsTags = try options.flag("tags") ?? true
        playsSound = try options.flag("always_off") != true
        appliesReplayGain = try Self.appliesReplayGain(handler: options.text("replay_gain_handler") ?? "software")
        configuredEqualizer = options.text("equalizer").flatMap { $0.isEmpty ? nil : FilePath($0) }
        curve = Locked(try configuredEqualizer.map(EqualizerCurve.init(reading:)))
        var faults: [String] = []
        filters = Self.filters(named: options.text("filters") ?? "", among: blocks, faults: &faults)
        warnings = faults + options.untaken.keys.sorted().map { "the option \($0) is ignored" }
    }

    /// As in MPD, the output plays on without a filter that does not work.
    private static func filters(named list: Bytes, among blocks: [FilterSettings], faults: inout [String]) -> [Filter] {
        list.pieces(between: ",").map(\.trimmed).filter { !$0.isEmpty }.compactMap { name in
            do { return try Filter(named: name, among: blocks) } catch {
                faults.append("the filter \"\(name)\" is left out: \(error)")
                return nil
            }
        }
    }

    /// Whether a block is meant to be heard from the start, as a visualiser's pipe or a recorder is not.
    public static func isAudible(_ settings: OutputSettings) -> Bool {
        var options = OutputOptions(settings.options)
        let isOff = (try? options.flag("enabled")) == false || (try? options.flag("always_off")) == true
        return !isOff && !["fifo", "null", "recorder"].contains(settings.type)
    }

    /// Reads `replay_gain_handler`. Its `mixer` gives the same level as `software`, and is done the same way.
    private static func appliesReplayGain(handler: Bytes) throws(Failure) -> Bool {
        guard ["software", "mixer", "none"].contains(handler) else {
            throw Failure(.argument, "replay_gain_handler must be software, mixer or none, not \"\(handler)\"")
        }
        return handler != "none"
    }

    /// Starts or ends what goes on even while nothing plays, such as listening on a port.
    @Loop public func setEnabled(_ isEnabled: Bool) {
        guard playsSound, isEnabled != self.isEnabled else { return }
        self.isEnabled = isEnabled
        do { try driver.setEnabled(isEnabled, mixer: mixer) } catch { Log.warning("the output \"\(name)\": \(error)") }
    }

    /// In percent. Nil without a mixer, and until a card or a sound server has told it.
    public var volume: Int? { mixer.volume }
    public var canSetVolume: Bool { mixer.isAdjustable }

    public func setVolume(_ percent: Int) { mixer.setVolume(percent) }

    /// For an output that can be given a volume and has not told its own yet.
    public func changeVolumeOnceKnown(by percent: Int) { mixer.changeVolumeOnceKnown(by: percent) }

    /// The volume to keep across restarts. Nil if the user has set none, or a card keeps it.
    public var chosenVolume: Int? { mixer.chosenVolume }

    public func restore(chosenVolume percent: Int) { mixer.restore(chosenVolume: percent) }

    /// `handler` is called from any thread when another program changes the volume. It must not block.
    public func onOutsideVolumeChange(_ handler: @escaping @Sendable () -> Void) { mixer.onOutsideChange(handler) }

    /// A change is heard as soon as the device has played what it holds.
    public var equalizer: EqualizerCurve? {
        get { curve.value }
        set { curve.value = newValue }
    }

    /// Nil unless it is a `snapcast` output.
    public var rooms: Rooms? { (driver as? SnapcastDriver)?.rooms }
    /// The port that its rooms should find through Avahi.
    public var snapcastPortToAdvertise: UInt16? { playsSound ? (driver as? SnapcastDriver)?.portToAdvertise : nil }

    /// Nil unless it has sound.
    public var signalPath: SignalPath? {
        var path = latestPath.value
        path?.receiverVolume = mixer.receiverVolume ?? 100
        return path
    }

    /// Whether DSD may go to the device as it is. Filters, an equaliser and a fixed format all ask for PCM.
    func admits(dsd decoded: AudioFormat, under settings: SoundSettings) -> Bool {
        let isUnfiltered = filters.isEmpty && equalizer == nil
        let fitsFormats = format.admits(dsd: decoded) && settings.format.admits(dsd: decoded)
        return isUnfiltered && fitsFormats && driver.mayTake(dsd: decoded, mixer: mixer)
    }

    /// What `outputset` can change. The equaliser is listed only while there is one.
    public var attributes: [(name: Bytes, value: Bytes)] {
        var attributes = driver.attributes
        if let equalizer { attributes.append(("equalizer", equalizer.path.bytes)) }
        return attributes
    }

    public func setAttribute(_ name: Bytes, to value: Bytes) throws {
        let isKnown = try driver.setAttribute(name, to: value)
        guard isKnown else { throw Failure(.argument, "Unsupported attribute") }
    }
}
