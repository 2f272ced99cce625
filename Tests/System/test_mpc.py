"""The breadth of mpc's commands."""

import subprocess

import pytest
from rig import PATIENCE, wait_for

pytestmark = pytest.mark.quick


@pytest.fixture
def mpc(server, songs):
    server.start(sticker_file=server.home / "stickers")
    return server.mpc


def queue(mpc):
    return mpc("--format=%file%", "playlist")


def test_library(mpc, songs):
    assert mpc("version") == ["mpd version: 0.24.0"]
    assert mpc("ls") == ["Björk", "Low"]
    assert mpc("listall") == songs
    assert mpc("list", "album", "artist", "Low") == ["Trust"]
    assert mpc("find", "album", "Post") == songs[:2]
    assert mpc("search", "(title contains 'BALLAD')") == songs[1:2]
    assert mpc("--format=%title%", "search", "artist", "low") == ['The "Lamb" \\ Live']
    mpc("--wait", "rescan")
    assert ["Songs:", "3"] in [line.split() for line in mpc("stats")]


def test_queue_and_playlists(mpc, songs):
    first, second, third = songs
    mpc("findadd", "album", "Post")
    mpc("searchadd", "album", "TRUST")
    mpc("move", "3", "1")
    assert queue(mpc) == [third, first, second]
    mpc("save", "mine")
    assert mpc("lsplaylists") == ["mine"]
    mpc("del", "1-2")
    mpc("--range=0:1", "load", "mine")
    assert queue(mpc) == [second, third]
    mpc("play", "1")
    mpc("insert", first)
    assert queue(mpc) == [second, first, third]
    mpc("shuffle")
    mpc("crop")
    assert queue(mpc) == [second]
    mpc("clear")
    mpc("rm", "mine")
    assert queue(mpc) == mpc("lsplaylists") == []


def test_playback(mpc, songs):
    mpc("add", "/")
    mpc("searchplay", "title", "hyperballad")
    assert mpc("current") == ["Björk - Hyperballad"]
    assert mpc("--format=%file%", "queued") == songs[2:]
    mpc("next")
    mpc("prev")
    mpc("toggle")
    mpc("seek", "0:20")
    wait_for(lambda: mpc("status")[1].split()[:3] == ["[paused]", "#2/3", "0:20/0:40"], "the seek to show")
    mpc("stop")
    assert mpc("current") == []


def test_options_and_outputs(mpc):
    for command in ("volume 40", "volume +5", "repeat on", "random", "single once", "consume on", "crossfade 3"):
        mpc(*command.split())
    assert " ".join(mpc("status")[-1].split()) == "volume: 45% repeat: on random: on single: once consume: on"
    assert mpc("crossfade") == ["crossfade: 3"]
    mpc("replaygain", "album")
    assert mpc("replaygain") == ["replay_gain_mode: album"]
    assert mpc("disable", "1") == ["Output 1 (null) is disabled"]
    assert mpc("toggleoutput", "null") == mpc("outputs") == ["Output 1 (null) is enabled"]


def test_stickers(mpc, songs):
    mpc("sticker", songs[0], "set", "rating", "8")
    assert mpc("sticker", songs[0], "get", "rating") == ["rating=8"]
    assert mpc("sticker", "Björk", "find", "rating") == [f"{songs[0]}: rating=8"]
    mpc("sticker", songs[0], "delete", "rating")
    assert mpc("sticker", songs[0], "list") == []


def test_albumart(mpc, server, songs):
    (server.music / "Low/cover.jpg").write_text("GIF89a picture\n" * 3000)
    assert mpc("albumart", songs[2]) == ["GIF89a picture"] * 3000


def test_messages(mpc, server):
    command = ["mpc", "--host=127.0.0.1", f"--port={server.port}", "waitmessage", "news"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as listener:
        try:
            wait_for(lambda: mpc("channels") == ["news"], "the subscription")
            mpc("sendmessage", "news", "hello")
            assert listener.communicate(timeout=PATIENCE)[0] == "hello\n"
        finally:
            listener.kill()
