import Model
import Platform
import SQLite

/// The index holds what a scan can find again: songs, folders, tags and their full-text tables.
public enum IndexSchema {
    public static func open(_ path: FilePath) throws -> Database {
        let database = try schema.open(path)
        // A checkpoint waits for the disk twice, and writes a page once however often it has changed.
        try database.execute(script: "PRAGMA cache_size = -16384; PRAGMA wal_autocheckpoint = 8000")
        return database
    }

    private static let schema: Schema = Schema(
        applicationID: 0x4E4A_4958,
        steps: [
            """
            CREATE TABLE facts (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

            CREATE TABLE scans (source BLOB PRIMARY KEY, path BLOB NOT NULL, finished INTEGER) WITHOUT ROWID;

            -- Only folders with something in or below them. Their order, and each one's list, is the library's order.
            CREATE TABLE folders (
                sort_key BLOB PRIMARY KEY,
                songs BLOB NOT NULL,
                path BLOB NOT NULL UNIQUE,
                parent BLOB,
                modified INTEGER NOT NULL,
                digest INTEGER NOT NULL,
                playlists BLOB NOT NULL
            ) WITHOUT ROWID;
            CREATE INDEX folders_by_parent ON folders (parent, sort_key, path, modified);

            -- See Tags and SongAttributes for the two packed columns; reading a column costs more than decoding it.
            CREATE TABLE songs (
                id INTEGER PRIMARY KEY,
                uri BLOB NOT NULL UNIQUE,
                tags BLOB NOT NULL,
                facts BLOB NOT NULL,
                container BLOB,
                stamp INTEGER NOT NULL,
                is_hidden INTEGER NOT NULL
            );

            -- A key is the tag in the high half and the value's number within that tag in the low half.
            CREATE TABLE tag_values (key INTEGER PRIMARY KEY, tag INTEGER NOT NULL, value BLOB NOT NULL, UNIQUE (tag, value));
            CREATE TABLE song_tags (key INTEGER NOT NULL, song INTEGER NOT NULL, PRIMARY KEY (key, song)) WITHOUT ROWID;

            -- The same facts once more, one field of many songs at a time, for queries that touch most of the library.
            CREATE TABLE columns (field INTEGER NOT NULL, chunk INTEGER NOT NULL, cells BLOB NOT NULL, UNIQUE (field, chunk));

            CREATE VIRTUAL TABLE tag_values_fts USING fts5 (
                folded, content = '', detail = none, columnsize = 0, tokenize = 'trigram case_sensitive 1'
            );
            -- Without the prefix indexes, a word of one letter merges the lists of thousands of words.
            CREATE VIRTUAL TABLE songs_fts USING fts5 (
                artist, title, album, album_artist, content = '', tokenize = 'ascii', prefix = '1 2'
            );
            CREATE VIRTUAL TABLE songs_vocabulary USING fts5vocab (songs_fts, row);

            -- Every folder of every source, with the names of its media files between slashes.
            CREATE TABLE source_paths (
                id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, digest INTEGER NOT NULL, names BLOB NOT NULL
            );
            CREATE VIRTUAL TABLE source_paths_fts USING fts5 (path, name, content = '', tokenize = 'ascii')
            """
        ])
}

extension Folder {
    var packedPlaylists: Bytes { playlists.map { "\($0.modified)/\($0.name)" }.joined(by: "\n") }

    /// From the columns `path, modified, digest, songs, playlists`.
    init(_ row: borrowing Row) {
        self.init(uri: row.uri(0), modified: row.integer(1))
        digest = row.integer(2)
        songs = row.unpacked(3)
        let packed = row.bytes(4)
        guard !packed.isEmpty else { return }
        playlists = packed.pieces(between: "\n").compactMap { line in
            line.cut(at: "/").map { Playlist(name: $0.after, modified: $0.before.integer ?? 0) }
        }
    }
}

/// A song as the scanner knows it.
public struct IndexedSong: Equatable, Sendable {
    public var song: Song
    /// Of the file's size and modification time.
    public var stamp: Int
    /// A file whose cue sheet stands in for it is found by its URI alone.
    public var isHidden: Bool

    public init(song: Song, stamp: Int, isHidden: Bool = false) {
        (self.song, self.stamp, self.isHidden) = (song, stamp, isHidden)
    }

    /// From all columns of `songs`.
    init(_ row: borrowing Row) {
        song = Song(id: row.songID(0), uri: row.uri(1), tags: Tags(packed: row.bytes(2)))
        song.attributes = row.withSpan(3) { SongAttributes(packed: $0) }
        song.container = row.isNull(4) ? nil : row.uri(4)
        (stamp, isHidden) = (row.integer(5), row.integer(6) != 0)
    }
}

extension SongAttributes {
    /// Five bytes for each number, which is stored plus one so that zero can mean "unknown".
    /// A range is left out where it is the whole file.
    var packed: Bytes {
        var numbers = [modified, added, duration?.milliseconds, format?.packed]
        if range != .whole { numbers += [range.start.microseconds, range.end?.microseconds] }
        return numbers.reduce(into: Bytes()) { packed, number in
            packed.append(littleEndian: number.map { $0.clamped(to: 0...(1 << 40) - 2) + 1 } ?? 0, width: 5)
        }
    }

    @inlinable init(packed: Span<UInt8>) {
        func number(_ index: Int) -> Int? {
            guard 5 * index + 5 <= packed.count else { return nil }
            var value = 0
            for byte in 0..<5 { value |= Int(packed[5 * index + byte]) << (8 * byte) }
            return value == 0 ? nil : value - 1
        }
        self.init(
            modified: number(0), added: number(1), duration: number(2).map(TimeSpan.milliseconds),
            format: number(3).flatMap(AudioFormat.init),
            range: TimeRange(start: .microseconds(number(4) ?? 0), end: number(5).map(TimeSpan.microseconds)))
    }
}
