import Model
import Platform
import SQLite

/// A row of the table `songs`: a song of the library, with what the scanner knows about its file.
public struct IndexedSong: Equatable, Sendable {
    public let id: SongID
    /// Its `id` is the one above.
    public private(set) var song: Song
    /// The `FileStatus.stamp` of its file when it was read.
    public let stamp: Int
    /// Whether a cue sheet's tracks stand in for this file, which is then found by its URI alone.
    /// A song that is not hidden is called listed.
    public let isHidden: Bool

    public init(id: SongID, song: Song, stamp: Int, isHidden: Bool = false) {
        self.id = id
        self.song = song
        self.song.id = id
        self.stamp = stamp
        self.isHidden = isHidden
    }

    /// Reads the columns `id, uri, tags, facts, container, stamp, is_hidden, gain`.
    init(_ row: borrowing Row) {
        id = row.songID(0)
        song = Song(id: id, uri: row.uri(1), tags: Tags(packed: row.bytes(2)))
        song.attributes = row.withSpan(3) { SongAttributes(packed: $0) }
        song.container = row.isNull(4) ? nil : row.uri(4)
        stamp = row.integer(5)
        isHidden = row.flag(6)
        song.gain = ReplayGain(packed: row.bytes(7))
    }

    public var uri: URI { song.uri }
}
