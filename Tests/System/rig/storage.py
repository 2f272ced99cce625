"""Looks into a data folder from outside."""

import contextlib
import shutil
import sqlite3
import struct
import tempfile
from collections import defaultdict
from pathlib import Path

CHUNK_LENGTH = 2000
FIRST_NUMBER_FIELD = 100
WORD_COLUMNS = {0: "artist", 6: "title", 2: "album", 4: "album_artist", 10: "genre", 14: "credits", 16: "credits"}


def files_of(database):
    return [path for path in (database, Path(f"{database}-wal")) if path.exists()]


def contents(database):
    return {path.name: path.read_bytes() for path in files_of(database)}


@contextlib.contextmanager
def copy_of(database):
    """Opening the file itself would recover its log, which is the server's job."""
    with tempfile.TemporaryDirectory() as folder:
        for path in files_of(database):
            shutil.copy(path, folder)
        with contextlib.closing(sqlite3.connect(Path(folder) / database.name, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = OFF")
            yield connection


def execute(database, sql):
    """Also folds the log into the file."""
    with contextlib.closing(sqlite3.connect(database, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def damage_table(database, table):
    """Overwrites the table's root page."""
    [(page, size)] = execute(
        database, f"SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = '{table}'"
    )
    with open(database, "r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xa5" * size)


def check_data_folder(folder):
    """Both files are sound, and all that the index derives from its songs matches them.

    Tag values must be single words in lower-case ASCII, which folding leaves as they are.
    """
    with copy_of(folder / "user-data.sqlite") as user_data, copy_of(folder / "index.sqlite") as index:
        for database in user_data, index:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        for table in "songs_fts", "tag_values_fts", "source_paths_fts":
            index.execute(f"INSERT INTO {table} ({table}) VALUES ('integrity-check')")
        rows = index.execute("SELECT id, uri, tags, facts FROM songs WHERE NOT is_hidden").fetchall()
        assert {row[0] for row in rows} <= {id for (id,) in user_data.execute("SELECT id FROM identities")}
        tags = {id: list(unpack_tags(packed)) for id, _, packed, _ in rows}
        values = {key: value.decode() for key, value in index.execute("SELECT key, value FROM tag_values")}
        check_links(index, tags, values)
        check_full_text(index, tags, values)
        check_columns(index, tags, values, {id: facts for id, _, _, facts in rows})
        check_albums(index, {id: uri for id, uri, _, _ in rows})
        listed = [
            (id, path) for path, ids in index.execute("SELECT path, songs FROM folders") for id in unpack_cells(ids)
        ]
        placed = [(id, uri.rpartition(b"/")[0]) for id, uri, _, _ in rows]
        assert sorted(listed) == sorted(placed), (set(listed) - set(placed), set(placed) - set(listed))


def unpack_tags(packed):
    while packed:
        tag, length = struct.unpack_from("<BH", packed)
        yield tag, packed[3 : 3 + length].decode()
        packed = packed[3 + length :]


def unpack_cells(packed):
    return struct.unpack(f"<{len(packed) // 4}i", packed)


def check_albums(index, uris):
    """Every song is on an album, unless its folder waits to be grouped."""
    albums = dict(index.execute("SELECT song, album FROM album_songs"))
    waiting = {folder for (folder,) in index.execute("SELECT folder FROM ungrouped")}
    assert {uris[song].rpartition(b"/")[0] for song in uris.keys() - albums.keys()} <= waiting
    assert albums.keys() <= uris.keys()
    known = {id for (id,) in index.execute("SELECT id FROM albums")}
    assert set(albums.values()) <= known and (waiting or set(albums.values()) == known)


def check_links(index, tags, values):
    """A large scan does without the lists of each value's songs until its end."""
    expected = defaultdict(set)
    for song, pairs in tags.items():
        for pair in pairs:
            expected[pair].add(song)
    assert sorted((key >> 32, value) for key, value in values.items()) == sorted(expected)
    lists = index.execute("SELECT key, count, songs FROM tag_songs").fetchall()
    is_loading = bool(index.execute("SELECT 1 FROM facts WHERE name = 'lacks_lookups'").fetchall())
    assert {key for key, _, _ in lists} == (set() if is_loading else set(values))
    for key, count, packed in lists:
        songs = expected[key >> 32, values[key]]
        assert count == len(songs)
        assert packed is None or list(unpack_cells(packed)) == sorted(songs)


def check_full_text(index, tags, values):
    def terms(table, columns):
        index.execute(f"CREATE VIRTUAL TABLE temp.{table}_terms USING fts5vocab (main, {table}, instance)")
        return set(index.execute(f"SELECT {columns} FROM {table}_terms WHERE term NOT LIKE '§%'"))

    assert terms("songs_fts", "doc, col, term") == {
        (song, WORD_COLUMNS[tag], value) for song in tags for tag, value in tags[song] if tag in WORD_COLUMNS
    }
    assert terms("tag_values_fts", "doc, term") == {
        (key, value[start : start + 3]) for key, value in values.items() for start in range(len(value) - 2)
    }


def check_columns(index, tags, values, facts):
    found = defaultdict(list)
    numbers = {}
    for field, chunk, cells in index.execute("SELECT field, chunk, cells FROM columns ORDER BY field"):
        song = chunk * CHUNK_LENGTH
        for cell in unpack_cells(cells):
            if cell and field >= FIRST_NUMBER_FIELD:
                numbers[song, field - FIRST_NUMBER_FIELD] = cell % 2**32
            elif cell:
                found[song].append((field, values[field << 32 | abs(cell)]))
            song += cell >= 0 or field >= FIRST_NUMBER_FIELD
    assert found == {song: sorted(pairs, key=lambda pair: pair[0]) for song, pairs in tags.items() if pairs}
    for song, packed in facts.items():
        for field in range(4):
            assert numbers[song, field] == int.from_bytes(packed[5 * field : 5 * field + 5], "little") - 1
