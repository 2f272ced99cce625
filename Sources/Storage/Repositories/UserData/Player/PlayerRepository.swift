import Model
import Platform
import SQLite

/// The tables `players` and `queue_edits`.
public struct PlayerRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// All players, in the order of their creation.
    public func players() throws -> [SavedPlayer] {
        try database.rows("SELECT * FROM players ORDER BY rowid") { row in
            var player = SavedPlayer(partition: PartitionName(row.bytes(0)))
            player.state = PlaybackState(rawValue: row.bytes(1).text) ?? .stop
            player.position = row.optionalInteger(2)
            player.elapsed = .milliseconds(row.integer(3))
            player.options.repeats = row.flag(4)
            player.options.isRandom = row.flag(5)
            player.options.single = OneShotMode(rawValue: row.bytes(6).text) ?? .off
            player.options.consume = OneShotMode(rawValue: row.bytes(7).text) ?? .off
            player.options.crossfade = .seconds(row.integer(8))
            player.options.mixRampDecibels = row.number(9)
            player.options.mixRampDelay = row.isNull(10) ? nil : .seconds(row.number(10))
            player.options.replayGain = ReplayGainMode(rawValue: row.bytes(11).text) ?? .off
            player.lastPlaylist = row.uri(12)
            player.queueVersion = row.integer(13)
            player.options.randomMode = RandomMode(rawValue: row.bytes(14).text) ?? .song
            player.options.autoplay = Autoplay(mode: row.bytes(15), filter: row.bytes(16))
            player.configuredRandomMode = RandomMode(rawValue: row.bytes(17).text) ?? .song
            player.configuredAutoplay = Autoplay(mode: row.bytes(18), filter: row.bytes(19))
            player.heard = .milliseconds(row.integer(20))
            return player
        }
    }

    public func save(_ player: SavedPlayer) throws {
        let options = player.options
        try database.run(
            """
            INSERT INTO players VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14,
                ?15, ?16, ?17, ?18, ?19, ?20, ?21)
            ON CONFLICT DO UPDATE SET (state, position, elapsed_ms, repeat, random, single, consume, crossfade,
                mixramp_db, mixramp_delay, replay_gain, last_playlist, queue_version, random_mode, autoplay,
                autoplay_filter, configured_random_mode, configured_autoplay, configured_autoplay_filter, heard_ms)
                = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21)
            """,
            player.partition, player.state.rawValue, player.position, player.elapsed.roundedMilliseconds,
            options.repeats, options.isRandom, options.single.rawValue, options.consume.rawValue,
            options.crossfade.wholeSeconds, options.mixRampDecibels, options.mixRampDelay?.seconds,
            options.replayGain.rawValue, player.lastPlaylist, player.queueVersion, options.randomMode.rawValue,
            options.autoplay.mode.rawValue, options.autoplay.filter.text, player.configuredRandomMode.rawValue,
            player.configuredAutoplay.mode.rawValue, player.configuredAutoplay.filter.text, player.heard.milliseconds)
    }

    public func delete(partition: PartitionName) throws {
        try database.run("DELETE FROM players WHERE partition = ?", partition)
        try database.run("DELETE FROM queue_edits WHERE partition = ?", partition)
    }

    /// The partition's queue, made by replaying its edits.
    public func queue(of partition: PartitionName) throws -> SavedQueue {
        var queue = SavedQueue()
        try database.forEachRow(
            "SELECT kept_front, kept_back, entries FROM queue_edits WHERE partition = ? ORDER BY rowid", partition
        ) { queue.apply(keptFront: $0.integer(0), keptBack: $0.integer(1), entries: QueueCoding.decode($0.bytes(2))) }
        return queue
    }

    /// Appends an edit. One that replaces the whole queue takes the place of all earlier ones.
    public func record(_ edit: QueueEdit, partition: PartitionName) throws {
        if edit.replacesWholeQueue {
            try database.run("DELETE FROM queue_edits WHERE partition = ?", partition)
        }
        try database.run(
            "INSERT INTO queue_edits VALUES (?, ?, ?, ?)", partition, edit.keptFront, edit.keptBack, edit.packedEntries)
    }
}

extension Autoplay {
    /// From its stored form. It is off if that cannot be read.
    fileprivate init(mode: Bytes, filter: Bytes) {
        self.init()
        guard let mode = Mode(rawValue: mode.text), let filter = try? FilterText(parsing: [filter]) else { return }
        self.mode = mode
        self.filter = filter
    }
}
