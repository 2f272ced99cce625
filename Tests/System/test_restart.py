"""Stopping, and what comes back."""

import signal

import pytest
from rig import wait_for

KEPT = ("state", "song", "volume", "repeat", "random", "single", "consume")


@pytest.mark.quick
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_queue_position_volume_and_options_come_back(server, client, songs, how):
    for command in 'add ""', "play 1", "pause 1", "seekcur 12", "setvol 35", "repeat 1", "random 1", "single 1":
        client(command)
    before = client.status()
    server.stop(how)
    client = server.start()
    after = client.status()
    assert client.queue() == songs
    assert [after[key] for key in KEPT] == [before[key] for key in KEPT]
    assert round(float(after["elapsed"])) == 12


@pytest.mark.parametrize(("restore_paused", "state"), [("no", "play"), ("yes", "pause")])
def test_playback_resumes(server, client, songs, restore_paused, state):
    client("add", songs[0])
    client("seek", 0, 10)
    client = server.restart(restore_paused=restore_paused)
    wait_for(lambda: client.status()["state"] == state, state)
    assert float(client.status()["elapsed"]) >= 9.9


def test_an_acknowledged_change_survives_kill_9(server, client, songs):
    client("add", "")
    client("delete", 0)
    server.kill()
    assert server.start().queue() == songs[1:]


def test_it_stops_cleanly_amid_a_scan_and_idle_clients(server, many_songs):
    server.start(scanned=False).send("idle", "message")
    server.stop()
    assert not server.socket.exists()
