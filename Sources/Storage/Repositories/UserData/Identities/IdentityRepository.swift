import Model
import Platform
import SQLite

/// The table `identities`, and the count of open batches in `facts`.
public struct IdentityRepository {
    /// More copies of one recording than this are not compared.
    private static let copyLimit: Int = 16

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

    // MARK: The index of audio hashes. Each commit rewrites pages all over it, so a first scan makes it last.

    public func hasContentIndex() throws -> Bool {
        try database.integer("SELECT 1 FROM sqlite_master WHERE name = 'identities_by_content'") != nil
    }

    public func dropContentIndex() throws { try database.execute(script: "DROP INDEX IF EXISTS identities_by_content") }

    public func createContentIndex() throws {
        try database.execute(
            script:
                "CREATE INDEX identities_by_content ON identities (audio_hash, missing_since IS NULL, tags_hash, inode)"
        )
    }

    // MARK: Finding

    /// The song that is at this URI.
    public func present(at uri: URI) throws -> Identity? {
        try database.firstRow("SELECT * FROM identities WHERE uri = ? AND missing_since IS NULL", uri) { Identity($0) }
    }

    /// The songs that were last seen at this URI and have this audio, or are known by their URI alone.
    public func identities(at uri: URI, audioHash: Int) throws -> [Identity] {
        try database.rows("SELECT * FROM identities WHERE uri = ? AND +audio_hash IN (?, 0)", uri, audioHash) {
            Identity($0)
        }
    }

    /// The present or the missing songs with this audio. Of very many, those that are most alike are among them.
    public func copies(of file: FileSignature, arePresent: Bool) throws -> [Identity] {
        guard file.audioHash != FileSignature.unknown.audioHash else { return [] }
        let some = try database.rows(
            "SELECT * FROM identities WHERE audio_hash = ? AND (missing_since IS NULL) = ? LIMIT ?",
            file.audioHash, arePresent, Self.copyLimit
        ) { Identity($0) }
        guard some.count == Self.copyLimit else { return some }
        let mostAlike = try database.rows(
            """
            SELECT * FROM identities WHERE audio_hash = ?1 AND (missing_since IS NULL) = ?2 AND tags_hash = ?3 AND inode = ?4
            UNION ALL
            SELECT * FROM identities WHERE audio_hash = ?1 AND (missing_since IS NULL) = ?2 AND tags_hash = ?3 LIMIT ?5
            """, file.audioHash, arePresent, file.tagsHash, file.inode, Self.copyLimit
        ) { Identity($0) }
        return some + mostAlike
    }

    /// The songs that are known by their URI alone, and that no scan has found or missed yet.
    public func unconfirmed() throws -> [Identity] {
        try database.rows(
            "SELECT * FROM identities WHERE audio_hash = 0 AND tags_hash = 0 AND stamp = 0 AND missing_since IS NULL"
        ) { Identity($0) }
    }

    public func missing() throws -> [SongID] {
        try database.rows("SELECT id FROM identities WHERE missing_since IS NOT NULL") { $0.songID(0) }
    }

    public func missing(audioHash: Int) throws -> [SongID] {
        try database.rows("SELECT id FROM identities WHERE audio_hash = ? AND (missing_since IS NULL) = 0", audioHash) {
            $0.songID(0)
        }
    }

    public func missing(from uri: URI) throws -> [SongID] {
        try database.rows("SELECT id FROM identities WHERE uri = ? AND +missing_since IS NOT NULL", uri) {
            $0.songID(0)
        }
    }

    // MARK: Changing

    public func create(uri: URI, added: Int, signature: FileSignature, knownBefore: SongID = .unknown) throws -> SongID
    {
        try database.run(
            """
            INSERT INTO identities (uri, added, audio_hash, tags_hash, stamp, inode, created, known_before)
            VALUES (?,?,?,?,?,?,?,?)
            """, uri, added, signature.audioHash, signature.tagsHash, signature.stamp, signature.inode,
            signature.created, knownBefore)
        return SongID(Int32(clamping: database.lastInsertedRow))
    }

    /// Notes that the song is present at `uri`. If it has moved, its former URI is remembered.
    public func update(_ identity: Identity, uri: URI, signature: FileSignature) throws {
        let firstTagsHash = identity.signature == .unknown ? nil : identity.firstTagsHash
        try database.run(
            """
            UPDATE identities SET (uri, missing_since, audio_hash, tags_hash, stamp, inode, created, first_tags_hash)
                = (?, NULL, ?, ?, ?, ?, ?, ?) WHERE id = ?
            """, uri, signature.audioHash, signature.tagsHash, signature.stamp, signature.inode, signature.created,
            firstTagsHash, identity.id)
        let hasJustLeft = uri != identity.uri && !identity.isMissing
        if hasJustLeft { try FormerURIRepository(database).record(identity.id, hasLeft: identity.uri) }
    }

    /// Notes that the song has vanished from `uri`. Does nothing if it has been found elsewhere meanwhile.
    public func markMissing(_ id: SongID, from uri: URI, likeness: Likeness? = nil) throws {
        try database.run(
            """
            UPDATE identities SET (missing_since, name_hash, album_hash, duration_ms) = (?, ?, ?, ?)
            WHERE id = ? AND uri = ? AND missing_since IS NULL
            """, Time.now, likeness?.nameHash, likeness?.albumHash, likeness?.duration.milliseconds, id, uri)
        if database.changedRowCount > 0 { try FormerURIRepository(database).record(id, hasLeft: uri) }
    }
}
