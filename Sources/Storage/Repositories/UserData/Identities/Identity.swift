import Model
import SQLite

/// The lasting record of a song, to which its user data is attached. It outlives moves, new tags and a rebuilt index.
public struct Identity: Sendable {
    public let id: SongID
    /// Where the song was last seen.
    public let uri: URI
    /// When it first came into the library, in seconds since 1970.
    public let added: Int
    /// Whether its file has vanished.
    public let isMissing: Bool
    public let signature: FileSignature

    /// Reads the columns `id, uri, added, missing_since, audio_hash, tags_hash, stamp, inode`.
    init(_ row: borrowing Row) {
        id = row.songID(0)
        uri = row.uri(1)
        added = row.integer(2)
        isMissing = !row.isNull(3)
        signature = FileSignature(
            audioHash: row.integer(4), tagsHash: row.integer(5), stamp: row.integer(6), inode: row.integer(7))
    }
}
