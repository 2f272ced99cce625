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
    /// Those of `TagSet.ofAlbum` that its file has, but that `metadata_to_use` keeps from clients.
    let withheldTags: Tags
    /// Its tags without the user's corrections. Nil if those change nothing.
    private(set) var fileTags: Tags?

    public init(id: SongID, song: Song, stamp: Int, isHidden: Bool = false, withheldTags: Tags = Tags()) {
        self.id = id
        self.song = song
        self.song.id = id
        self.stamp = stamp
        self.isHidden = isHidden
        self.withheldTags = Tags(packed: withheldTags.packed)
    }

    /// Reads all the columns of its table.
    init(_ row: borrowing Row) {
        let marks = TagMarks(rawValue: UInt8(truncatingIfNeeded: row.integer(8)))
        id = row.songID(0)
        song = Song(id: id, uri: row.uri(1), tags: Tags(packed: row.bytes(2), marks: marks))
        song.attributes = row.withSpan(3) { SongAttributes(packed: $0) }
        song.container = row.isNull(4) ? nil : row.uri(4)
        stamp = row.integer(5)
        isHidden = row.flag(6)
        song.gain = ReplayGain(packed: row.bytes(7))
        withheldTags = Tags(packed: row.bytes(9))
        fileTags = row.optionalBytes(10).map { Tags(packed: $0, marks: marks) }
        song.fileSize = row.optionalInteger(11)
        song.bitrate = row.optionalInteger(12)
    }

    public var uri: URI { song.uri }

    /// The tags by which it is put on an album.
    public var albumTags: Tags { song.tags.completed(by: withheldTags) }

    /// The song as its file has it.
    public var uncorrected: IndexedSong { corrected(by: [:]) }

    /// The song with these corrections in place of any earlier ones.
    public func corrected(by corrections: [Tag: Bytes]) -> IndexedSong {
        if corrections.isEmpty && fileTags == nil { return self }
        let own = fileTags ?? song.tags
        var corrected = self
        corrected.song.tags = own.corrected(by: corrections)
        corrected.fileTags = corrected.song.tags == own ? nil : own
        return corrected
    }

    /// The song with another date added.
    public func added(at time: Int) -> IndexedSong {
        var redated = self
        redated.song.added = time
        return redated
    }
}
