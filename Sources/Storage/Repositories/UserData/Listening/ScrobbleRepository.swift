import Model
import Platform
import SQLite

/// The table `scrobbles`: the plays that the scrobbler has not taken yet.
public struct ScrobbleRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func add(_ song: Song, startedAt time: Int) throws {
        try database.run(
            "INSERT INTO scrobbles (time, tags, duration_ms) VALUES (?, ?, ?)", time, song.tags.packed,
            song.duration?.milliseconds)
    }

    /// Those whose turn it is: the oldest of those that have been put back least often.
    public func next(limit: Int) throws -> [Scrobble] {
        try database.rows("SELECT id, time, tags, duration_ms FROM scrobbles ORDER BY failures, id LIMIT ?", limit) {
            Scrobble(
                id: $0.integer(0), time: $0.integer(1), tags: Tags(packed: $0.bytes(2)),
                duration: $0.optionalInteger(3).map(TimeSpan.milliseconds))
        }
    }

    /// Lets the others go first.
    public func putBack(_ id: Int) throws {
        try database.run("UPDATE scrobbles SET failures = failures + 1 WHERE id = ?", id)
    }

    public func delete(_ id: Int) throws { try database.run("DELETE FROM scrobbles WHERE id = ?", id) }
}
