"""MPD's filter blocks, `volume_normalization`, and the signal path that tells of them."""

from array import array
from itertools import pairwise
from pathlib import Path

import pytest
from rig import encode, make_song, output, samples, tone_level, tones, wait_for
from rig.tap import power


def graph(text, name="f"):
    return {"plugin": "ffmpeg", "name": name, "graph": text}


def through(server, tap, *filters, **options):
    names = ", ".join(block["name"] for block in filters)
    return tap.play(server.start(filter=list(filters), audio_output=tap.output(filters=names, **options)))


def test_an_output_that_names_no_filter_stays_bit_perfect_and_loads_no_library(server, tap):
    song = samples(make_song(server.music / "a.flac"))
    assert tap.play(server.start(filter=graph("volume=0.5"), audio_output=tap.output())) == song
    libraries = Path(f"/proc/{server.process.pid}/maps").read_text()
    assert "libavfilter" not in libraries and "libebur128" not in libraries


def test_routes_copy_channels_exactly(server, tap):
    song = array("h", samples(make_song(server.music / "a.flac")))
    routes = {"plugin": "route", "name": "r", "routes": "1>0, 0>1, 0>3, 5>2"}
    sound = array("h", through(server, tap, routes, {"plugin": "null", "name": "n"}))
    assert (sound[0::4], sound[1::4], sound[3::4]) == (song[1::2], song[0::2], song[0::2]) and not any(sound[2::4])


def test_filters_apply_in_their_order(server, tap):
    encode(server.music / "a.wav", 1.5, source=tones("stereo", 400, 1000))
    swap = {"plugin": "route", "name": "swap", "routes": "0>1, 1>0"}
    sound = through(server, tap, graph("pan=stereo|c0=0.5*c0|c1=c1"), swap)
    assert (tone_level(sound, 1000, 0), tone_level(sound, 400, 1)) == pytest.approx((0, -6.02), abs=0.05)


def test_a_graph_changes_the_format_and_keeps_its_tail(server, tap):
    encode(server.music / "a.wav", 1.5, source=tones("mono", 1000))
    sound = through(server, tap, graph("asplit[a][b];[a][b]amerge,aresample=48000"))
    assert len(sound) / 4 == pytest.approx(72000, abs=2)
    assert tone_level(sound, 1000, 1, rate=48000) == pytest.approx(0, abs=0.05)


def test_a_graph_runs_on_from_song_to_song_and_follows_their_formats(server, tap):
    songs = [array("h", samples(make_song(server.music / f"{n}.flac"))) for n in (1, 2)]
    encode(server.music / "3.wav", 1, "-ar", 48000)
    sound = array("h", through(server, tap, graph("adelay=100S:all=1"), format="44100:16:2"))
    assert all(abs(a - b) <= 1 for a, b in zip(sound[200:], songs[0] + songs[1], strict=False))
    assert len(sound) / 2 == pytest.approx(2 * 44100 + 100 + 92, abs=3)


def test_a_crossfade_between_formats_goes_through_a_graph(server, tap):
    # The tap runs a few seconds ahead of the null output, and must not reach the fade before the next song is open.
    encode(server.music / "1.wav", 6, source=tones("stereo", 400, 400))
    encode(server.music / "2.wav", 3, "-ar", 48000, source=tones("stereo", 1000, 1000))
    client = server.start(filter=graph("volume=0.5"), audio_output=[tap.output(filters="f"), output("null")])
    client("crossfade", 1)
    sound = tap.play(client)
    assert len(sound) / 176400 == pytest.approx(8, abs=0.01)
    assert (tone_level(sound, 400), tone_level(sound[-264600:], 1000)) == pytest.approx((-6.02, -6.02), abs=0.05)


def test_a_poor_song_does_not_spoil_those_that_fade_in_after_it(server, tap):
    encode(server.music / "1.wav", 6, "-ar", 22050, source=tones("mono", 400))
    encode(server.music / "2.wav", 3, source=tones("stereo", 15000, 0))
    outputs = [tap.output(filters="f", format="44100:16:2"), output("null")]
    client = server.start(filter=graph("anull"), audio_output=outputs)
    client("crossfade", 1)
    sound = tap.play(client)[-264600:]
    assert tone_level(sound, 15000, 0) > -0.1 and tone_level(sound, 15000, 1) < -80


def test_a_graph_for_surround_works_and_its_speakers_keep_their_places(server, tap):
    encode(server.music / "a.wav", 0.5, source=tones("5.1", 0, 0, 0, 100, 0, 0))
    block = graph("channelmap=map=0|1|3:channel_layout=2.1")
    sound = array("h", through(server, tap, block, format="*:*:6"))
    assert [max(sound[channel::6]) > 1000 for channel in range(6)] == [False, False, False, True, False, False]


def test_hdcd_widens_the_format_of_a_cd_alone(server, tap):
    make_song(server.music / "1.flac", 1)
    other = encode(server.music / "2.wav", 1, "-ar", 48000)
    client = server.start(filter={"plugin": "hdcd", "name": "h"}, audio_output=tap.output(filters="h"))
    assert len(tap.play(client, "1.flac")) == 44100 * 8
    assert tap.play(client, "2.wav") == samples(other)


@pytest.mark.parametrize(
    "block, complaint",
    [
        (graph("nonsense=1"), "Invalid argument|Filter not found"),
        (graph("asplit"), "one input and one output"),
        ({"plugin": "volume", "name": "f"}, "plugin must be"),
        ({"plugin": "route", "name": "f", "routes": "0>9"}, "routes must be"),
        (graph("anull", "other"), "no filter block has that name"),
    ],
)
def test_a_bad_filter_is_logged_and_the_music_plays_without_it(server, tap, block, complaint):
    song = samples(make_song(server.music / "a.flac"))
    assert tap.play(server.start(filter=block, audio_output=tap.output(filters="f"))) == song
    [line] = [line for line in server.log.splitlines() if 'the filter "f" is left out' in line]
    assert any(text in line for text in complaint.split("|"))


@pytest.mark.parametrize("way", ["setting", "filter"])
def test_normalization_evens_out_levels(server, tap, way):
    for name, decibels in ("loud", 0), ("soft", -24):
        encode(server.music / f"{name}.wav", 2, source=f"{tones('stereo', 1000, 1000)},volume={decibels}dB")
    client = server.start(
        volume_normalization="yes" if way == "setting" else "no",
        filter={"plugin": "normalize", "name": "n"},
        audio_output=tap.output(filters="n" if way == "filter" else None),
    )
    assert [power(tap.play(client, f"{name}.wav")) for name in ("loud", "soft")] == pytest.approx([-20, -20], abs=0.2)


def test_normalization_holds_down_a_sudden_loud_passage(server, tap):
    encode(server.music / "a.wav", 3, source="aevalsrc='if(gt(t,2),0.9,0.004)*sin(2*PI*1000*t)':c=stereo")
    sound = array("h", tap.play(server.start(volume_normalization="yes", audio_output=tap.output())))
    # The block in which it begins is partly quiet, so there only the guard against clipping counts.
    flat_tops = sum(min(pair) == 32767 for pair in pairwise(sound[::2]))
    assert max(sound[: 2 * 44100]) > 2000 and flat_tops == 0 and max(sound[2 * 92610 :]) < 15000


def test_the_signal_path_names_each_step_of_each_output(server, scratch, house):
    make_song(server.music / "a.flac", 30, replaygain_track_gain="-6.5 dB")
    (scratch / "tone.txt").write_text("Preamp: -1 dB")
    busy = {"filters": "f", "equalizer": scratch / "tone.txt", "format": "96000:24:1", "mixer_type": "software"}
    outputs = [
        output("null", "plain", replay_gain_handler="none", format="*:32:*"),
        output("null", "busy", **busy),
        output("null", "off", enabled="no"),
        house.output(replay_gain_handler="none"),
    ]
    house.client = client = server.start(replaygain="track", filter=graph("aresample=48000"), audio_output=outputs)
    house.join_bare("hall")
    client("outputset", house.id_of("hall"), "volume", 70)
    assert client("signalpath") == []
    client("add", "")
    client("play")
    paths = wait_for(lambda: len(paths := client("signalpath").records("outputid")) == 4 and paths)
    assert [" ".join(f"{key}={value}" for key, value in list(path.items())[1:]) for path in paths] == [
        "outputname=plain source=44100:16:2 format=44100:32:2 bit_perfect=1",
        "outputname=busy source=44100:16:2 gain=-6.5 filter=f remix=2>1 resample=48000>96000 equalizer=tone.txt "
        "rounding=24 format=96000:24:1 bit_perfect=0",
        "outputname=House source=44100:16:2 format=44100:16:2 codec=flac bit_perfect=1",
        "outputname=hall source=44100:16:2 room_volume=70 format=44100:16:2 codec=flac bit_perfect=0",
    ]
    client("stop")
    assert client("signalpath") == []


def test_the_signal_path_does_not_vouch_for_a_sound_server(server, songs, pulse):
    client = server.start(audio_output=output("pulse"))
    client("add", songs[0])
    client("play")
    path = dict(wait_for(lambda: client("signalpath")))
    assert (path["unseen"], path["bit_perfect"]) == ("sound_server", "1")
    client("setvol", 40)
    assert (dict(client("signalpath"))["volume"], dict(client("signalpath"))["bit_perfect"]) == ("40", "0")
