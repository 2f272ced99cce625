import Platform
import SQLite

/// The index holds what a scan can find again: songs, folders, tags and their full-text tables.
public enum IndexSchema {
    /// Opens the index for writing.
    public static func open(_ path: FilePath) throws -> Database {
        let database = try schema.open(path)
        // Debian's SQLite would write zeros over every page that it frees.
        try database.execute(script: "PRAGMA cache_size = -16384; PRAGMA secure_delete = OFF")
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
            """,
            """
            -- The folders inside sources at which a scan has found another disk: mount points, and links that lead out.
            CREATE TABLE disks (uri BLOB PRIMARY KEY) WITHOUT ROWID
            """,
            """
            -- What a cue sheet says of a track's level. See ReplayGain.
            ALTER TABLE songs ADD COLUMN gain BLOB NOT NULL DEFAULT x'';
            -- Whether the source may have folders that were read in another way than the present one.
            ALTER TABLE scans ADD COLUMN is_stale INTEGER NOT NULL DEFAULT 0;

            -- Credits are composers and performers. Without the fact `folding`, the table is filled again.
            DROP TABLE songs_fts;
            CREATE VIRTUAL TABLE songs_fts USING fts5 (
                artist, title, album, album_artist, credits, genre, content = '', tokenize = 'ascii', prefix = '1 2'
            );
            DELETE FROM facts WHERE name = 'folding'
            """,
            """
            -- See TagMarks, and IndexedSong for the other two.
            ALTER TABLE songs ADD COLUMN marks INTEGER NOT NULL DEFAULT 0;
            ALTER TABLE songs ADD COLUMN withheld_tags BLOB NOT NULL DEFAULT x'';
            ALTER TABLE songs ADD COLUMN file_tags BLOB;

            -- The kin is a hash of what may join an album with songs in other folders.
            CREATE TABLE albums (id INTEGER PRIMARY KEY, kin INTEGER, tags BLOB NOT NULL);
            CREATE INDEX albums_by_kin ON albums (kin) WHERE kin IS NOT NULL;
            CREATE TABLE album_songs (song INTEGER PRIMARY KEY, album INTEGER NOT NULL, place INTEGER NOT NULL);
            CREATE INDEX songs_by_album ON album_songs (album);
            -- The folders whose songs have changed since their albums were made, with the albums that those songs had.
            CREATE TABLE ungrouped (folder BLOB NOT NULL, album INTEGER NOT NULL, PRIMARY KEY (folder, album)) WITHOUT ROWID;
            INSERT INTO ungrouped SELECT path, 0 FROM folders
            """,
            """
            -- In bytes and in kbit/s.
            ALTER TABLE songs ADD COLUMN file_size INTEGER;
            ALTER TABLE songs ADD COLUMN bitrate INTEGER
            """,
            """
            -- These go first, so that the copy below can use their pages.
            DROP TABLE song_tags;
            DROP TABLE songs_fts;
            DROP TABLE source_paths_fts;

            -- TagLookups makes the index tag_values_by_value, and fills tag_songs.
            ALTER TABLE tag_values RENAME TO old_tag_values;
            CREATE TABLE tag_values (key INTEGER PRIMARY KEY, tag INTEGER NOT NULL, value BLOB NOT NULL);
            INSERT INTO tag_values SELECT * FROM old_tag_values;
            DROP TABLE old_tag_values;
            -- How many songs have a value and, unless they have been many, which.
            CREATE TABLE tag_songs (key INTEGER PRIMARY KEY, count INTEGER NOT NULL, songs BLOB);
            INSERT INTO facts VALUES ('lacks_lookups', 1);

            -- Without the fact `words`, the three full-text tables are filled again.
            CREATE VIRTUAL TABLE songs_fts USING fts5 (
                artist, title, album, album_artist, credits, genre, content = '', tokenize = 'ascii', prefix = '1'
            );
            -- One row for each folder, with the words of its path and of all its names.
            CREATE VIRTUAL TABLE source_paths_fts USING fts5 (
                words, content = '', detail = none, columnsize = 0, tokenize = 'ascii'
            );
            -- Each commit makes one segment, and sixteen are merged at a time, so a word is rewritten once or twice.
            INSERT INTO songs_fts (songs_fts, rank) VALUES ('hashsize', 16777216), ('automerge', 16), ('crisismerge', 64);
            INSERT INTO tag_values_fts (tag_values_fts, rank) VALUES ('hashsize', 16777216)
            """,
        ])
}
