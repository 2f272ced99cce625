"""Scanning in the background, and reading only what changed."""

import contextlib
import re
import sqlite3

import pytest
from rig import Ack, make_song, opened_files, retag, wait_for
from rig.storage import execute


def test_songs_can_be_found_and_played_during_the_scan(server, many_songs):
    client = server.start(scanned=False)
    found = wait_for(lambda: client("search", "title", "again", "window", "0:1").values("file"), "a first song")
    client("add", found[0])
    client("play")
    status = client.status()
    assert status["state"] == "play" and "updating_db" in status
    server.wait_for_scan(client)
    server.wait_for_log(f"Scan finished: {many_songs} read, 0 removed, 0 skipped")
    assert re.search(r"^Scanning: \d+ of \d+ files", server.log, re.M)
    assert not re.search("[\r\x1b]", server.log)


def test_a_terminal_shows_a_progress_bar(server, many_songs, terminal):
    terminal.open(*server.command(), environment=server.environment)
    wait_for(lambda: re.search(r"\[[# ]+\] +\d+/\d+ files, .* left", terminal.screen()), terminal.screen)
    server.wait_for_scan(server.connect())
    terminal.wait_for("Scan finished")
    wait_for(lambda: " left" not in terminal.screen(), "the bar to go")


def test_a_scan_that_is_cut_short_is_completed_by_the_next_start(server, many_songs):
    client = server.start(scanned=False)
    wait_for(lambda: dict(client("stats"))["songs"] != "0", "a first song")
    server.kill()
    client = server.start()
    assert dict(client("stats"))["songs"] == str(many_songs)
    assert len(client("search", "title", "again").values("file")) == many_songs


@pytest.mark.quick
def test_update_reads_only_what_changed(server, client, songs):
    retag(server.music / songs[0], "Retagged")
    make_song(server.music / "Low/2.flac", title="Fresh")
    (server.music / songs[1]).unlink()
    with opened_files(server.music) as opened:
        client("update")
        server.wait_for_scan(client)
    assert opened == {songs[0], "Low/2.flac"}
    assert client("search", "title", "retagged").values("file") == [songs[0]]
    assert client("search", "title", "fresh").values("file") == ["Low/2.flac"]
    assert client("search", "title", "army") == client("search", "title", "hyper") == []
    server.wait_for_log("Scan finished: 2 read, 1 removed, 0 skipped")


def test_a_restart_reads_no_music(server, client):
    before = client("listallinfo")
    with opened_files(server.music) as opened:
        assert server.restart()("listallinfo") == before
    assert opened == set()


@pytest.mark.quick
def test_damaged_songs_are_logged_and_skipped(server, songs):
    damaged = {"empty.mp3": b"", "text.flac": b"not music", "cut.flac": (server.music / songs[0]).read_bytes()[:20]}
    for name, content in damaged.items():
        (server.music / name).write_bytes(content)
    assert server.start()("listall").values("file") == songs
    server.wait_for_log("Scan finished: 3 read, 0 removed, 3 skipped")
    for name in damaged:
        assert re.search(rf"^warning: skipped {name}: \S", server.log, re.M)


def test_queries_during_a_scan_see_whole_albums(server, many_songs):
    client = server.start(scanned=False)
    counts = set()
    while "updating_db" in client.status():
        counts.add(int(dict(client("count", "artist", "Many"))["songs"]))
    assert counts - {0, many_songs}, "no query fell into the scan"
    assert {count % 100 for count in counts} == {0}


@pytest.mark.quick
def test_a_start_rebuilds_the_tables_that_an_upgrade_or_a_kill_left_unfinished(server, client, songs):
    requests = [
        ("search", "any", "bjork"),
        ("search", "(any matches 'low')"),
        ("find", "artist", "Low"),
        ("searchpaths", "low"),
    ]
    replies = [client(*request) for request in requests]
    assert all(replies)
    server.stop()
    index, user_data = server.data / "index.sqlite", server.data / "user-data.sqlite"
    for table in "songs_fts", "tag_values_fts", "source_paths_fts":
        execute(index, f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
    execute(index, "DELETE FROM facts WHERE name = 'words'")
    execute(index, "INSERT INTO facts VALUES ('lacks_lookups', 1)")
    execute(index, "DELETE FROM tag_songs")
    execute(index, "DROP INDEX tag_values_by_value")
    execute(user_data, "DROP INDEX identities_by_content")
    # A lock on the index holds the rebuilding up. Meanwhile no search gives a wrong answer.
    with contextlib.closing(sqlite3.connect(index, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        client = server.start(scanned=False)
        assert [client(*request) for request in requests[::2]] == replies[::2]
        for request in requests[1::2]:
            with pytest.raises(Ack, match="being rebuilt"):
                client(*request)
    server.wait_for_scan(client)
    assert [client(*request) for request in requests] == replies
    server.stop()
    assert execute(index, "SELECT 1 FROM sqlite_master WHERE name = 'tag_values_by_value'")
    assert execute(user_data, "SELECT 1 FROM sqlite_master WHERE name = 'identities_by_content'")
