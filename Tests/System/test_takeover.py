"""Switching from files that real MPD writes."""

import gzip
import os
import re
import sqlite3

import pytest
from rig import make_song, output, wait_for
from rig.mpd import real_mpd

both_versions = pytest.mark.parametrize("version", ["0.23", "0.24"])
FIRST, SECOND, THIRD = "Björk/Post/1.flac", "Björk/Post/2.flac", "Low/1.mp3"
TRACK = "Live/disc.cue/track0002"
SHEET = """FILE "disc.flac" WAVE
  TRACK 01 AUDIO
    TITLE "One"
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    TITLE "Two"
    INDEX 01 00:05:00
"""


@pytest.fixture(autouse=True)
def library(server, songs):
    make_song(server.music / "Live/disc.flac", seconds=30)
    (server.music / "Live/disc.cue").write_text(SHEET)
    for number, uri in enumerate([*songs, "Live/disc.flac"]):
        os.utime(server.music / uri, (0, 1_500_000_000 + number * 86400))
    server.settings["sticker_file"] = server.home / "mpd.stickers"
    server.settings["audio_output"] = [output("null", "a: b", mixer_type="software"), output("null", "spare")]


def mpds_files(server):
    files = [path for path in server.home.glob("mpd.*") if path != server.config]
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def view(client):
    status = client.status()
    keys = ["volume", "repeat", "random", "single", "consume", "xfade", "mixrampdb", "mixrampdelay", "state", "song"]
    entries = client("playlistinfo").records()
    return {
        "status": {key: status.get(key) for key in keys},
        "elapsed": round(float(status["elapsed"]), 1),
        "queue": [[entry.get(key) for key in ["file", "Title", "Prio", "Range"]] for entry in entries],
        "outputs": client("outputs").values("outputenabled"),
        "ratings": sorted(client("sticker", "find", "song", "", "rating").records("file"), key=lambda r: r["file"]),
    }


def use(mpd, station, version):
    for uri in FIRST, SECOND, THIRD, TRACK:
        mpd("add", uri)
    mpd("addtagid", dict(mpd("addid", station.address + "/radio"))["Id"], "Title", "My station")
    mpd("load", "Live/disc.cue")
    mpd("rangeid", 3, "1.5:9")
    mpd("prio", 7, "2:3")
    for command in ["setvol 33", "repeat 1", "consume 1", "crossfade 3", "mixrampdb -17"]:
        mpd(*command.split())
    # MPD 0.23 cannot read its own state once that says oneshot.
    mpd("single", "oneshot" if version == "0.24" else 1)
    mpd("mixrampdelay", 2)
    mpd("disableoutput", 1)
    mpd("seek", 1, 12.5)
    mpd("pause", 1)
    for rating, uri in enumerate([FIRST, THIRD, TRACK]):
        mpd("sticker", "set", "song", uri, "rating", f"{rating} ★")


@both_versions
def test_everything_carries_over_and_mpd_can_go_on(server, station, version):
    with real_mpd(server, version) as mpd:
        use(mpd, station, version)
    with real_mpd(server, version) as mpd:
        expected = view(mpd)
        date = "Added" if version == "0.24" else "Last-Modified"
        dates = {uri: dict(mpd("lsinfo", uri))[date] for uri in [FIRST, SECOND, THIRD]}
    assert len(expected["queue"]) == 7 and len(expected["ratings"]) == 3 and expected["status"]["state"] == "pause"
    before = mpds_files(server)

    client = server.start()
    assert view(client) == expected
    assert {uri: dict(client("lsinfo", uri))["Added"] for uri in dates} == dates
    assert "6 dates added, 3 stickers, 7 queue entries, the position, the options, the volume" in server.log
    assert "warning" not in server.log
    assert view(server.restart()) == expected
    server.stop()

    assert mpds_files(server) == before
    with real_mpd(server, version) as mpd:
        assert view(mpd) == expected


@pytest.mark.quick
def test_stickers_of_every_type(server):
    targets = {"playlist": "mine", "Album": "Post", "filter": "((artist == 'Björk') AND (album != 'x'))"}
    with real_mpd(server, "0.24") as mpd:
        mpd("playlistadd", "mine", FIRST)
        for type, target in targets.items():
            mpd("sticker", "set", type, target, "note", type)
    client = server.start()
    for type, target in targets.items():
        assert client("sticker", "get", type, target, "note") == [("sticker", f"note={type}")]


@pytest.mark.parametrize("uri", [SECOND, TRACK])
def test_playback_goes_on(server, uri):
    with real_mpd(server, "0.24") as mpd:
        mpd("add", uri)
        mpd("seek", 0, 10)
    client = server.start(scanned=False)
    wait_for(lambda: float(client.status().get("elapsed", 0)) > 10.5, client.status)
    assert "error" not in client.status() and dict(client("currentsong"))["file"] == uri


@pytest.mark.quick
def test_it_happens_once(server):
    with real_mpd(server, "0.23") as mpd:
        mpd("add", FIRST)
    server.start()("clear")
    assert server.restart().queue() == [] and "Taken over" not in server.log


def test_a_song_that_is_gone_is_missing_until_it_returns(server):
    with real_mpd(server, "0.24") as mpd:
        for uri in FIRST, THIRD:
            mpd("add", uri)
            mpd("sticker", "set", "song", uri, "rating", uri)
    (server.music / THIRD).rename(server.home / "away.mp3")
    client = server.start()
    assert client.queue() == client("sticker", "find", "song", "", "rating").values("file") == [FIRST]
    (server.home / "away.mp3").rename(server.music / THIRD)
    client("update")
    server.wait_for_scan(client)
    assert client("sticker", "get", "song", THIRD, "rating") == [("sticker", f"rating={THIRD}")]


def test_an_unmounted_disk_costs_no_queue(server):
    with real_mpd(server, "0.24") as mpd:
        mpd("add", FIRST)
    server.music.rename(server.home / "unmounted")
    server.music.mkdir()
    assert server.start().queue() == [FIRST]


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 3], lambda data: b"\xff\x00junk\n" * 99])
@pytest.mark.parametrize("victim", ["mpd.db", "mpd.state", "mpd.stickers"])
def test_a_damaged_file_is_named_and_costs_only_itself(server, victim, damage):
    with real_mpd(server, "0.23") as mpd:
        mpd("add", FIRST)
        mpd("sticker", "set", "song", FIRST, "rating", 8)
    path = server.home / victim
    path.write_bytes(damage(path.read_bytes()))
    client = server.start()
    assert re.findall(r"warning: cannot read all of MPD's file (\S+):", server.log) == [str(path)]
    assert victim == "mpd.state" or client.queue() == [FIRST]
    assert victim == "mpd.stickers" or client("sticker", "list", "song", FIRST) == [("sticker", "rating=8")]
    assert victim == "mpd.db" or dict(client("lsinfo", FIRST))["Added"] == "2017-07-14T02:40:00Z"


def test_a_plain_database_and_stickers_in_wal_mode(server):
    with real_mpd(server, "0.24") as mpd:
        mpd("sticker", "set", "song", FIRST, "rating", 8)
    database = server.home / "mpd.db"
    database.write_bytes(re.sub(rb"added: \d+", b"added: 1000000000", gzip.decompress(database.read_bytes())))
    stickers = sqlite3.connect(server.home / "mpd.stickers")
    stickers.execute("PRAGMA journal_mode = WAL")
    stickers.close()
    before = mpds_files(server)
    client = server.start()
    assert {dict(client("lsinfo", uri))["Added"] for uri in [FIRST, TRACK]} == {"2001-09-09T01:46:40Z"}
    assert client("sticker", "list", "song", FIRST) == [("sticker", "rating=8")]
    assert mpds_files(server) == before
