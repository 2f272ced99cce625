import Model
import SQLite

/// The tables `plays` and `open_plays`. A play names the song that was heard, for which another may now stand in.
public struct PlayRepository {
    /// Thrown to stop a statement before its last row.
    private struct Enough: Error {}

    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func add(_ play: Play) throws {
        try database.run(
            "INSERT INTO plays SELECT ?1, coalesce(max(number) + 1, 0), ?2 FROM plays WHERE time = ?1", play.time,
            play.song)
    }

    /// Visits the plays, newest first, until `visit` returns false.
    public func forEachPlay(_ visit: (Play) -> Bool) throws {
        do {
            try database.forEachRow("SELECT song, time FROM plays ORDER BY time DESC, number DESC") { row in
                let wantsMore = visit(Play(song: row.songID(0), time: row.integer(1)))
                guard wantsMore else { throw Enough() }
            }
        } catch is Enough {}
    }

    /// The latest `limit` plays of these songs, newest first.
    public func plays(of songs: [SongID], limit: Int) throws -> [Play] {
        var found: [(play: Play, number: Int)] = []
        for song in songs {
            try database.forEachRow(
                "SELECT time, number FROM plays WHERE song = ? ORDER BY time DESC, number DESC LIMIT ?", song, limit
            ) { found.append((Play(song: song, time: $0.integer(0)), $0.integer(1))) }
        }
        return found.sorted { ($0.play.time, $0.number) > ($1.play.time, $1.number) }.prefix(limit).map(\.play)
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
