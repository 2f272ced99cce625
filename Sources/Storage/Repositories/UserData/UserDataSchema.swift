import Platform
import SQLite

/// The user data holds what no scan can find again.
public enum UserDataSchema {
    /// Opens the user data for writing.
    public static func open(_ path: FilePath) throws -> Database { try schema.open(path) }

    static let schema: Schema = Schema(
        applicationID: 0x4E4A_5544,
        steps: [
            """
            CREATE TABLE facts (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
            INSERT INTO facts VALUES ('owner', random());

            -- Who each song is. The last four columns recognise it after a move; see IdentityMatcher.
            CREATE TABLE identities (
                id INTEGER PRIMARY KEY AUTOINCREMENT,
                uri BLOB NOT NULL,
                added INTEGER NOT NULL,
                missing_since INTEGER,
                audio_hash INTEGER NOT NULL,
                tags_hash INTEGER NOT NULL,
                stamp INTEGER NOT NULL,
                inode INTEGER NOT NULL
            );
            CREATE INDEX identities_by_uri ON identities (uri);
            CREATE INDEX identities_by_content ON identities (audio_hash, tags_hash);
            CREATE INDEX missing_identities ON identities (missing_since) WHERE missing_since IS NOT NULL;
            CREATE TABLE former_uris (uri BLOB PRIMARY KEY, song INTEGER NOT NULL) WITHOUT ROWID;

            -- The target is an identity for the type 'song', and else a name, a tag value or a filter.
            CREATE TABLE stickers (
                type TEXT NOT NULL, target NOT NULL, name BLOB NOT NULL, value BLOB NOT NULL,
                PRIMARY KEY (type, target, name)
            ) WITHOUT ROWID;
            CREATE INDEX stickers_by_name ON stickers (name, type);

            CREATE TABLE sources (
                name BLOB PRIMARY KEY, mounted_path BLOB, imports_all INTEGER, keeps_offline INTEGER,
                awaits_scan INTEGER NOT NULL
            ) WITHOUT ROWID;
            CREATE TABLE picks (uri BLOB PRIMARY KEY, is_imported INTEGER NOT NULL) WITHOUT ROWID;

            CREATE TABLE players (
                partition BLOB NOT NULL UNIQUE,
                state TEXT NOT NULL, position INTEGER, elapsed_ms INTEGER NOT NULL,
                repeat INTEGER NOT NULL, random INTEGER NOT NULL, single TEXT NOT NULL, consume TEXT NOT NULL,
                crossfade INTEGER NOT NULL, mixramp_db REAL NOT NULL, mixramp_delay REAL, replay_gain TEXT NOT NULL,
                last_playlist BLOB NOT NULL, queue_version INTEGER NOT NULL
            );
            -- Replayed in rowid order: each keeps the queue's two ends and replaces what lies between them.
            CREATE TABLE queue_edits (
                partition BLOB NOT NULL, kept_front INTEGER NOT NULL, kept_back INTEGER NOT NULL, entries BLOB NOT NULL
            );
            CREATE TABLE outputs (
                name BLOB PRIMARY KEY, is_enabled INTEGER NOT NULL, volume INTEGER, partition BLOB NOT NULL
            ) WITHOUT ROWID
            """,
            """
            -- When its file was made, and the highest identity from before the scan that first found it.
            ALTER TABLE identities ADD COLUMN created INTEGER NOT NULL DEFAULT 0;
            ALTER TABLE identities ADD COLUMN known_before INTEGER NOT NULL DEFAULT 0;
            -- The tags_hash that it was first found with, once it has been read again.
            ALTER TABLE identities ADD COLUMN first_tags_hash INTEGER;
            -- What recognises a new rip or a retagged copy of it. They are noted when it vanishes.
            ALTER TABLE identities ADD COLUMN name_hash INTEGER;
            ALTER TABLE identities ADD COLUMN album_hash INTEGER;
            ALTER TABLE identities ADD COLUMN duration_ms INTEGER;
            -- The song that stands in for it while it is missing, and whether that had stickers in the way of its own.
            ALTER TABLE identities ADD COLUMN heir INTEGER;
            ALTER TABLE identities ADD COLUMN has_clash INTEGER NOT NULL DEFAULT 0;
            -- Whether an earlier heir had such stickers, since it last vanished.
            ALTER TABLE identities ADD COLUMN was_overruled INTEGER NOT NULL DEFAULT 0;
            -- Its date added from before it inherited any.
            ALTER TABLE identities ADD COLUMN own_added INTEGER;
            ALTER TABLE stickers ADD COLUMN is_inherited INTEGER NOT NULL DEFAULT 0;

            DROP INDEX identities_by_content;
            CREATE INDEX identities_by_content ON identities (audio_hash, missing_since IS NULL, tags_hash, inode);
            CREATE INDEX identities_by_heir ON identities (heir) WHERE heir IS NOT NULL;
            CREATE INDEX returned_identities ON identities (id) WHERE heir IS NOT NULL AND missing_since IS NULL;

            -- A URI is also a former one of a song that has vanished from it.
            INSERT OR IGNORE INTO former_uris SELECT uri, id FROM identities WHERE missing_since IS NOT NULL;
            -- The URIs that another song has taken over, with the song that stored playlists still mean by them.
            CREATE TABLE displacements (uri BLOB PRIMARY KEY, song INTEGER NOT NULL) WITHOUT ROWID
            """,
            """
            -- Only a volume that the user has set is kept. Earlier formats have 100 where nobody had set one.
            UPDATE outputs SET volume = NULL WHERE volume = 100;

            -- MPD's stickers as they were when its file was last read, which tells what has been changed in MPD since.
            CREATE TABLE mpd_stickers (
                type BLOB NOT NULL, uri BLOB NOT NULL, name BLOB NOT NULL, value BLOB NOT NULL,
                PRIMARY KEY (type, uri, name)
            ) WITHOUT ROWID;
            -- The same for its options, volume and outputs.
            CREATE TABLE mpd_settings (name BLOB PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID
            """,
        ])
}
