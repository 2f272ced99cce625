"""Files of the data folder that are damaged, foreign or from another version."""

import contextlib
import os
import sqlite3

import pytest
from rig import Ack, retag, wait_for
from rig.storage import contents, damage_table, execute


@pytest.fixture
def stopped(server, client, songs):
    """A server that has data of every kind, and was playing."""
    client("add", "")
    client("sticker", "set", "song", songs[0], "rating", "7")
    client("play", 1)
    server.stop()
    return server


def assert_rebuilt(server, client, songs):
    server.wait_for_log("the index is damaged")
    server.wait_for_log("Scan finished: 3 read")
    server.wait_for_scan(client)
    assert (server.data / "index.sqlite.old").exists()
    assert client("listall").values("file") == client.queue() == songs
    assert client("list", "artist").values("Artist") == ["Björk", "Low"]
    assert client("search", "title", "hyper").values("file") == [songs[1]]
    assert client("sticker", "get", "song", songs[0], "rating").values("sticker") == ["rating=7"]
    assert execute(server.data / "index.sqlite", "PRAGMA integrity_check") == [("ok",)]


def test_an_index_that_is_no_database_is_rebuilt(stopped, songs):
    execute(stopped.data / "index.sqlite", "PRAGMA user_version")
    (stopped.data / "index.sqlite").write_bytes(b"junk" * 9999)
    assert_rebuilt(stopped, stopped.start(), songs)


@pytest.mark.parametrize("table", ["facts", "scans", "songs"])
def test_damage_that_the_start_meets_is_mended(stopped, songs, table):
    damage_table(stopped.data / "index.sqlite", table)
    assert_rebuilt(stopped, stopped.start(), songs)


@pytest.mark.quick
def test_damage_that_a_query_meets_is_mended_while_the_music_plays(stopped, songs):
    damage_table(stopped.data / "index.sqlite", "columns")
    client = stopped.start()
    with pytest.raises(Ack, match="index.sqlite: .*malformed"):
        client("list", "artist", "group", "album")
    assert_rebuilt(stopped, client, songs)
    assert (client.status()["state"], client.status()["song"]) == ("play", "1")
    assert stopped.restart()("listall").values("file") == songs
    assert "damaged" not in stopped.log


@pytest.mark.quick
@pytest.mark.parametrize("table", ["source_paths", "tag_songs", "songs_fts_data", "folders"])
def test_damage_that_a_scan_meets_is_mended(stopped, songs, table):
    damage_table(stopped.data / "index.sqlite", table)
    client = stopped.start()
    retag(stopped.music / songs[2], "Another title")
    client("update")
    assert_rebuilt(stopped, client, songs)


def cut_to(size):
    def cut(path):
        execute(path, "PRAGMA user_version")
        os.truncate(path, size)

    return cut


def overwrite_header(path):
    execute(path, "PRAGMA user_version")
    path.write_bytes(b"junk" + path.read_bytes()[4:])


DAMAGE = {
    "emptied": cut_to(0),
    "emptied beside its log": lambda path: os.truncate(path, 0),
    "one byte": cut_to(1),
    "cut short": cut_to(20_000),
    "header": overwrite_header,
    "queue": lambda path: damage_table(path, "queue_edits"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damaged_user_data_is_refused_and_left_alone(stopped, kind):
    path = stopped.data / "user-data.sqlite"
    DAMAGE[kind](path)
    before = contents(path)
    for _ in range(2):
        error = stopped.refusal()
        assert f"{path} is damaged" in error and "nightjar restore" in error
    assert before.items() <= contents(path).items()

    for file in stopped.data.glob("user-data.sqlite*"):
        file.unlink()
    assert dict(stopped.start()("stats"))["songs"] == "3"


def test_user_data_whose_damage_shows_later_is_not_written_to(stopped, songs):
    path = stopped.data / "user-data.sqlite"
    damage_table(path, "former_uris")
    before = path.read_bytes()
    client = stopped.start()
    client("setvol", 5)
    stopped.wait_for_log(f"{path} is damaged")
    with pytest.raises(Ack, match="is damaged"):
        client("sticker", "set", "song", songs[0], "rating", "1")
    client("next")
    wait_for(lambda: float(client.status()["elapsed"]) > 0.1, "the song to play")
    stopped.stop()
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["user-data.sqlite", "index.sqlite"])
def test_data_from_a_newer_version_is_refused_and_untouched(stopped, name):
    path = stopped.data / name
    with contextlib.closing(sqlite3.connect(path)) as newer:
        newer.execute("PRAGMA user_version = 99")
        before = contents(path)
    # As that version would leave them, with changes still in the log.
    for file, content in before.items():
        (stopped.data / file).write_bytes(content)
    assert f"{path} was written by a newer Nightjar (format 99" in stopped.refusal()
    assert contents(path) == before


def test_another_programs_database_is_refused_and_untouched(server):
    server.data.mkdir()
    path = server.data / "user-data.sqlite"
    execute(path, "CREATE TABLE recipes (name)")
    before = contents(path)
    assert "is not one of Nightjar's files" in server.refusal()
    assert contents(path) == before


def test_drafts_that_a_crash_left_are_removed(stopped):
    drafts = [folder / ".nightjar-123.tmp" for folder in (stopped.playlists, stopped.data)]
    for path in *drafts, stopped.playlists / ".other.tmp":
        path.write_text("half")
    stopped.start()
    wait_for(lambda: not any(path.exists() for path in drafts), "the drafts to go")
    assert (stopped.playlists / ".other.tmp").exists()
