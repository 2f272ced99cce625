import Model
import SQLite

/// Which songs stand in for missing ones, and the stickers and dates that they hold for them.
///
/// An heir gets copies, so a song that returns still has its own. An heir that vanishes can have an heir in turn.
public struct HeirRepository {
    private let database: Database

    private var identities: IdentityRepository { IdentityRepository(database) }

    public init(_ database: Database) { self.database = database }

    /// The song itself if it is present, or else the present song that stands in for it.
    public func successor(of id: SongID) throws -> Identity? {
        try line(from: id).last.flatMap { $0.isMissing ? nil : $0 }
    }

    /// The song, its heir, that one's heir and so on, up to the first that is present.
    public func line(from id: SongID) throws -> [Identity] {
        var line: [Identity] = []
        var seen: Set<SongID> = []
        var next: SongID? = id
        while let id = next, seen.insert(id).inserted, let song = try identities.identity(id) {
            line.append(song)
            next = song.isMissing ? song.heir : nil
        }
        return line
    }

    /// These songs, and all that they stand in for.
    public func withPredecessors(_ ids: Set<SongID>) throws -> Set<SongID> {
        var found = ids
        var waiting = Array(ids)
        while let id = waiting.popLast() {
            let direct = try database.rows("SELECT id FROM identities WHERE heir = ?", id) { $0.songID(0) }
            waiting += direct.filter { found.insert($0).inserted }
        }
        return found
    }

    /// Whether any song stands in for another.
    public func hasAny() throws -> Bool {
        try database.integer("SELECT 1 FROM identities WHERE heir IS NOT NULL LIMIT 1") != nil
    }

    /// The present song that stands in for each missing one that has such a song.
    public func successors() throws -> [SongID: SongID] {
        let withHeirs = try database.rows("SELECT id FROM identities WHERE heir IS NOT NULL") { $0.songID(0) }
        var successors: [SongID: SongID] = [:]
        for id in withHeirs {
            if let present = try successor(of: id)?.id, present != id { successors[id] = present }
        }
        return successors
    }

    /// The missing songs that no present one stands in for.
    public func withoutSuccessor() throws -> Set<SongID> {
        let heirless = try database.rows("SELECT id FROM identities WHERE missing_since IS NOT NULL AND heir IS NULL") {
            $0.songID(0)
        }
        return try withPredecessors(Set(heirless)).subtracting(returned())
    }

    /// The songs that are present again, and still have an heir.
    public func returned() throws -> [SongID] {
        try database.rows(
            "SELECT id FROM identities INDEXED BY returned_identities WHERE heir IS NOT NULL AND missing_since IS NULL"
        ) { $0.songID(0) }
    }

    /// Whether the two songs have different values for a sticker.
    public func stickersClash(_ first: SongID, _ second: SongID) throws -> Bool {
        try database.integer(
            """
            SELECT 1 FROM stickers AS one CROSS JOIN stickers AS other USING (type, name)
            WHERE type = 'song' AND one.target = ? AND other.target = ? AND one.value != other.value LIMIT 1
            """, first, second) != nil
    }

    /// Gives the song another heir, or none. The former heirs lose what they had of it.
    /// Returns the songs whose stickers or date added may have changed.
    public func setHeir(of song: Identity, to heir: SongID?) throws -> [SongID] {
        let hasClash = try heir.map { try stickersClash(song.id, $0) } ?? false
        try database.run(
            """
            UPDATE identities SET heir = ?1, has_clash = ?2, was_overruled = ?1 IS NOT NULL AND (was_overruled OR has_clash)
            WHERE id = ?3
            """, heir, hasClash, song.id)
        let affected = try [song.heir, heir].compactMap(\.self).flatMap(line).map(\.id)
        for id in affected { try renewInheritance(of: id, inStickersOf: song.id) }
        return affected
    }

    /// Works out the heir's date added anew, and those of its inherited stickers whose names `song` has.
    /// Of several values, that of the song that the heir most likely came from counts.
    /// That is one in the heir's own file, then one from before the heir, then one with its tags.
    /// Then comes one whose stickers no earlier heir has overruled, and last the oldest.
    private func renewInheritance(of heir: SongID, inStickersOf song: SongID) throws {
        try database.run(
            """
            UPDATE identities SET own_added = coalesce(own_added, added), added = (
                SELECT min(date) FROM (
                    SELECT coalesce(own_added, added) AS date FROM identities WHERE id = ?1
                    UNION ALL SELECT added FROM identities WHERE heir = ?1))
            WHERE id = ?1
            """, heir)
        try database.run(
            """
            DELETE FROM stickers WHERE type = 'song' AND target = ?1 AND is_inherited
                AND name IN (SELECT name FROM stickers WHERE type = 'song' AND target = ?2)
            """, heir, song)
        try database.run(
            """
            INSERT OR IGNORE INTO stickers (type, target, name, value, changed, is_inherited)
            SELECT 'song', ?1, name, value, changed, 1 FROM identities AS standin
                CROSS JOIN identities AS missing ON missing.heir = ?1
                CROSS JOIN stickers ON type = 'song' AND target = +missing.id
            WHERE standin.id = ?1 AND name IN (SELECT name FROM stickers WHERE type = 'song' AND target = ?2)
            ORDER BY
                -- As in FileSignature.isOfSameFile.
                missing.inode = standin.inode AND (missing.created IN (standin.created, 0) OR standin.created = 0) DESC,
                missing.id < standin.id DESC,
                missing.tags_hash = standin.tags_hash DESC,
                missing.was_overruled,
                missing.id
            """, heir, song)
    }
}
