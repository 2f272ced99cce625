"""Real libasound without a card: its file plugin records, and its pulse plugin has a clock and a mixer."""

import random
import re
import signal

import pytest
from rig import Ack, make_song, output, run, samples, wait_for


def noise_file(path, bits=16, channels=2, rate=44100):
    """Returns the samples of a new FLAC file, each as its little-endian bytes."""
    width = bits // 8
    raw = random.Random(bits).randbytes(9001 * channels * width)
    shape = [f"--channels={channels}", f"--bps={bits}", f"--sample-rate={rate}", "--endian=little", "--sign=signed"]
    run("flac", "--force-raw-format", *shape, "-o", path, "-", input=raw, text=False)
    return [raw[start : start + width] for start in range(0, len(raw), width)]


def card(server, limits=""):
    """A default device that records to the file returned. With auto_format off, it takes only `limits`."""
    slave = f"type plug; slave {{ pcm {{ type null }} {limits} }}" if limits else "type null"
    recording = server.home / "card.raw"
    (server.home / "asound.conf").write_text(
        f'pcm.!default {{ type file; slave.pcm {{ {slave} }} file "{recording}" }}'
    )
    return recording


@pytest.fixture
def clocked(server, pulse):
    (server.home / "asound.conf").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }")
    return pulse


def play(client):
    client("add", "")
    client("play")
    return client


def recorded(client, recording):
    wait_for(lambda: client.status()["state"] == "stop", "the end")
    assert "error" not in client.status()
    return recording.read_bytes()


def wait_until(client, seconds):
    wait_for(lambda: float(client.status()["elapsed"]) > seconds, "playback to go on")


@pytest.mark.quick
@pytest.mark.parametrize(
    "bits, encoding, widen",
    [
        (16, "S16_LE", lambda sample: sample),
        (16, "S24_3LE", lambda sample: b"\0" + sample),
        (16, "S32_LE", lambda sample: b"\0\0" + sample),
        (24, "S24_3LE", lambda sample: sample),
        (24, "S24_LE", lambda sample: sample + (b"\xff" if sample[2] > 127 else b"\0")),
        (24, "S32_LE", lambda sample: b"\0" + sample),
    ],
)
def test_a_card_with_one_encoding_gets_every_bit(server, bits, encoding, widen):
    song, recording = noise_file(server.music / "a.flac", bits, rate=96000), card(server, f"format {encoding}")
    client = play(server.start(audio_output=output("alsa", auto_format="no")))
    assert recorded(client, recording) == b"".join(map(widen, song))


def test_surround_channels_are_in_alsas_order(server):
    song, recording = noise_file(server.music / "a.flac", channels=6), card(server)
    expected = b"".join(song[frame + channel] for frame in range(0, len(song), 6) for channel in (0, 1, 4, 5, 2, 3))
    assert recorded(play(server.start(audio_output=output("alsa"))), recording) == expected


@pytest.mark.quick
def test_sound_is_converted_for_a_card_with_one_rate_and_channel_count(server):
    song, recording = noise_file(server.music / "a.flac", channels=1), card(server, "rate 88200 channels 2")
    client = play(server.start(audio_output=output("alsa")))
    assert len(recorded(client, recording)) == len(song) * 2 * 4


def test_allowed_formats_can_be_changed_by_a_client(server):
    song, recording = noise_file(server.music / "a.flac"), card(server)
    client = server.start(audio_output=output("alsa", allowed_formats="48000:16:* dsd64:*=dop"))
    with pytest.raises(Ack, match="Invalid audio format"):
        client("outputset", 0, "allowed_formats", "loud")
    assert client("outputs").values("attribute") == ["allowed_formats=48000:16:* dsd64:*=dop", "dop=0"]
    client("outputset", 0, "allowed_formats", "96000:16:* 44100:8:* 44100:32:*")
    assert recorded(play(client), recording) == b"".join(b"\0\0" + sample for sample in song)


def test_alsa_is_chosen_without_a_sound_server(server):
    song, recording = make_song(server.music / "a.flac"), card(server)
    assert recorded(play(server.start(audio_output=None)), recording) == samples(song)


def test_a_missing_device_is_named(server, songs):
    card(server)
    client = play(server.start(audio_output=output("alsa", device="absent")))
    assert 'ALSA device "absent"' in wait_for(lambda: client.status().get("error"))
    assert "volume" not in client.status()


def test_songs_join_and_end_exactly_in_real_time(server, clocked):
    files = [make_song(server.music / f"{n}.flac", 0.7 + n / 7) for n in range(2)]
    play(server.start(audio_output=output("alsa", buffer_time=400_000, period_time=50_000)))
    assert clocked.sound().strip(b"\0") == b"".join(map(samples, files)).strip(b"\0")


def test_pause_and_stop_release_the_card_and_nothing_is_skipped(server, clocked):
    song = samples(make_song(server.music / "a.flac", 2.5))
    client = play(server.start(audio_output=output("alsa")))
    wait_until(client, 0.5)
    client("pause", 1)
    wait_for(lambda: not clocked.streams(), "the card to be released")
    before = clocked.sound()
    client("pause", 0)
    wait_for(lambda: client.status()["state"] == "stop" and not clocked.streams(), "the card to be released")
    first, second = before.strip(b"\0"), clocked.sound()[len(before) :].strip(b"\0")
    assert song.startswith(first) and song.endswith(second)
    # The pulse plugin only estimates what has been heard; a lost buffer would be over 0.3 s.
    assert abs(len(first) + len(second) - len(song)) < 0.1 * 44100 * 4


def test_playback_goes_on_after_an_underrun(server, clocked):
    song = samples(make_song(server.music / "a.flac", 2))
    client = play(server.start(audio_output=output("alsa")))
    wait_until(client, 0.3)
    server.process.send_signal(signal.SIGSTOP)
    try:
        before = clocked.sound()
    finally:
        server.process.send_signal(signal.SIGCONT)
    wait_for(lambda: client.status()["state"] == "stop", "the end")
    first, second = before.strip(b"\0"), clocked.sound()[len(before) :].strip(b"\0")
    # The song's own zero bytes at these edges cannot be told from silence.
    assert re.fullmatch(b"\0*".join([b"", re.escape(first), re.escape(second), b""]), song)
    assert "Failed" not in server.log


def test_the_mixer_follows_and_is_followed_while_stopped(server, clocked):
    pactl = clocked.pactl
    client = server.start(audio_output=output("alsa", mixer_control="Master"))
    wait_for(lambda: client.status().get("volume") == "100")
    client("setvol", 40)
    wait_for(lambda: " 40%" in pactl("get-sink-volume", "test"))
    watcher = server.connect()
    pactl("set-sink-volume", "test", "70%")
    assert watcher("idle", "mixer").values("changed") == ["mixer"]
    assert client.status()["volume"] == "70"
    server.stop()
    pactl("set-sink-volume", "test", "20%")
    client = server.start()
    assert wait_for(lambda: client.status().get("volume")) == "20"


def test_a_missing_control_is_named(server, clocked):
    client = server.start(audio_output=output("alsa", mixer_control="Master", mixer_index=3))
    server.wait_for_log("no control Master,3")
    with pytest.raises(Ack):
        client("setvol", 40)


def test_sound_and_volume_come_back_with_the_device(server, clocked):
    song = samples(make_song(server.music / "a.flac", 3))
    client = play(server.start(audio_output=output("alsa")))
    wait_until(client, 0.3)
    clocked.stop()
    wait_for(lambda: "error" in (status := client.status()) and "volume" not in status, client.status)
    clocked.start()
    wait_for(lambda: "volume" in client.status(), "the mixer")
    rest = clocked.sound().strip(b"\0")
    assert song.endswith(rest) and len(rest) > len(song) / 2
