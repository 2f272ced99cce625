import Model
import SQLite

/// The tables `plays` and `open_plays`. A play names the song that was heard, for which another may now stand in.
public struct PlayRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func add(_ play: Play) throws {
        try database.run(
            "INSERT INTO plays SELECT ?1, coalesce(max(number) + 1, 0), ?2 FROM plays WHERE time = ?1", play.time,
            play.song)
    }

    public func has(_ play: Play) throws -> Bool {
        try database.integer("SELECT 1 FROM plays WHERE time = ? AND song = ?", play.time, play.song) != nil
    }

    /// Visits the plays, the oldest first, each with its place among those that began in the same second.
    public func forEachPlay(_ visit: (Play, _ number: Int) -> Void) throws {
        try database.forEachRow("SELECT song, time, number FROM plays ORDER BY time, number") {
            visit(Play(song: $0.songID(0), time: $0.integer(1)), $0.integer(2))
        }
    }

    /// As `forEachPlay`, for some songs.
    public func plays(of songs: [SongID]) throws -> [(play: Play, number: Int)] {
        let found = try songs.flatMap { song in
            try database.rows("SELECT time, number FROM plays WHERE song = ?", song) {
                (play: Play(song: song, time: $0.integer(0)), number: $0.integer(1))
            }
        }
        return found.sorted { ($0.play.time, $0.number) < ($1.play.time, $1.number) }
    }

    /// The songs that began within this many seconds of a time.
    public func songs(playedWithin seconds: Int, of time: Int, limit: Int) throws -> [SongID] {
        try database.rows(
            "SELECT song FROM plays WHERE time BETWEEN ? AND ? LIMIT ?", time - seconds, time + seconds, limit
        ) { $0.songID(0) }
    }

    public func lastPlay(of song: SongID) throws -> Int? {
        try database.integer("SELECT max(time) FROM plays WHERE song = ?", song)
    }

    /// Visits the latest play of each song.
    public func forEachLastPlay(_ visit: (Play) -> Void) throws {
        try database.forEachRow("SELECT song, max(time) FROM plays GROUP BY song") {
            visit(Play(song: $0.songID(0), time: $0.integer(1)))
        }
    }

    // MARK: Open plays

    /// Returns its id.
    public func open(_ play: Play, isCountOwed: Bool) throws -> Int {
        try database.run(
            "INSERT INTO open_plays (song, time, is_count_owed) VALUES (?, ?, ?)", play.song, play.time, isCountOwed)
        return database.lastInsertedRow
    }

    public func waiveCount(ofOpen id: Int) throws {
        try database.run("UPDATE open_plays SET is_count_owed = 0 WHERE id = ?", id)
    }

    public func close(_ id: Int) throws { try database.run("DELETE FROM open_plays WHERE id = ?", id) }

    public func allOpen() throws -> [OpenPlay] {
        try database.rows("SELECT id, song, time, is_count_owed FROM open_plays") {
            OpenPlay(id: $0.integer(0), play: Play(song: $0.songID(1), time: $0.integer(2)), isCountOwed: $0.flag(3))
        }
    }
}
