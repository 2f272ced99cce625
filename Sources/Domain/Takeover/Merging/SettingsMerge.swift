import Model
import Platform
import Repositories
import SQLite

/// Brings over each option, output state and volume that has changed in MPD since it was last seen.
/// Settings are named and spelt as in the reply to `status`.
struct SettingsMerge {
    private static let volume: Bytes = "volume"
    /// What MPD has before it has saved anything. Its outputs are then on.
    private static let defaults: [Bytes: Bytes] = values(of: PlaybackOptions(), volume: 100)

    let database: Database

    private var players: PlayerRepository { PlayerRepository(database) }
    private var savedOutputs: OutputRepository { OutputRepository(database) }
    private var lastSeen: MPDSettingRepository { MPDSettingRepository(database) }

    /// Notes MPD's settings as seen, and returns the names of those that have changed. At first, all have.
    func changes(in state: MPDState, isFirst: Bool) throws -> Set<Bytes> {
        var theirs = Self.values(of: state.hasPlayer ? state.options : nil, volume: state.volume)
        for (name, isEnabled) in state.outputs { theirs[Self.name(ofOutput: name)] = isEnabled ? "1" : "0" }
        let old = try lastSeen.all()
        for (name, value) in theirs where value != old[name] { try lastSeen.set(name, to: value) }
        return Set(theirs.filter { isFirst || $1 != old[$0] ?? Self.defaults[$0] ?? "1" }.keys)
    }

    func take(
        _ changed: Set<Bytes>, of state: MPDState, outputs: [MPDMigration.Output], with writer: inout MigrationWriter
    ) throws {
        var player = try writer.savedPlayer()
        var hasNewOptions = false
        func take<Value>(_ name: Bytes, _ option: WritableKeyPath<PlaybackOptions, Value>) {
            guard changed.contains(name) else { return }
            player.options[keyPath: option] = state.options[keyPath: option]
            hasNewOptions = true
        }
        take("repeat", \.repeats)
        take("random", \.isRandom)
        take("single", \.single)
        take("consume", \.consume)
        take("xfade", \.crossfade)
        take("mixrampdb", \.mixRampDecibels)
        take("mixrampdelay", \.mixRampDelay)
        if hasNewOptions {
            try players.save(player)
            writer.note("the options")
        }

        let former = try savedOutputs.outputs()
        let hasNewVolume = changed.contains(Self.volume)
        var count = 0
        var hasTakenVolume = false
        for output in outputs {
            guard let isEnabled = state.outputs[output.nameInMPD] else { continue }
            let own = former.first { $0.name == output.name }
            let takesState = changed.contains(Self.name(ofOutput: output.nameInMPD))
            let takesVolume = hasNewVolume && output.takesVolume
            guard takesState || takesVolume else { continue }
            try savedOutputs.saveSwitches(
                of: SavedOutput(
                    name: output.name, isEnabled: takesState ? isEnabled : own?.isEnabled ?? isEnabled,
                    volume: takesVolume ? state.volume : own?.volume, partition: own?.partition ?? .default))
            count += takesState ? 1 : 0
            hasTakenVolume = hasTakenVolume || takesVolume
        }
        if hasTakenVolume { writer.note("the volume") }
        writer.note(count, "output state", "output states")
    }

    func ownValues() throws -> [Bytes: Bytes] {
        let options = try players.players().first { $0.partition == .default }?.options ?? PlaybackOptions()
        return Self.values(of: options, volume: try savedOutputs.outputs().compactMap(\.volume).first)
    }

    /// Notes that what MPD's `status` says of these settings is older than ours.
    func overrule(_ names: [Bytes], status: [Bytes: Bytes]) throws {
        for name in names {
            guard let value = status[name] ?? Self.defaults[name] else { continue }
            try lastSeen.set(name, to: name.hasPrefix("mixramp") ? Self.spelling(of: value.number) : value)
        }
    }

    private static func values(of options: PlaybackOptions?, volume level: Int?) -> [Bytes: Bytes] {
        var values: [Bytes: Bytes] = [:]
        values[volume] = level.map { "\($0)" }
        guard let options else { return values }
        values["repeat"] = options.repeats ? "1" : "0"
        values["random"] = options.isRandom ? "1" : "0"
        values["single"] = Bytes(options.single.rawValue)
        values["consume"] = Bytes(options.consume.rawValue)
        values["xfade"] = "\(options.crossfade.wholeSeconds)"
        values["mixrampdb"] = spelling(of: options.mixRampDecibels)
        values["mixrampdelay"] = spelling(of: options.mixRampDelay?.seconds)
        return values
    }

    private static func spelling(of number: Double?) -> Bytes { Bytes(String(number ?? 0)) }

    private static func name(ofOutput name: Bytes) -> Bytes { "output " + name }
}
