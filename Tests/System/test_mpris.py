"""Media keys, through a real session bus and playerctl."""

import contextlib
import re
import sqlite3
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest
from rig import end, make_song, run, spawn, wait_for

NAME, PATH = "org.mpris.MediaPlayer2.nightjar", "/org/mpris/MediaPlayer2"
PLAYER = "org.mpris.MediaPlayer2.Player"


@pytest.fixture
def bus(server, scratch):
    address = server.environment["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={scratch}/bus"
    log = scratch / "bus.log"
    daemon = spawn("dbus-daemon", "--session", "--nofork", "--print-address", f"--address={address}", log=log)
    wait_for(lambda: "unix:" in log.read_text(), "the bus to start")
    yield daemon
    end(daemon)


@pytest.fixture
def playerctl(server, bus):
    return lambda *arguments: run("playerctl", *arguments, env=server.environment).strip()


@pytest.fixture
def player(server, songs, playerctl):
    """A client of a server that is on the bus, with all songs queued."""
    client = server.start()
    client("add", "")
    wait_for(lambda: playerctl("--list-all") == "nightjar")
    return client


def busctl(server, verb, *arguments):
    return run("busctl", "--user", "--", verb, NAME, PATH, *arguments, env=server.environment).strip()


@pytest.mark.quick
def test_the_keys_control_playback(player, playerctl):
    for key, state, song in [
        ("play", "play", "0"), ("next", "play", "1"), ("play-pause", "pause", "1"), ("previous", "pause", "0"),
        ("play-pause", "play", "0"), ("pause", "pause", "0"), ("next", "pause", "1"), ("stop", "stop", "1"),
    ]:  # fmt: skip
        playerctl(key)
        assert (player.status()["state"], player.status()["song"]) == (state, song), key
        assert playerctl("status") == {"play": "Playing", "pause": "Paused", "stop": "Stopped"}[state]


def test_seeking_follows_the_specification(server, player, playerctl):
    player("play")
    player("pause", 1)
    for request, elapsed in ("12.5", "12.500"), ("5+", "17.500"), ("99", "17.500"), ("99-", "0.000"):
        playerctl("position", request)
        assert player.status()["elapsed"] == elapsed
        assert float(playerctl("position")) == float(elapsed)
    busctl(server, "call", PLAYER, "SetPosition", "ox", "/org/nightjar/queue/99", 1_000_000)
    busctl(server, "call", PLAYER, "Seek", "x", -(2**63))
    assert player.status()["elapsed"] == "0.000"
    busctl(server, "call", PLAYER, "Seek", "x", 2**63 - 1)
    assert player.status()["song"] == "1"


def test_volume_shuffle_and_loop(server, player, playerctl):
    for arguments, expected in [
        (("volume", "0.25"), {"volume": "25"}), (("volume", "7"), {"volume": "100"}),
        (("shuffle", "On"), {"random": "1"}), (("loop", "Track"), {"repeat": "1", "single": "1"}),
        (("loop", "Playlist"), {"repeat": "1", "single": "0"}), (("loop", "None"), {"repeat": "0"}),
    ]:  # fmt: skip
        playerctl(*arguments)
        wait_for(lambda expected=expected: expected.items() <= player.status().items(), str(expected))
    player("setvol", 40)
    player("repeat", 1)
    assert [playerctl("volume"), playerctl("loop"), playerctl("shuffle")] == ["0.400000", "Playlist", "On"]
    for extreme in "nan", "inf", "-inf":
        busctl(server, "set-property", PLAYER, "Volume", "d", extreme)
    assert player.status()["volume"] == "0"
    assert re.search(r"\.Volume +property +d .* writable", busctl(server, "introspect", PLAYER))


def test_a_property_write_is_answered_only_once_it_is_saved(server, player):
    request = ["busctl", "--user", "set-property", NAME, PATH, PLAYER, "Shuffle", "b", "true"]
    with contextlib.closing(sqlite3.connect(server.data / "user-data.sqlite", isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")
        with subprocess.Popen(request, env=server.environment) as writer:
            wait_for(lambda: busctl(server, "get-property", PLAYER, "Shuffle") == "b true")
            assert writer.poll() is None
            database.execute("ROLLBACK")
    assert writer.returncode == 0
    server.kill()
    assert server.start().status()["random"] == "1"


@pytest.mark.parametrize("write", [("Volume", "s", "loud"), ("Position", "x", 1), ("LoopStatus", "s", "Some")])
def test_a_write_that_does_not_fit_is_refused(server, player, write):
    before = player.status()
    request = ["busctl", "--user", "set-property", NAME, PATH, PLAYER, *map(str, write)]
    assert subprocess.run(request, env=server.environment, capture_output=True).returncode == 1
    assert player.status() == before


def test_metadata_has_the_tags_and_the_cover(server, player, playerctl, scratch):
    cover = server.music / "Björk/Post/cover.png"
    run("ffmpeg", "-f", "lavfi", "-i", "color=size=16x16", "-frames:v", 1, cover)
    player("play", 1)
    template = "{{artist}}|{{album}}|{{title}}|{{xesam:trackNumber}}|{{mpris:length}}"
    assert playerctl("metadata", "--format", template) == "Björk|Post|Hyperballad|2|40000000"
    url = wait_for(lambda: playerctl("metadata", "--format", "{{mpris:artUrl}}"))
    assert Path(unquote(url.removeprefix("file://"))).read_bytes() == cover.read_bytes()

    playerctl("open", make_song(scratch / "a b.flac", seconds=30, title="Odd\ufffe\ufdd0 one"))
    assert playerctl("metadata", "--format", "{{title}}{{mpris:artUrl}}") == "Odd one"


@pytest.mark.quick
def test_an_opened_stream_plays_at_the_end_of_the_queue_and_shows_no_password(server, player, playerctl, station):
    url = station.file("/song.flac", (server.music / "Björk/Post/1.flac").read_bytes())
    playerctl("open", url.replace("://", "://me:secret@"))
    assert player.status()["song"] == "3"
    assert playerctl("metadata", "xesam:url") == url


def test_changes_are_signalled(server, player, scratch):
    log = scratch / "signals"
    monitor = spawn("dbus-monitor", f"type=signal,path={PATH}", log=log, env=server.environment)
    try:
        wait_for(lambda: "NameLost" in log.read_text(), "the monitor to start")
        for command, expected in [
            (("play", 1), r'"Hyperballad"[^$]*"Playing"'), (("pause", 1), '"Paused"'),
            (("seekcur", 20), r"member=Seeked\s+int64 20000000"), (("setvol", 30), r'"Volume"\s+variant\s+double 0.3'),
            (("random", 1), r'"Shuffle"\s+variant\s+boolean true'),
        ]:  # fmt: skip
            player(*command)
            wait_for(lambda expected=expected: re.search(expected, log.read_text()), log.read_text)
        assert log.read_text().count("member=Seeked") == 1
    finally:
        end(monitor)


def test_a_second_server_takes_another_name_and_the_end_of_the_bus_harms_neither(
    server, make_server, player, playerctl, bus
):
    second = make_server("second")
    second.environment["DBUS_SESSION_BUS_ADDRESS"] = server.environment["DBUS_SESSION_BUS_ADDRESS"]
    second.start()
    expected = ["nightjar", f"nightjar.instance{second.process.pid}"]
    wait_for(lambda: sorted(playerctl("--list-all").split()) == expected)
    end(bus)
    player("play")
    assert player.status()["state"] == "play"


def test_it_stays_off_the_bus_when_told_or_without_permission(server, playerctl):
    server.start(mpris_enabled="no")
    assert playerctl("--list-all") == ""
    server.stop()
    server.start(scanned=False, mpris_enabled=None, password="sesame@read")
    server.wait_for_log("local_permissions")
    assert playerctl("--list-all") == ""


def test_without_a_bus_it_says_nothing(server, client):
    server.stop()
    assert not re.search(r"(?i)\bbus\b|mpris|media keys", server.log.replace(str(server.home), ""))
