"""Levels, fades and seams, checked by number in what a real PulseAudio plays."""

import math
from array import array

import pytest
from mutagen.flac import FLAC
from rig import Pulse, make_song, output, run, samples, wait_for

RATE = 44100
LEVEL = 8000
GAINS = {"replaygain_track_gain": "-6.00 dB", "replaygain_album_gain": "-12.00 dB"}


def steady(path, left=LEVEL, right=LEVEL, seconds=0.4, rate=RATE, bits=16, **tags):
    """Writes a FLAC file whose samples never change, so that a recording shows the gain at every moment."""
    frame = b"".join((value << bits - 16).to_bytes(bits // 8, "little", signed=True) for value in (left, right))
    raw = ["--force-raw-format", "--endian=little", "--sign=signed", "--channels=2", f"--bps={bits}"]
    run("flac", *raw, f"--sample-rate={rate}", "-o", path, "-", input=frame * round(seconds * rate), text=False)
    written = FLAC(path)
    written.update(tags)
    written.save()
    return path


def play(client, *commands):
    for command in [("add", ""), *commands, ("play", 0)]:
        client(*command)


def heard(pulse):
    """The recorded bytes without the silence around them."""
    frames = array("i", pulse.sound())
    loud = [index for index, frame in enumerate(frames) if frame]
    return frames[loud[0] : loud[-1] + 1].tobytes()


def channels(pulse):
    sound = array("h", heard(pulse))
    return sound[::2], sound[1::2]


@pytest.mark.parametrize(
    ("commands", "settings", "tags", "decibels"),
    [
        ([], {"replaygain_missing_preamp": -3}, GAINS, 0),
        ([("replay_gain_mode", "track")], {}, GAINS, -6),
        ([], {"replaygain": "album", "replaygain_preamp": 2.5}, GAINS, -9.5),
        ([], {"replaygain": "auto"}, GAINS, -12),
        ([("random", 1)], {"replaygain": "auto"}, GAINS, -6),
        ([], {"replaygain": "album"}, {"replaygain_track_gain": "-4 dB"}, -4),
        ([], {"replaygain": "track", "replaygain_preamp": 5, "replaygain_missing_preamp": -3}, {}, -3),
        ([], {"replaygain": "track"}, {"replaygain_track_gain": "+9 dB", "replaygain_track_peak": "0.5"}, 6.0206),
        (
            [],
            {"replaygain": "track", "replaygain_limit": "no"},
            {"replaygain_track_gain": "+9 dB", "replaygain_track_peak": "0.5"},
            9,
        ),
        ([], {"replaygain": "track", "audio_output": output("pulse", replay_gain_handler="none")}, GAINS, 0),
    ],
)
def test_replay_gain(server, pulse, commands, settings, tags, decibels):
    steady(server.music / "a.flac", **tags)
    play(server.start(**{"audio_output": output("pulse")} | settings), *commands)
    left, _ = channels(pulse)
    assert 20 * math.log10(sum(left) / len(left) / LEVEL) == pytest.approx(decibels, abs=0.001)
    # Dither comes with a change of level, and only then.
    assert (len(set(left)) > 1) == (decibels != 0)


@pytest.mark.parametrize(("mode", "folder", "decibels"), [("track", "", -3), ("album", "", -9), ("track", "cues/", -3)])
def test_a_cue_sheets_gain_counts_for_more_than_its_files(server, pulse, mode, folder, decibels):
    steady(server.music / "a.flac", **GAINS)
    (server.music / folder).mkdir(exist_ok=True)
    lines = ["REM REPLAYGAIN_ALBUM_GAIN -9.00 dB", 'FILE "../a.flac" WAVE', "TRACK 01 AUDIO", "INDEX 01 00:00:00"]
    (server.music / f"{folder}a.cue").write_text("\n".join([*lines, "REM REPLAYGAIN_TRACK_GAIN -3.00 dB"]))
    server.start(audio_output=output("pulse"), replaygain=mode)("load", f"{folder}a.cue")
    server.restart()("play")
    left, _ = channels(pulse)
    assert 20 * math.log10(sum(left) / len(left) / LEVEL) == pytest.approx(decibels, abs=0.001)


def test_an_address_can_end_in_a_gain(server, pulse, station, scratch):
    client = server.start(audio_output=output("pulse"), replaygain="album")
    client("add", station.file("/a", steady(scratch / "a.flac", **GAINS).read_bytes()) + "#gain=-3.5")
    client("play")
    left, _ = channels(pulse)
    assert 20 * math.log10(sum(left) / len(left) / LEVEL) == pytest.approx(-3.5, abs=0.001)


def test_the_configured_replay_gain_mode_counts_at_each_start_and_otherwise_the_last_choice(server):
    server.start()("replay_gain_mode", "album")
    assert server.restart()("replay_gain_status").values("replay_gain_mode") == ["album"]
    assert server.restart(replaygain="track")("replay_gain_status").values("replay_gain_mode") == ["track"]


@pytest.mark.parametrize(("rate", "bits"), [(RATE, 16), (48000, 24)])
def test_a_crossfade_is_a_straight_line_between_the_songs_own_levels(server, pulse, rate, bits):
    steady(server.music / "a.flac", LEVEL, 0, seconds=2.5, replaygain_track_gain="-6.0206 dB")
    steady(server.music / "b.flac", 0, LEVEL, seconds=2, rate=rate, bits=bits)
    play(server.start(audio_output=output("pulse"), replaygain="track"), ("crossfade", 1))
    left, right = channels(pulse)
    assert len(left) == pytest.approx(3.5 * RATE, abs=2)
    for frame in range(int(3.4 * RATE)):
        part = min(1, max(0, frame / RATE - 1.5))
        assert abs(left[frame] - (1 - part) * LEVEL / 2) <= 2 and abs(right[frame] - part * LEVEL) <= 2, frame


@pytest.mark.quick
def test_a_crossfade_takes_at_most_half_of_a_short_song(server, pulse):
    for name in "abc":
        steady(server.music / f"{name}.flac", seconds=2)
    play(server.start(audio_output=output("pulse")), ("crossfade", 10))
    left, _ = channels(pulse)
    assert len(left) == 4 * RATE
    assert LEVEL - 2 <= min(left) <= max(left) <= LEVEL + 2


def test_mixramp_overlaps_the_quiet_ends_at_full_level(server, pulse):
    steady(server.music / "a.flac", LEVEL, 0, seconds=2.5, mixramp_end="-30 0.2;-10 0.6;")
    steady(server.music / "b.flac", 0, LEVEL, seconds=2, mixramp_start="-30 0.1;-20 0.3;0 0.9;")
    play(server.start(audio_output=output("pulse")), ("crossfade", 1), ("mixrampdb", -20), ("mixrampdelay", 0.2))
    left, right = channels(pulse)
    together = sum(abs(a - LEVEL) <= 1 and abs(b - LEVEL) <= 1 for a, b in zip(left, right, strict=True))
    assert together == round((0.4 + 0.3 - 0.2) * RATE)
    assert len(left) == 4 * RATE


def test_audio_output_format_joins_different_rates_and_keeps_the_resamplers_tail(server, pulse):
    steady(server.music / "a.flac", rate=96000, bits=24)
    steady(server.music / "b.flac", rate=48000)
    resampler = {"plugin": "soxr", "quality": "very high"}
    play(server.start(audio_output=output("pulse"), audio_output_format="44100:16:2", resampler=resampler))
    left, _ = channels(pulse)
    assert len(left) == 0.8 * RATE
    assert min(left) > LEVEL / 2
    assert "no effect" not in server.log


def test_a_lower_depth_follows_a_higher_one_without_a_gap(server, pulse):
    steady(server.music / "a.flac", bits=24)
    second = make_song(server.music / "b.flac")
    play(server.start(audio_output=output("pulse")))
    assert heard(pulse) == array("h", [LEVEL] * round(0.8 * RATE)).tobytes() + samples(second)


def test_a_change_of_rate_loses_nothing(server, pulse):
    first = make_song(server.music / "a.flac")
    steady(server.music / "b.flac", rate=48000)
    last = make_song(server.music / "c.flac")
    client = server.start(audio_output=output("pulse"))
    play(client)
    wait_for(lambda: client.status()["state"] == "stop")
    sound = heard(pulse)
    assert sound.startswith(samples(first)) and sound.endswith(samples(last))


def test_a_seek_lands_on_the_nearest_sample(server, pulse):
    song = make_song(server.music / "a.flac", 1)
    client = server.start(audio_output=output("pulse"))
    client("add", "")
    client("seek", 0, f"{23457 / RATE:.6f}")
    assert heard(pulse) == samples(song)[4 * 23457 :]


def test_adjacent_ranges_join_exactly(server, pulse):
    song = make_song(server.music / "a.flac", 1.5)
    client = server.start(audio_output=output("pulse"))
    cuts = [1001, 20011, 20500, 60001]
    for start, end in zip(cuts, cuts[1:], strict=False):
        client("rangeid", client("addid", "a.flac").values("Id")[0], f"{start / RATE:.6f}:{end / RATE:.6f}")
    client("play")
    assert heard(pulse) == samples(song)[4 * cuts[0] : 4 * cuts[-1]]


@pytest.mark.realtime
def test_high_resolution_is_dithered_down_to_an_outputs_format(server, scratch):
    sink = Pulse(scratch / "deep", format="s32le")
    server.environment["PULSE_SERVER"] = sink.address
    # A quarter of a 16-bit step, which rounding alone would turn into silence.
    raw = ["--force-raw-format", "--endian=little", "--sign=signed", "--channels=2", "--bps=24", "--sample-rate=44100"]
    run("flac", *raw, "-o", server.music / "a.flac", "-", input=b"\x40\0\0" * RATE, text=False)
    try:
        sink.start()
        play(server.start(audio_output=output("pulse", format="*:16:*")))
        sound = array("i", sink.sound())
    finally:
        sink.stop()
    assert set(sound) == {-65536, 0, 65536}
    assert sum(sound) / 65536 / RATE == pytest.approx(0.25, abs=0.02)


def test_the_song_changes_for_clients_when_it_is_heard(server, pulse):
    steady(server.music / "a.flac", seconds=2)
    steady(server.music / "b.flac", seconds=3)
    client = server.start(audio_output=output("pulse"))
    play(client)
    while client.status()["song"] == "0":
        client("idle", "player")
    assert len(pulse.recording().lstrip(b"\0")) > 4 * 1.8 * RATE


def test_outputs_with_long_and_short_buffers_join_songs_together(server, pulse):
    songs = [make_song(server.music / f"{n}.flac", 1.2 + n / 3) for n in range(3)]
    play(server.start(audio_output=[output("null"), output("pulse")]))
    assert heard(pulse) == b"".join(map(samples, songs))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("replaygain", "loud"),
        ("replaygain_preamp", "16"),
        ("audio_output_format", "44100:17:2"),
        ("resampler", {"quality": "best"}),
    ],
)
def test_a_bad_sound_setting_is_named(server, name, value):
    assert f": {name}: " in server.refusal(**{name: value})
