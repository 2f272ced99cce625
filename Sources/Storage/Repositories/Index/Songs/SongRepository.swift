import Model
import Platform
import SQLite

/// The table `songs`.
public struct SongRepository {
    /// An audio file of the library.
    public struct File {
        public let uri: URI
        /// Its `FileStatus.stamp` when it was last read.
        public let stamp: Int
    }

    @usableFromInline let database: Database

    public init(_ database: Database) { self.database = database }

    public func song(_ id: SongID) throws -> IndexedSong? {
        try database.firstRow("SELECT * FROM songs WHERE id = ?", id) { IndexedSong($0) }
    }

    public func song(at uri: URI) throws -> IndexedSong? {
        try database.firstRow("SELECT * FROM songs WHERE uri = ?", uri) { IndexedSong($0) }
    }

    /// Those of the songs that exist, in the order of their ids.
    public func songs(_ ids: [SongID]) throws -> [IndexedSong] {
        try ids.runs.flatMap { run in
            try database.rows("SELECT * FROM songs WHERE id BETWEEN ? AND ?", run.lowerBound, run.upperBound) {
                IndexedSong($0)
            }
        }
    }

    /// The `IndexedSong.albumTags` of those of the songs that exist.
    public func albumTags(of ids: [SongID]) throws -> [SongID: Tags] {
        var found: [SongID: Tags] = Dictionary(minimumCapacity: ids.count)
        for run in ids.runs {
            try database.forEachRow(
                "SELECT id, tags, marks, withheld_tags FROM songs WHERE id BETWEEN ? AND ?", run.lowerBound,
                run.upperBound
            ) { row in
                let tags = Tags(
                    packed: row.bytes(1), marks: TagMarks(rawValue: UInt8(truncatingIfNeeded: row.integer(2))))
                found[row.songID(0)] = tags.completed(by: Tags(packed: row.bytes(3)))
            }
        }
        return found
    }

    public func id(at uri: URI) throws -> SongID? {
        try database.firstRow("SELECT id FROM songs WHERE uri = ?", uri) { $0.songID(0) }
    }

    public func uri(of id: SongID) throws -> URI? {
        try database.firstRow("SELECT uri FROM songs WHERE id = ?", id) { $0.uri(0) }
    }

    /// Lends each song's URI and packed tags straight from the page cache, with its index in `ids`; those that do not
    /// exist are left out. An album's ids are mostly consecutive, and one scan of a run beats a look-up for each.
    @inlinable public func withSongs(
        _ ids: ArraySlice<SongID>,
        _ visit: (Int, _ uri: Span<UInt8>, _ tags: Span<UInt8>, SongAttributes) throws -> Void
    ) throws {
        var start = ids.startIndex
        while start < ids.endIndex {
            let end = Self.endOfRun(in: ids, from: start)
            let firstID = ids[start]
            try database.forEachRow(
                "SELECT id, uri, tags, facts FROM songs WHERE id BETWEEN ? AND ?", firstID, ids[end - 1]
            ) { row in
                let index = start + row.integer(0) - Int(firstID.number)
                let attributes = row.withSpan(3) { SongAttributes(packed: $0) }
                try row.withSpan(1) { uri in try row.withSpan(2) { tags in try visit(index, uri, tags, attributes) } }
            }
            start = end
        }
    }

    /// The index after the consecutive ids that begin at `start`.
    @inlinable static func endOfRun(in ids: ArraySlice<SongID>, from start: Int) -> Int {
        var end = start + 1
        while end < ids.endIndex, ids[end].number - 1 == ids[end - 1].number { end += 1 }
        return end
    }

    /// The songs directly in a folder, hidden ones too.
    public func songs(in folder: URI) throws -> [IndexedSong] {
        let bounds = ByteRange(urisBelow: folder)
        // Such a song has no slash (x'2F') after the folder's. SQL counts places from one.
        let startOfName = folder.isRoot ? 1 : folder.bytes.count + 2
        return try database.rows(
            "SELECT * FROM songs WHERE uri > ?1 AND uri < ?2 AND instr(substr(uri, ?3), x'2F') = 0",
            bounds.lower, bounds.upper, startOfName
        ) { IndexedSong($0) }
    }

    /// The audio files in and below a folder. The tracks of cue sheets are left out, since they are parts of files.
    public func files(below folder: URI) throws -> [File] {
        let bounds = ByteRange(urisBelow: folder)
        return try database.rows(
            "SELECT uri, stamp FROM songs WHERE uri > ? AND uri < ? AND container IS NULL ORDER BY uri",
            bounds.lower, bounds.upper
        ) { File(uri: $0.uri(0), stamp: $0.integer(1)) }
    }

    public func forEachURI(_ visit: (SongID, URI) throws -> Void) throws {
        try database.forEachRow("SELECT id, uri FROM songs") { try visit($0.songID(0), $0.uri(1)) }
    }

    /// Up to `limit` of the listed songs, in the order of their ids.
    public func listedIDs(after id: SongID, limit: Int) throws -> [SongID] {
        try database.rows("SELECT id FROM songs WHERE id > ? AND NOT is_hidden ORDER BY id LIMIT ?", id, limit) {
            $0.songID(0)
        }
    }

    func forEachListedSong(_ visit: (IndexedSong) throws -> Void) throws {
        try database.forEachRow("SELECT * FROM songs WHERE NOT is_hidden") { try visit(IndexedSong($0)) }
    }

    /// The highest id of any song, or `unknown` if there is none.
    public func highestID() throws -> SongID {
        try database.firstRow("SELECT max(id) FROM songs") { $0.songID(0) } ?? .unknown
    }

    func insert(_ indexed: IndexedSong) throws {
        let song = indexed.song
        try database.run(
            "INSERT INTO songs VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)",
            indexed.id, song.uri, song.tags.packed, song.attributes.packed, song.container, indexed.stamp,
            indexed.isHidden, song.gain.packed, Int(song.tags.marks.rawValue), indexed.withheldTags.packed,
            indexed.fileTags?.packed, song.fileSize, song.bitrate)
    }

    func delete(_ id: SongID) throws { try database.run("DELETE FROM songs WHERE id = ?", id) }
}

extension [SongID] {
    /// The ids in order, as runs of consecutive ones. An album mostly is one, and one scan beats a look-up for each.
    var runs: [ClosedRange<SongID>] {
        var runs: [ClosedRange<SongID>] = []
        var rest = sorted()[...]
        while let first = rest.first {
            let end = SongRepository.endOfRun(in: rest, from: rest.startIndex)
            runs.append(first...rest[end - 1])
            rest = rest[end...]
        }
        return runs
    }
}
