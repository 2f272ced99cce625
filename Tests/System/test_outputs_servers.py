"""PulseAudio and PipeWire: where the sound goes, and whose volume it has."""

import subprocess

import pytest
from rig import end, make_song, output, samples, spawn, wait_for

VISUALISER = {"type": "fifo", "name": "Visualiser", "format": "44100:16:2"}


def play(client):
    client("add", "")
    client("play")
    return client


def check(server, *outputs):
    server.settings["audio_output"] = list(outputs)
    command = [str(word) for word in server.command("--check", server.config)]
    return subprocess.run(command, env=server.environment, capture_output=True, text=True)


def test_pipewire_plays_on_the_default_sink_beside_a_visualiser(server, songs, pipewire):
    pipewire.start()
    play(server.start(audio_output=[output("pipewire"), VISUALISER | {"path": server.home / "fifo"}]))
    wait_for(lambda: list(pipewire.streams().values()) == ["test"], pipewire.streams)


@pytest.mark.parametrize("seconds", [(0.71, 0.853), (0.05,), (1.3337,)])
def test_pipewire_plays_to_its_target_up_to_the_last_sample(server, pipewire, seconds):
    pipewire.start()
    files = [make_song(server.music / f"{n}.flac", length) for n, length in enumerate(seconds)]
    play(server.start(audio_output=output("pipewire", target="dac")))
    heard, expected = pipewire.sound().strip(b"\0"), b"".join(map(samples, files)).strip(b"\0")
    assert len(heard) == len(expected) and heard == expected
    assert "warning" not in server.log


def test_pipewire_skips_nothing_of_a_song_that_starts_just_after_another_ended(server, pipewire):
    pipewire.start()
    files = [make_song(server.music / f"{n}.flac", 0.3 + n / 270) for n in range(3)]
    client = server.start(audio_output=output("pipewire", target="dac"))
    for file in files:
        client("clear")
        client("add", file.name)
        client("play")
        wait_for(lambda: client.status()["state"] == "stop", "the end")
    sound = pipewire.sound()
    assert [samples(file) in sound for file in files] == [True] * 3


def test_pipewire_loses_nothing_at_a_change_of_format(server, pipewire):
    pipewire.start()
    first = samples(make_song(server.music / "1.flac", 0.6137))
    subprocess.run(["sox", make_song(server.home / "2.flac"), "-b", "24", server.music / "2.flac"], check=True)
    client = play(server.start(audio_output=output("pipewire", target="dac")))
    wait_for(lambda: client.status()["state"] == "stop", "the end")
    sound = pipewire.sound()
    assert first in sound and samples(server.home / "2.flac") in sound


def test_pipewire_without_its_server_for_pulseaudio_fails_the_check(server, pipewire):
    assert check(server, output("pipewire")).returncode == 0
    pipewire.start_alone()
    result = check(server, output("pipewire"))
    assert result.returncode == 1 and "install and start pipewire-pulse" in result.stderr


def test_a_configuration_that_can_make_no_sound_fails_the_check_and_says_so_at_the_start(server):
    visualiser = VISUALISER | {"path": server.home / "fifo"}
    assert check(server, output("jack"), output("alsa")).returncode == 0
    assert check(server, output("jack", enabled="no"), visualiser).returncode == 0
    assert check(server, output("jack"), output("alsa", enabled="no")).returncode == 1
    result = check(server, output("jack", "Studio"), visualiser)
    message = 'no audible output can work, so there will be no sound from "Studio"'
    assert result.returncode == 1 and message in result.stderr
    server.start()
    server.wait_for_log(message)


@pytest.fixture
def quiet_desktop(server, songs, pulse):
    """A sound server which remembers that music plays at 20%."""
    pulse.pactl("load-module", "module-stream-restore")
    command = ["pacat", "--property=media.role=music", "/dev/zero"]
    other_player = spawn(*command, log=pulse.folder / "pacat.log", env=pulse.environment)
    pulse.pactl("set-sink-input-volume", *wait_for(pulse.streams), "20%")
    end(other_player)
    wait_for(lambda: not pulse.streams())
    server.settings["audio_output"] = output("pulse")
    return pulse


def plays_at(client, pulse, percent):
    play(client)
    wait_for(lambda: float(client.status()["elapsed"]) > 0.2, "playback to go on")
    return pulse.stream_volumes() == [percent] and client.status()["volume"] == str(percent)


def test_a_restart_neither_invents_nor_saves_a_volume(server, quiet_desktop):
    assert "volume" not in server.start().status()
    client = server.restart()
    assert plays_at(client, quiet_desktop, 20)
    client("stop")
    assert "volume" not in server.restart().status()


def test_a_step_waits_for_the_volume_that_it_starts_from(server, quiet_desktop):
    client = server.start()
    client("volume", -5)
    assert plays_at(client, quiet_desktop, 15)


def test_the_users_volume_outlasts_a_restart_wherever_it_was_set(server, songs, pulse):
    server.start(audio_output=output("pulse"))("setvol", 40)
    client = server.restart()
    assert plays_at(client, pulse, 40)
    pulse.pactl("set-sink-input-volume", *pulse.streams(), "25%")
    wait_for(lambda: client.status()["volume"] == "25")
    client("stop")
    assert plays_at(server.restart(), pulse, 25)
