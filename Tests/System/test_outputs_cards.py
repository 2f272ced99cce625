"""Cards as people have them: with one rate, odd encodings, many channels, a power switch and a neighbour."""

import os
import signal
import subprocess
import time
from array import array
from pathlib import Path

import pytest
from rig import Ack, Pulse, encode, make_song, retag, run, samples, tone_level, tones, wait_for


def play(client):
    client("add", "")
    client("play")
    return client


def play_out(server, card, **options):
    """Returns the card's one take."""
    client = play(server.start(audio_output=card.output(**options)))
    wait_for(lambda: client.status()["state"] != "play", "the end")
    assert "error" not in client.status()
    (take,) = card.takes()
    return take


def wait_until(client, seconds):
    wait_for(lambda: float(client.status().get("elapsed", 0)) > seconds, "playback to go on")


def test_nightjar_resamples_for_the_default_device_and_logs_the_format(server, make_card):
    encode(server.music / "a.wav", 1.5, source=tones("stereo", 10_000, 10_000))
    take = play_out(server, make_card(rates="48000"), device="default", auto_resample="yes")
    # Linear interpolation leaves a mirror image here, some 20 dB down.
    assert tone_level(take.sound, 13_900, rate=48000) < -90 < -0.1 < tone_level(take.sound, 10_000, rate=48000)
    assert 'the output "DAC" is open as 48000:16:2' in server.log


def test_the_centre_reaches_both_speakers_of_the_default_device(server, make_card):
    encode(server.music / "a.wav", 1.5, source=tones("5.1", 300, 400, 1000, 0, 0, 0))
    sound = play_out(server, make_card(), device="default").sound
    assert tone_level(sound, 1000, 0) == pytest.approx(tone_level(sound, 1000, 1), abs=0.1)
    assert tone_level(sound, 1000) > -12


@pytest.mark.parametrize("encoding, raw", [("S16_BE", "s16be"), ("S24_3BE", "s24be"), ("S32_BE", "s32be")])
def test_a_big_endian_card_gets_every_bit(server, make_card, encoding, raw):
    expected = run("ffmpeg", "-v", "error", "-i", make_song(server.music / "a.flac"), "-f", raw, "-", text=False)
    assert play_out(server, make_card(formats=encoding)).sound.startswith(expected)


@pytest.mark.parametrize("channels", [10, 32])
def test_a_card_with_many_channels_plays_on_its_first_two(server, make_card, channels):
    song = array("h", samples(make_song(server.music / "a.flac")))
    sound = array("h", play_out(server, make_card(channels=channels)).sound)[: len(song) // 2 * channels]
    assert (sound[::channels], sound[1::channels]) == (song[::2], song[1::2])
    assert not any(any(sound[channel::channels]) for channel in range(2, channels))


def test_an_underrun_replays_nothing_and_is_logged(server, make_card):
    song, card = samples(make_song(server.music / "a.flac", 2)), make_card()
    client = play(server.start(audio_output=card.output(buffer_time=200_000)))
    wait_until(client, 0.3)
    server.process.send_signal(signal.SIGSTOP)
    # The card runs inside the server and can report nothing now. It is dry once its buffer's time has passed.
    dry_at = time.monotonic() + 0.5
    wait_for(lambda: time.monotonic() > dry_at)
    server.process.send_signal(signal.SIGCONT)
    wait_for(lambda: client.status()["state"] == "stop", "the end")
    assert card.has_run_dry() and server.log.count("underrun") == 1
    assert [frame for frame in array("i", card.sound()) if frame] == [frame for frame in array("i", song) if frame]


def test_the_output_thread_alone_has_real_time_priority_where_that_is_allowed(server, songs, make_card):
    is_allowed = subprocess.run(["chrt", "--fifo", "4", "true"]).returncode == 0
    wait_until(play(server.start(audio_output=make_card().output())), 0)
    threads = Path(f"/proc/{server.process.pid}/task").iterdir()
    real_time = [(task / "comm").read_text() for task in threads if os.sched_getparam(int(task.name)).sched_priority]
    assert real_time == (["output\n"] if is_allowed else [])


def test_always_on_plays_silence_through_a_pause_and_after_a_stop(server, make_card):
    song, card = samples(make_song(server.music / "a.flac", 1.5)), make_card()
    client = play(server.start(audio_output=card.output(always_on="yes")))

    def wait_for_silence(seconds):
        wait_for(lambda: card.sound().endswith(bytes(int(seconds * 44100) * 4)), "silence")

    wait_until(client, 0.3)
    client("pause", 1)
    wait_for_silence(0.5)
    client("pause", 0)
    wait_for(lambda: client.status()["state"] == "stop", "the end")
    # Another card would be closed after one second.
    wait_for_silence(1.5)
    assert len(card.takes()) == 1 and "underrun" not in server.log
    assert card.sound().rstrip(b"\0").endswith(song[-44100:].rstrip(b"\0"))
    client("play")
    wait_for(lambda: song in card.sound(), "the song to be played again, whole")


def test_the_volume_is_that_of_the_card_that_plays(server, make_card):
    built_in, dac = make_card("PCH"), make_card("DAC")
    client = server.start(audio_output=dac.output())
    wait_for(lambda: client.status().get("volume") == "50")
    client("setvol", 90)
    wait_for(lambda: dac.volume() == 90)
    assert built_in.volume() == 50


def test_another_cards_mixer_never_stands_in(server, make_card):
    built_in = make_card("PCH")
    make_card("DAC")
    with (server.home / "asound.conf").open("a") as file:
        file.write('pcm.mine { type plug slave.pcm "hw:CARD=DAC" }\n')
    client = server.start(audio_output=built_in.output(device="mine"))
    server.wait_for_log("set mixer_device")
    with pytest.raises(Ack, match="No mixer"):
        client("setvol", 90)


def test_a_dac_that_returns_has_its_volume_again_even_while_nothing_plays(server, make_card):
    card = make_card()
    client = server.start(audio_output=card.output())
    wait_for(lambda: "volume" in client.status())
    client("setvol", 40)
    wait_for(lambda: card.volume() == 40)
    card.unplug()
    wait_for(lambda: "volume" not in client.status())
    card.set_volume(100)
    card.plug()
    wait_for(lambda: card.volume() == 40)
    wait_for(lambda: client.status().get("volume") == "40")
    client("setvol", 30)
    wait_for(lambda: card.volume() == 30)


def test_without_an_output_each_opening_chooses_again(server, songs, scratch, make_card):
    card, pulse = make_card(), Pulse(scratch / "pulse")
    server.environment["PULSE_SERVER"] = pulse.address
    client = server.start(audio_output=None)
    wait_for(lambda: client.status().get("volume") == "50")
    try:
        pulse.start()
        play(client)
        wait_for(lambda: pulse.streams() and client.status().get("volume") == "100", "sound through the server")
        client("setvol", 70)
        wait_for(lambda: pulse.stream_volumes() == [70])
    finally:
        pulse.stop()
    wait_for(lambda: card.sound() and client.status().get("volume") == "50", "sound through the card")
    assert card.volume() == 50


@pytest.mark.parametrize("victim", ["Other.flac", "Album/2.flac"])
def test_rescans_break_no_join(server, make_card, victim):
    album = b"".join(samples(make_song(server.music / f"Album/{n}.flac", 1.2)) for n in range(4))
    make_song(server.music / "Other.flac")
    card = make_card()
    client = server.start(audio_output=card.output(buffer_time=1_000_000))
    client("add", "Album")
    client("play")
    turn = 0
    while client.status()["state"] == "play":
        turn += 1
        retag(server.music / victim, f"Take {turn % 10}")
        server.update(client, victim)
    assert album in card.sound()
