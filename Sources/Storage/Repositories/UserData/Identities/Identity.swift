import Model
import Platform
import SQLite

/// The lasting record of a song, to which its user data is attached. It outlives moves, new tags and a rebuilt index.
public struct Identity: Sendable {
    public let id: SongID
    /// Where the song was last seen.
    public let uri: URI
    /// When it, or a song that it stands in for, first came into the library. In seconds since 1970.
    public let added: Int
    /// Whether its file has vanished.
    public let isMissing: Bool
    public let signature: FileSignature
    /// The songs up to this id were in the library before the scan that first found this one.
    public let knownBefore: SongID
    /// The hash of the tags that it had then.
    public let firstTagsHash: Int
    /// Nil unless it has vanished from the index with a title.
    public let likeness: Likeness?
    /// The song that stands in for it while it is missing.
    public let heir: SongID?
    /// Whether that song had another value for one of its stickers.
    public let hasClash: Bool

    /// Reads the columns of the table `identities`.
    init(_ row: borrowing Row) {
        id = row.songID(0)
        uri = row.uri(1)
        added = row.integer(2)
        isMissing = !row.isNull(3)
        signature = FileSignature(
            audioHash: row.integer(4), tagsHash: row.integer(5), stamp: row.integer(6), inode: row.integer(7),
            created: row.integer(8))
        knownBefore = row.songID(9)
        firstTagsHash = row.optionalInteger(10) ?? signature.tagsHash
        likeness =
            row.isNull(11)
            ? nil
            : Likeness(nameHash: row.integer(11), albumHash: row.integer(12), duration: .milliseconds(row.integer(13)))
        heir = row.isNull(14) ? nil : row.songID(14)
        hasClash = row.flag(15)
    }
}
