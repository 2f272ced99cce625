"""The player's events with a real engine, as the verbose log shows them, and what that log must not show."""

import re

import pytest
from rig import free_port, make_song, wait_for

pytestmark = pytest.mark.quick


def endings(server):
    """Each as its song, its reason and the seconds heard."""
    found = re.findall(r"player default: ended (\S+): (\w+), ([\d.]+) s heard", server.log)
    return [(uri, reason, float(heard)) for uri, reason, heard in found]


def test_songs_that_play_out_are_heard_whole(server):
    for number, seconds in enumerate([0.6, 0.4]):
        make_song(server.music / f"{number}.flac", seconds)
    client = server.start(log_level="verbose")
    client("add", "")
    client("play")
    wait_for(lambda: len(endings(server)) == 2, lambda: server.log)
    assert endings(server) == [("0.flac", "finished", 0.6), ("1.flac", "finished", 0.4)]


def test_a_seek_adds_nothing_to_the_time_heard(server, songs):
    client = server.start(log_level="verbose")
    client("add", "Björk")
    client("play")
    wait_for(lambda: float(client.status()["elapsed"]) > 0.2)
    client("pause", 1)
    heard = float(client.status()["elapsed"])
    client("seekcur", 39.5)
    client("pause", 0)
    wait_for(lambda: endings(server))
    client("next")
    first, second = endings(server)
    assert first == (songs[0], "finished", pytest.approx(heard + 0.5, abs=0.002))
    assert second[:2] == (songs[1], "skipped")
    assert f"seeked in {songs[0]} to 39.5 s" in server.log


def test_a_song_ends_with_the_server_and_starts_again_where_it_was(server, songs):
    client = server.start(log_level="verbose")
    client("add", "")
    client("play")
    client("pause", 1)
    client("seekcur", 7)
    server.stop()
    assert endings(server)[-1][:2] == (songs[0], "stopped")
    server.start()
    server.wait_for_log(f"started {songs[0]} at 7.0 s")


def test_a_streams_password_is_in_no_reply_and_no_log(server):
    address = f"127.0.0.1:{free_port()}"
    url = f"http://me:open sesame@{address}/live"
    client = server.start(log_level="verbose")
    client("add", url)
    assert client("playlistfind", f"(file == '{url}')").values("Pos") == ["0"]
    assert client("playlistfind", "(file contains 'me:open')") == []
    client("save", "Radio")
    client("play")
    assert f"http://{address}/live" in wait_for(lambda: client.status().get("error"))
    for request in ["status"], ["playlist"], ["playlistinfo"], ["listplaylist", "Radio"], ["listplaylistinfo", "Radio"]:
        assert "sesame" not in str(client(*request))
    server.stop()
    assert f'add "http://{address}/live"' in server.log
    assert "sesame" not in server.log
