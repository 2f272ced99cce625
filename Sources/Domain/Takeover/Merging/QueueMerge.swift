import Model
import Platform
import Repositories
import SQLite

/// Brings over MPD's queue, unless ours is newer. It tells changes by hashes in `facts`.
struct QueueMerge {
    let database: Database

    private var facts: MetadataTable { MetadataTable(database) }

    func take(_ state: MPDState, with writer: inout MigrationWriter) throws {
        let lastSeen = try facts.value(.mpdQueue)
        // A part of a queue is better than none, but not than the whole.
        guard state.hasPlayer, state.damage == nil || lastSeen == nil else { return }
        let theirs = Self.hash(of: state.queue.map(\.song.uri))
        try facts.set(.mpdQueue, to: theirs)
        let isUntouched = try ownHash() == facts.value(.takenQueue)
        // A trial that was killed may not have noted its last change.
        let isNewer = try lastSeen != nil && lastSeen != theirs && !hasChangedInTrial()
        guard isUntouched || isNewer else { return }
        try writer.writeQueue(from: state)
        try facts.set(.takenQueue, to: ownHash())
    }

    /// Whether our queue has changed since a trial last compared it with MPD's.
    func hasChangedInTrial() throws -> Bool { try facts.value(.trialQueue).map { try $0 != ownHash() } ?? false }

    /// Notes that this queue of MPD's is older than ours.
    func overrule(_ theirs: [URI]) throws {
        try facts.set(.mpdQueue, to: Self.hash(of: theirs))
        try facts.set(.trialQueue, to: ownHash())
    }

    func ownHash() throws -> Int {
        var hash = StableHash()
        for entry in try PlayerRepository(database).queue(of: .default).entries {
            if let song = entry.details?.song { hash.add(song.uri.bytes) } else { hash.add(Int(entry.songID.number)) }
        }
        return hash.value
    }

    private static func hash(of queue: [URI]) -> Int {
        // MPD shows an address without its password.
        StableHash(of: queue.map(\.shown).joined(by: "\n")).value
    }
}
