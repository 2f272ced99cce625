import Model
import SQLite

/// The tables `identities` and `former_uris`, and the count of open batches in `facts`.
public struct IdentityRepository {
    private let database: Database

    public init(_ database: Database) { self.database = database }

    /// The highest id of any identity, or `unknown` if there is none.
    public func highestID() throws -> SongID {
        try database.firstRow("SELECT max(id) FROM identities") { $0.songID(0) } ?? .unknown
    }

    public func identity(_ id: SongID) throws -> Identity? {
        try database.firstRow("SELECT * FROM identities WHERE id = ?", id) { Identity($0) }
    }

    public func forEachIdentity(_ visit: (Identity) throws -> Void) throws {
        try database.forEachRow("SELECT * FROM identities") { try visit(Identity($0)) }
    }

    /// How many batches of identities have been written that the index may not agree with.
    public func openBatchCount() throws -> Int { try MetadataTable(database).value(.openBatches) ?? 0 }
    public func setOpenBatchCount(_ count: Int) throws { try MetadataTable(database).set(.openBatches, to: count) }

    /// The songs that were last seen at this URI: the present one first, and then the missing ones, latest first.
    public func identities(at uri: URI) throws -> [Identity] {
        try database.rows("SELECT * FROM identities WHERE uri = ? ORDER BY coalesce(missing_since, 1e18) DESC", uri) {
            Identity($0)
        }
    }

    public func identities(audioHash: Int, tagsHash: Int, limit: Int) throws -> [Identity] {
        try database.rows(
            "SELECT * FROM identities WHERE audio_hash = ? AND tags_hash = ? LIMIT ?", audioHash, tagsHash, limit
        ) { Identity($0) }
    }

    public func identities(audioHash: Int, limit: Int) throws -> [Identity] {
        try database.rows("SELECT * FROM identities WHERE audio_hash = ? LIMIT ?", audioHash, limit) { Identity($0) }
    }

    /// The songs that are known by their URI alone, and that no scan has found or missed yet.
    public func unconfirmed() throws -> [Identity] {
        try database.rows(
            "SELECT * FROM identities WHERE audio_hash = 0 AND tags_hash = 0 AND stamp = 0 AND missing_since IS NULL"
        ) { Identity($0) }
    }

    /// The song that used to be at this URI before it moved.
    public func song(formerlyAt uri: URI) throws -> SongID? {
        try database.firstRow("SELECT song FROM former_uris WHERE uri = ?", uri) { $0.songID(0) }
    }

    public func create(uri: URI, added: Int, signature: FileSignature) throws -> SongID {
        try database.run(
            "INSERT INTO identities (uri, added, audio_hash, tags_hash, stamp, inode) VALUES (?,?,?,?,?,?)", uri, added,
            signature.audioHash, signature.tagsHash, signature.stamp, signature.inode)
        return SongID(Int32(clamping: database.lastInsertedRow))
    }

    /// Notes that the song is present at `uri`. If it has moved, its former URI is remembered.
    public func update(_ identity: Identity, uri: URI, signature: FileSignature) throws {
        try database.run(
            """
            UPDATE identities SET uri = ?, missing_since = NULL, audio_hash = ?, tags_hash = ?, stamp = ?, inode = ?
            WHERE id = ?
            """, uri, signature.audioHash, signature.tagsHash, signature.stamp, signature.inode, identity.id)
        guard uri != identity.uri else { return }
        try database.run("REPLACE INTO former_uris (uri, song) VALUES (?, ?)", identity.uri, identity.id)
    }

    /// Notes that the song has vanished from `uri`. Does nothing if it has been found elsewhere meanwhile.
    public func markMissing(_ id: SongID, from uri: URI, at time: Int) throws {
        try database.run(
            "UPDATE identities SET missing_since = ? WHERE id = ? AND uri = ? AND missing_since IS NULL", time, id, uri)
    }

    /// Forgets the songs that have been missing since before `time`, with all that is attached to them.
    public func forget(missingBefore time: Int) throws {
        let hasAny = try database.integer("SELECT 1 FROM identities WHERE missing_since < ? LIMIT 1", time) != nil
        guard hasAny else { return }
        try database.run(
            "DELETE FROM stickers WHERE type = 'song' AND target IN (SELECT id FROM identities WHERE missing_since < ?)",
            time)
        try database.run(
            "DELETE FROM former_uris WHERE song IN (SELECT id FROM identities WHERE missing_since < ?)", time)
        try database.run("DELETE FROM identities WHERE missing_since < ?", time)
    }
}
