"""What people and scripts look for in the log and in `stats`."""

import time

import pytest
from rig import make_song, make_tiny_song, wait_for

pytestmark = pytest.mark.quick


def test_the_log_file_has_what_was_added_and_played_and_the_warnings_of_the_start(server):
    log = server.home / "file.log"
    make_song(server.music / "Old/a.flac", seconds=0.1)
    server.settings |= {"log_file": log, "audio_buffer_size": "4096"}
    client = server.start(server.config)
    make_tiny_song(server.music / "New/b.flac", 2)
    make_song(server.music / "Old/a.flac", seconds=0.1, title="Retagged")
    server.update(client)
    client("add", "Old")
    client("play")
    wait_for(lambda: 'player: played "Old/a.flac"' in log.read_text(), log.read_text)
    lines = [line.split(" ", 1)[1] for line in log.read_text().splitlines()]
    assert [line for line in lines if "added" in line] == ["update: added Old/a.flac", "update: added New/b.flac"]
    assert any("audio_buffer_size" in line for line in lines)


def test_music_that_nothing_plays_is_counted_and_named(server):
    make_tiny_song(server.music / "Songs.mod/a.flac", 1)
    for name in "a.mid", "b.ISO", "broken.ac3", "notes.txt":
        (server.music / name).write_text("text")
    client = server.start()
    assert client("listall").values("file") == ["Songs.mod/a.flac"]
    assert client("importstatus").values("skipped") == ["a.mid", "b.ISO", "broken.ac3"]
    assert "skipped a.mid: there is no decoder for .mid files" in server.log


def test_damage_is_logged_and_is_no_error(server):
    path = make_song(server.music / "a.flac", seconds=0.5)
    data = path.read_bytes()
    path.write_bytes(data[:50_000] + bytes(100) + data[50_100:])
    client = server.start()
    client("add", "")
    client("play")
    server.wait_for_log('played "a.flac"')
    assert "a.flac: played past damage: a FLAC block" in server.log and "error" not in client.status()


def test_the_time_of_the_last_update_grows_with_each_and_is_never_ahead(server):
    client = server.start()
    times = []
    for number in range(3):
        make_tiny_song(server.music / f"{number}.flac", number)
        server.update(client)
        times.append(int(dict(client("stats"))["db_update"]))
        assert times[-1] <= time.time()
    assert times == sorted(set(times))
