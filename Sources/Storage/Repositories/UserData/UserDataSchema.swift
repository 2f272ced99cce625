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
            """
        ])
}
