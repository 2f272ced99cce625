import Model
import Platform
import Repositories
import SQLite

/// Brings over MPD's queue, options and outputs, unless ours are newer. It tells changes by hashes in `facts`.
struct PlayerMerge {
    let database: Database

    private var facts: MetadataTable { MetadataTable(database) }
    private var players: PlayerRepository { PlayerRepository(database) }

    /// Notes that nothing has been changed here so far.
    func noteAsTaken() throws {
        try facts.set(.takenQueue, to: ownQueueHash())
        try facts.set(.takenSettings, to: ownSettingsHash())
    }

    func take(_ state: MPDState, outputs: [MPDMigration.Output], with writer: inout MigrationWriter) throws {
        guard state.hasPlayer || state.volume != nil else { return }
        let own = try ownQueueHash()
        let theirs = Self.hash(of: state.queue.map(\.song.uri))
        let isUntouched = try own == facts.value(.takenQueue)
        // A trial that has crashed could not note whether its own changes came last.
        let mayBeOlder = try facts.value(.trialQueue) ?? own != own
        let hasChanged = try facts.value(.mpdQueue).map { $0 != theirs } ?? false
        // A part of a queue is better than none, but not than the whole.
        let isUsable = try state.hasPlayer && (state.damage == nil || facts.value(.mpdQueue) == nil)
        if isUsable, isUntouched || (hasChanged && !mayBeOlder) {
            try writer.writeQueue(from: state)
            try facts.set(.takenQueue, to: ownQueueHash())
        }
        if isUsable { try facts.set(.mpdQueue, to: theirs) }
        guard try ownSettingsHash() == facts.value(.takenSettings) else { return }
        try writer.writeSettings(from: state, outputs: outputs)
        try facts.set(.takenSettings, to: ownSettingsHash())
    }

    /// Notes MPD's present queue as seen, if ours has been changed.
    func overruleQueue(_ theirs: () -> [URI]) throws {
        guard try ownQueueHash() != facts.value(.trialQueue) ?? facts.value(.takenQueue) else { return }
        try facts.set(.mpdQueue, to: Self.hash(of: theirs()))
    }

    func ownQueueHash() throws -> Int {
        var hash = StableHash()
        for entry in try players.queue(of: .default).entries {
            if let song = entry.details?.song { hash.add(song.uri.bytes) } else { hash.add(Int(entry.songID.number)) }
        }
        return hash.value
    }

    /// An output that is as it would be without a row does not count, since a start writes such rows.
    private func ownSettingsHash() throws -> Int {
        let options = try players.players().first { $0.partition == .default }?.options ?? PlaybackOptions()
        var hash = StableHash(
            of:
                "\(options.repeats ? 1 : 0) \(options.isRandom ? 1 : 0) \(options.single.rawValue) \(options.consume.rawValue)"
        )
        hash.add(options.crossfade.wholeSeconds)
        for output in try players.outputs() where !output.isEnabled || output.volume != nil {
            hash.add("\(output.name) \(output.isEnabled ? 1 : 0) \(output.volume ?? -1)" as Bytes)
        }
        return hash.value
    }

    private static func hash(of queue: [URI]) -> Int {
        // MPD shows an address without its password.
        StableHash(of: queue.map(\.shown).joined(by: "\n")).value
    }
}
