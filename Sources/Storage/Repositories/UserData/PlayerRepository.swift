import Model
import Platform
import SQLite

public struct SavedPlayer: Equatable, Sendable {
    public let partition: PartitionName
    public var state: PlaybackState = .stop
    public var position: Int?
    public var elapsed: TimeSpan = .zero
    public var options: PlaybackOptions = PlaybackOptions()
    public var lastPlaylist: URI = ""
    public var queueVersion: Int = 0

    public init(partition: PartitionName) { self.partition = partition }
}

public struct SavedOutput: Equatable, Sendable {
    public let name: Bytes
    public let isEnabled: Bool
    public let volume: Int?
    public let partition: PartitionName

    public init(name: Bytes, isEnabled: Bool, volume: Int?, partition: PartitionName) {
        (self.name, self.isEnabled, self.volume, self.partition) = (name, isEnabled, volume, partition)
    }
}

/// Replaces what lies between the queue's two untouched ends, so that a small edit of a long queue is a small write.
public struct QueueEdit: Sendable {
    public let keptFront: Int
    public let keptBack: Int
    let entries: Bytes

    public init(keptFront: Int, keptBack: Int, entries: ArraySlice<QueueEntry>) {
        (self.keptFront, self.keptBack, self.entries) = (keptFront, keptBack, QueueCoding.encode(entries))
    }
}

public struct PlayerRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// In the order of their creation.
    public func players() throws -> [SavedPlayer] {
        try database.rows("SELECT * FROM players ORDER BY rowid") { row in
            var player = SavedPlayer(partition: PartitionName(row.bytes(0)))
            player.state = PlaybackState(rawValue: row.bytes(1).text) ?? .stop
            player.position = row.optionalInteger(2)
            player.elapsed = .milliseconds(row.integer(3))
            (player.options.repeats, player.options.isRandom) = (row.integer(4) != 0, row.integer(5) != 0)
            player.options.single = OneShotMode(rawValue: row.bytes(6).text) ?? .off
            player.options.consume = OneShotMode(rawValue: row.bytes(7).text) ?? .off
            player.options.crossfade = .seconds(row.integer(8))
            player.options.mixRampDecibels = row.number(9)
            player.options.mixRampDelay = row.isNull(10) ? nil : .seconds(row.number(10))
            player.options.replayGain = ReplayGainMode(rawValue: row.bytes(11).text) ?? .off
            (player.lastPlaylist, player.queueVersion) = (row.uri(12), row.integer(13))
            return player
        }
    }

    public func save(_ player: SavedPlayer) throws {
        let options = player.options
        try database.run(
            """
            INSERT INTO players VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)
            ON CONFLICT DO UPDATE SET (state, position, elapsed_ms, repeat, random, single, consume, crossfade,
                mixramp_db, mixramp_delay, replay_gain, last_playlist, queue_version)
                = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)
            """, player.partition, player.state.rawValue, player.position, player.elapsed.roundedMilliseconds,
            options.repeats,
            options.isRandom, options.single.rawValue, options.consume.rawValue, options.crossfade.wholeSeconds,
            options.mixRampDecibels, options.mixRampDelay?.seconds, options.replayGain.rawValue, player.lastPlaylist,
            player.queueVersion)
    }

    public func delete(partition: PartitionName) throws {
        try database.run("DELETE FROM players WHERE partition = ?", partition)
        try database.run("DELETE FROM queue_edits WHERE partition = ?", partition)
    }

    public func queue(of partition: PartitionName) throws -> [QueueEntry] {
        var entries: [QueueEntry] = []
        try database.forEachRow(
            "SELECT kept_front, kept_back, entries FROM queue_edits WHERE partition = ? ORDER BY rowid", partition
        ) { row in
            let start = row.integer(0).clamped(to: 0...entries.count)
            let end = entries.count - row.integer(1).clamped(to: 0...entries.count - start)
            entries.replaceSubrange(start..<end, with: QueueCoding.decode(row.bytes(2)))
        }
        return entries
    }

    public func record(_ edit: QueueEdit, partition: PartitionName) throws {
        if edit.keptFront == 0 && edit.keptBack == 0 {
            try database.run("DELETE FROM queue_edits WHERE partition = ?", partition)
        }
        try database.run(
            "INSERT INTO queue_edits VALUES (?, ?, ?, ?)", partition, edit.keptFront, edit.keptBack, edit.entries)
    }

    public func outputs() throws -> [SavedOutput] {
        try database.rows("SELECT name, is_enabled, volume, partition FROM outputs") {
            SavedOutput(
                name: $0.bytes(0), isEnabled: $0.integer(1) != 0, volume: $0.optionalInteger(2),
                partition: PartitionName($0.bytes(3)))
        }
    }

    public func save(_ output: SavedOutput) throws {
        try database.run(
            "REPLACE INTO outputs VALUES (?, ?, ?, ?)", output.name, output.isEnabled, output.volume, output.partition)
    }
}
