"""Playback through a sound server that goes away, songs that break, and streams that stall."""

import signal
import time

import pytest
from rig import Ack, make_song, output, run, samples, wait_for

RATE = 44100


def elapsed(client):
    return float(client.status().get("elapsed", 0))


def wait_for_state(client, state):
    return wait_for(lambda: (status := client.status())["state"] == state and status, lambda: str(client.status()))


def lose_the_sound_server(server, pulse):
    song = make_song(server.music / "a.flac", 4)
    client = server.start(audio_output=output("pulse"))
    client("add", "")
    client("play")
    wait_for(lambda: elapsed(client) > 1)
    pulse.processes[0].kill()
    status = wait_for_state(client, "pause")
    pulse.stop()
    assert "Failed to play" in status["error"]
    return client, samples(song), float(status["elapsed"])


def test_playback_goes_on_by_itself_where_the_sound_server_died(server, pulse):
    client, song, position = lose_the_sound_server(server, pulse)
    before = pulse.recording().lstrip(b"\0")
    assert len(before) / 4 / RATE == pytest.approx(position, abs=0.25)
    # Held, so that the recorder is there before the sound.
    server.process.send_signal(signal.SIGSTOP)
    try:
        pulse.start()
    finally:
        server.process.send_signal(signal.SIGCONT)
    returned = time.monotonic()
    assert "error" not in wait_for_state(client, "play")
    assert time.monotonic() - returned < 3
    after = pulse.sound().strip(b"\0")
    assert song.rstrip(b"\0").endswith(after)
    assert (len(song) - len(after)) / 4 / RATE == pytest.approx(position, abs=0.002)


def test_a_pause_during_an_outage_holds_when_the_sound_server_returns(server, pulse):
    client, _, position = lose_the_sound_server(server, pulse)
    client("pause", 1)
    pulse.start()
    wait_for(lambda: len(pulse.recording()) > 1.5 * 4 * RATE, "longer than the time between retries")
    assert not any(pulse.recording())
    assert elapsed(client) == position
    client("play")
    wait_for(lambda: any(pulse.recording()), "sound")


def test_a_song_that_breaks_half_way_is_reported_and_the_next_one_plays(server, pulse):
    broken, good = make_song(server.music / "a.flac", 2), make_song(server.music / "b.flac")
    start = samples(broken)[: 3 * RATE]
    client = server.start(audio_output=output("pulse"))
    broken.write_bytes(broken.read_bytes()[: broken.stat().st_size // 2])
    client("add", "")
    client("play")
    assert "a.flac" in wait_for_state(client, "stop")["error"]
    sound = pulse.sound()
    assert 0 <= sound.find(start) < sound.find(samples(good))
    server.wait_for_log("a.flac")


@pytest.mark.quick
@pytest.mark.parametrize("modes", [[], ["random"], ["single"], ["consume"], ["crossfade"]])
def test_bad_songs_on_repeat_stop(server, client, songs, modes):
    client("add", "")
    for uri in songs:
        (server.music / uri).write_bytes(b"not music")
    for mode in ["repeat", *modes]:
        client(mode, 1)
    client("play")
    assert "Failed to decode" in wait_for_state(client, "stop")["error"]
    assert server.log.count("Failed to decode") == len(songs)
    assert client.queue() == songs


def test_a_volume_change_from_outside_wakes_clients(server, pulse, songs):
    client = server.start(audio_output=output("pulse"))
    client("add", "")
    client("play")
    wait_for(lambda: elapsed(client) > 0)
    watcher = server.connect()
    watcher.send("idle", "mixer")
    stream = run("pactl", "list", "short", "sink-inputs", env=pulse.environment).split()[0]
    run("pactl", "set-sink-input-volume", stream, "35%", env=pulse.environment)
    assert watcher.read_reply() == [("changed", "mixer")]
    assert client.status()["volume"] == "35"


def test_a_title_changes_when_it_is_heard_and_reaches_the_output(server, pulse, station, scratch):
    first, second = (make_song(scratch / f"{seconds}.mp3", seconds).read_bytes() for seconds in (3, 10))
    client = server.start(audio_output=output("pulse"))
    client("add", station.radio("/radio", (b"First", first), (b"Second", second)))
    client("play")
    while client("currentsong").values("Title") != ["Second"]:
        client("idle", "player")
    # The decoder was there two seconds earlier.
    assert elapsed(client) > 2.7
    assert client("playlistinfo").values("Name") == ["Test FM"]
    wait_for(lambda: '"Second"' in run("pactl", "list", "sink-inputs", env=pulse.environment), "the title")


def test_radio_survives_a_pause_and_a_restart_and_refuses_a_seek(server, station, scratch):
    client = server.start()
    client("add", station.radio("/radio", (b"Live", make_song(scratch / "a.mp3", 20).read_bytes())))
    client("play")
    wait_for(lambda: elapsed(client) > 0.3)
    with pytest.raises(Ack, match="Not seekable"):
        client("seekcur", 5)
    for restarts in (False, True):
        client("pause", 1)
        position = elapsed(client)
        if restarts:
            client = server.restart()
        assert client.status()["state"] == "pause"
        assert len(station.requests) == 1
        client("play")
        wait_for(lambda: elapsed(client) > position + 0.3)  # noqa: B023
        assert "error" not in client.status()


def test_a_station_is_not_called_long_before_its_turn(server, client, songs, station, scratch):
    client("add", songs[0])
    client("add", station.radio("/radio", (b"Live", make_song(scratch / "a.mp3", 5).read_bytes())))
    client("play")
    wait_for(lambda: elapsed(client) > 0.3)
    assert station.requests == []
    client("seekcur", 39.5)
    wait_for(lambda: client("currentsong").values("Title") == ["Live"], "the station")
