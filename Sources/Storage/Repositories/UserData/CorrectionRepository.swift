import Model
import Platform
import SQLite

/// The tables `corrections` and `unapplied_corrections`: the tags that the user has set in the library alone.
public struct CorrectionRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    public func hasAny() throws -> Bool { try database.integer("SELECT 1 FROM corrections LIMIT 1") != nil }

    /// The song's own corrections, completed by those of the songs that it stands in for.
    public func corrections(of song: SongID) throws -> [Tag: Bytes] {
        let predecessors = try HeirRepository(database).withPredecessors([song]).subtracting([song])
        var corrections: [Tag: Bytes] = [:]
        for id in predecessors.sorted() + [song] {
            try database.forEachRow("SELECT tag, value FROM corrections WHERE song = ?", id) { row in
                if let tag = Tag(named: row.bytes(0)) { corrections[tag] = row.bytes(1) }
            }
        }
        return corrections
    }

    public func set(_ tag: Tag, to value: Bytes, in song: SongID) throws {
        try database.run("REPLACE INTO corrections VALUES (?, ?, ?)", song, tag.protocolName, value)
        try markUnapplied(song)
    }

    /// Takes back the correction of one tag, or of all.
    public func reset(_ tag: Tag?, in song: SongID) throws {
        for id in try HeirRepository(database).withPredecessors([song]) {
            try database.run(
                "DELETE FROM corrections WHERE song = ?1 AND tag = coalesce(?2, tag)", id, tag?.protocolName)
            if database.changedRowCount > 0 { try markUnapplied(song) }
        }
    }

    /// Some of the songs that wait, and the number to pass to `markApplied` once the index has their corrections.
    public func unapplied(limit: Int) throws -> (songs: Set<SongID>, lastNumber: Int)? {
        let rows = try database.rows("SELECT number, song FROM unapplied_corrections ORDER BY number LIMIT ?", limit) {
            (number: $0.integer(0), song: $0.songID(1))
        }
        return rows.last.map { (Set(rows.map(\.song)), $0.number) }
    }

    public func markUnapplied(_ song: SongID) throws {
        try database.run("INSERT INTO unapplied_corrections (song) VALUES (?)", song)
    }

    public func markApplied(upTo number: Int) throws {
        try database.run("DELETE FROM unapplied_corrections WHERE number <= ?", number)
    }
}
