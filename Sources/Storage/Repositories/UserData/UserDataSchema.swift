import Platform
import SQLite

/// The user data holds what no scan can find again.
public enum UserDataSchema {
    /// Opens the user data for writing. It holds the keys of apps, so no other user may read it.
    public static func open(_ path: FilePath) throws -> Database {
        let database = try schema.open(path)
        for file in [path, path + "-wal", path + "-shm"] { Files.makePrivate(file) }
        return database
    }

    /// A new step cannot count on `identities_by_content`, which `IdentityRepository` drops during a first scan.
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
            """
            -- Every album that a song has been on, by which albums keep their ids; see AlbumElection.
            CREATE TABLE song_albums (
                song INTEGER NOT NULL, album INTEGER NOT NULL, is_latest INTEGER NOT NULL, PRIMARY KEY (song, album)
            ) WITHOUT ROWID;
            -- The origin is the artist whose songs were the first to be retagged with this name.
            CREATE TABLE artists (id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB NOT NULL UNIQUE, origin INTEGER);

            -- The tag is its name in the protocol. An empty value takes the tag away.
            CREATE TABLE corrections (
                song INTEGER NOT NULL, tag BLOB NOT NULL, value BLOB NOT NULL, PRIMARY KEY (song, tag)
            ) WITHOUT ROWID;
            -- The songs whose corrections the index may not have yet.
            CREATE TABLE unapplied_corrections (number INTEGER PRIMARY KEY AUTOINCREMENT, song INTEGER NOT NULL);

            -- The history. The number tells apart the plays that began in one second.
            CREATE TABLE plays (
                time INTEGER NOT NULL, number INTEGER NOT NULL, song INTEGER NOT NULL, PRIMARY KEY (time, number)
            ) WITHOUT ROWID;
            CREATE INDEX plays_by_song ON plays (song);
            -- The plays whose playback has not been settled. The server still owes the count if no client has raised it.
            CREATE TABLE open_plays (
                id INTEGER PRIMARY KEY AUTOINCREMENT, song INTEGER NOT NULL, time INTEGER NOT NULL,
                is_count_owed INTEGER NOT NULL
            );
            -- The plays that wait for the scrobbler, with the packed tags that their songs had.
            CREATE TABLE scrobbles (
                id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, tags BLOB NOT NULL, duration_ms INTEGER,
                failures INTEGER NOT NULL DEFAULT 0
            );
            CREATE INDEX scrobbles_in_turn ON scrobbles (failures);
            CREATE TABLE bookmarks (song INTEGER PRIMARY KEY, position_ms INTEGER NOT NULL, changed INTEGER NOT NULL);

            CREATE TABLE smart_playlists (
                name BLOB PRIMARY KEY, filter BLOB NOT NULL, sort BLOB, window_start INTEGER, window_end INTEGER,
                seed INTEGER NOT NULL, modified INTEGER NOT NULL, songs_hash INTEGER NOT NULL
            ) WITHOUT ROWID;

            -- What a client has chosen, and what the configuration said at the time.
            ALTER TABLE players ADD COLUMN random_mode TEXT NOT NULL DEFAULT 'song';
            ALTER TABLE players ADD COLUMN autoplay TEXT NOT NULL DEFAULT 'off';
            ALTER TABLE players ADD COLUMN autoplay_filter BLOB NOT NULL DEFAULT x'';
            ALTER TABLE players ADD COLUMN configured_random_mode TEXT NOT NULL DEFAULT 'song';
            ALTER TABLE players ADD COLUMN configured_autoplay TEXT NOT NULL DEFAULT 'off';
            ALTER TABLE players ADD COLUMN configured_autoplay_filter BLOB NOT NULL DEFAULT x'';
            -- How much of the current song has been heard.
            ALTER TABLE players ADD COLUMN heard_ms INTEGER NOT NULL DEFAULT 0;

            -- Each song's latest change of stickers or plays, so that what is in memory can catch up.
            -- Song zero stands for a change in which songs stand in for others.
            CREATE TABLE revisions (number INTEGER PRIMARY KEY AUTOINCREMENT, song INTEGER NOT NULL UNIQUE);
            CREATE TRIGGER sticker_added AFTER INSERT ON stickers WHEN new.type = 'song' BEGIN
                DELETE FROM revisions WHERE song = new.target;
                INSERT INTO revisions (song) VALUES (new.target);
            END;
            CREATE TRIGGER sticker_changed AFTER UPDATE ON stickers WHEN new.type = 'song' BEGIN
                DELETE FROM revisions WHERE song = new.target;
                INSERT INTO revisions (song) VALUES (new.target);
            END;
            CREATE TRIGGER sticker_deleted AFTER DELETE ON stickers WHEN old.type = 'song' BEGIN
                DELETE FROM revisions WHERE song = old.target;
                INSERT INTO revisions (song) VALUES (old.target);
            END;
            CREATE TRIGGER play_added AFTER INSERT ON plays BEGIN
                DELETE FROM revisions WHERE song = new.song;
                INSERT INTO revisions (song) VALUES (new.song);
            END;
            CREATE TRIGGER succession_changed AFTER UPDATE OF heir, missing_since ON identities
            WHEN new.heir IS NOT old.heir OR new.missing_since IS NOT old.missing_since BEGIN
                DELETE FROM revisions WHERE song = 0;
                INSERT INTO revisions (song) VALUES (0);
            END
            """,
            """
            -- A salted token can be checked only against the secret itself.
            CREATE TABLE app_keys (name BLOB PRIMARY KEY, secret BLOB NOT NULL, created INTEGER NOT NULL) WITHOUT ROWID;
            -- The ids by which apps know stored and smart playlists.
            CREATE TABLE playlist_ids (
                id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB NOT NULL UNIQUE, created INTEGER NOT NULL
            );

            -- When it was last set. Zero if that was before this format.
            ALTER TABLE stickers ADD COLUMN changed INTEGER NOT NULL DEFAULT 0;
            ALTER TABLE bookmarks ADD COLUMN created INTEGER NOT NULL DEFAULT 0;
            ALTER TABLE bookmarks ADD COLUMN comment BLOB NOT NULL DEFAULT x'';
            UPDATE bookmarks SET created = changed
            """,
            """
            -- The Snapcast clients of each output, in rowid order.
            CREATE TABLE rooms (
                output BLOB NOT NULL, id BLOB NOT NULL, name BLOB NOT NULL, is_enabled INTEGER NOT NULL,
                volume INTEGER NOT NULL, delay_ms INTEGER NOT NULL, UNIQUE (output, id)
            );
            -- The file that a client has chosen, and the one that the configuration named at the time. Empty for none.
            CREATE TABLE equalizers (
                output BLOB PRIMARY KEY, path BLOB NOT NULL, configured_path BLOB NOT NULL
            ) WITHOUT ROWID;

            -- What has been measured of a song, or why nothing has; see LoudnessRecord. Silence has no LUFS.
            CREATE TABLE loudness (
                song INTEGER PRIMARY KEY, state TEXT NOT NULL, content INTEGER NOT NULL, track_lufs REAL,
                track_peak REAL, album_content INTEGER, album_lufs REAL, album_peak REAL
            )
            """,
        ])
}
