"""An output's equaliser, set beside FFmpeg's filters of the same formulas."""

from array import array
from itertools import pairwise

import pytest
from rig import Ack, encode, make_song, output, run, samples, tones, wait_for
from rig.tap import power

AUTOEQ = """Preamp: -6.2 dB
Filter 1: ON LSC Fc 105 Hz Gain 5.5 dB Q 0.70
Filter 2: ON PK Fc 1250 Hz Gain -3.1 dB Q 1.41
Filter 3: ON HSC Fc 10000 Hz Gain 2.0 dB Q 0.70
"""
REW = """Filter Settings file

Room EQ V5,20
Dated: 12.01.2024 20:15:01

Notes: Wohnzimmer, Hörplatz

Equaliser: Generic
Preamp: -6,2 dB
Filter  1: ON  LS Q     Fc   105,0 Hz  Gain   5,50 dB  Q  0,700
Filter  2: ON  PK       Fc   1.250 Hz  Gain  -3,10 dB  Q  1,410
Filter  3: ON  HSC      Fc  10\u00a0000 Hz  Gain   2,00 dB  Q  0,700
Filter  4: OFF PK       Fc    50,0 Hz  Gain   9,00 dB  Q  2,000
Filter  5: ON  None
"""
THEIR_GRAPH = (
    "volume=-6.2dB,lowshelf=f=105:g=5.5:t=q:w=0.7,equalizer=f=1250:g=-3.1:t=q:w=1.41,highshelf=f=10000:g=2:t=q:w=0.7"
)


@pytest.fixture
def curve(server):
    (server.home / "curves").mkdir()
    path = server.home / "curves/first.txt"
    path.write_text(AUTOEQ)
    return path


def differences(server, tap, curve, cases):
    """For each file's content, how far its sound is from that of an FFmpeg graph, where full scale is 1."""
    song = encode(server.music / "a.wav", 0.3)
    client = server.start(audio_output=tap.output(format="*:f:*"))
    found = []
    for content, graph in cases:
        curve.write_bytes(content.encode() if isinstance(content, str) else content)
        client("outputset", 0, "equalizer", curve)
        wanted = run("ffmpeg", "-v", "error", "-i", song, "-af", f"aformat=dbl,{graph}", "-f", "f32le", "-", text=False)
        pairs = zip(array("f", tap.play(client)), array("f", wanted), strict=True)
        found.append(round(max(abs(ours - theirs) for ours, theirs in pairs), 4))
    return found


def test_files_as_autoeq_and_rew_save_them_sound_alike(server, tap, curve):
    windows = REW.replace("\n", "\r\n")
    contents = [AUTOEQ, AUTOEQ.replace("\n", "\r"), AUTOEQ.replace("-", "\u2212").encode("utf-8-sig")]
    contents += [REW, windows.encode("cp1252"), windows.encode("utf-16"), AUTOEQ.replace("1250", "1,250.0")]
    contents += [AUTOEQ + "Delay: 0 ms\nCopy: L=L R=R\nGraphicEQ: 20 0; 40 0.0\nFilter: ON PK Fc 0 Hz Gain 0 dB Q 0"]
    assert differences(server, tap, curve, [(content, THEIR_GRAPH) for content in contents]) == [0] * len(contents)


@pytest.mark.parametrize(
    "cases",
    [
        {
            "Filter: ON Modal Fc 100Hz Gain 3dB Q 5.41 T60 target 100 ms": "equalizer=f=100:g=3:t=q:w=5.41",
            "Filter: ON PEQ Fc 2.5 kHz Gain -4 dB BW Oct 0.5": "equalizer=f=2500:g=-4:t=o:w=0.5",
            "Filter: ON LP Fc 8.000 Hz": "lowpass=f=8000:t=q:w=0.70710678",
            "Filter: ON HPQ Fc 105.000 Hz Q 0.5 # rumble": "highpass=f=105:t=q:w=0.5",
            "Filter: ON BP Fc 1000 Hz Q 2": "bandpass=f=1000:t=q:w=2",
            "Filter: ON NO Fc 800 Hz": "bandreject=f=800:t=q:w=30",
            "Filter: ON AP Fc 900 Hz Q 0.6": "allpass=f=900:t=q:w=0.6",
        },
        {
            "Filter: ON LS Fc 300 Hz Gain 5 dB": "lowshelf=f=300:g=5:t=s:w=0.9",
            "Filter: ON LSC 6 dB Fc 300 Hz Gain 5 dB": "lowshelf=f=300:g=5:t=s:w=0.5",
            "Filter: ON LS 6dB Fc 100 Hz Gain 4 dB": f"lowshelf=f={100 * 10**0.1}:g=4:t=s:w=0.5",
            "Filter: ON HS 12dB Fc 5000 Hz Gain -8 dB": f"highshelf=f={5000 / 10**0.1}:g=-8:t=s:w=1",
            "Filter: ON HS Fc 5000 Hz Gain -8 dB Q 0.70710678": f"highshelf=f={5000 / 10**0.1}:g=-8:t=s:w=1",
            "Device: Speakers\nPreamp: -3 dB\nPreamp: -3 dB\nFilter: ON PK Fc 30000 Hz Gain 9 dB Q 1": "volume=-6dB",
            "Channel: R\nPreamp: -20 dB\nChannel: 1 C\nPreamp: -40 dB": "pan=stereo|c0=0.01*c0|c1=0.1*c1",
        },
    ],
    ids=["bands", "shelves and scopes"],
)
def test_each_kind_of_line(server, tap, curve, cases):
    assert dict(zip(cases, differences(server, tap, curve, cases.items()), strict=True)) == dict.fromkeys(cases, 0)


def test_a_line_that_cannot_be_applied_is_refused_by_its_number(server, curve):
    client = server.start(audio_output=output("null", equalizer=curve))
    bad = curve.with_name("bad.txt")
    for line, complaint in {
        "GraphicEQ: 20 -1.0; 21 -1.1": "ParametricEQ.txt",
        "Convolution: room.wav": "Convolution is not supported",
        "Include: other.txt": "Include is not",
        "Copy: L=R": "Copy is not",
        "Delay: 5 ms": "Delay is not",
        "Filter: ON IIR Order 1 Coefficients 1 0 1 0": "the type must be",
        "Filter: ON LP1 Fc 100 Hz": "frequency|the type must be",
        "Filter: ON PK Fc 100 Hz Gain 3 dB": "needs a width",
        "Filter: ON PK Fc 100 Hz Gain 3 dB Q 0": "the width must be",
        "Filter: ON PK Fc 100 Hz Gain nan dB Q 1": "needs a gain",
        "Filter: ON PK Gain 3 dB Q 1": "needs a frequency",
        "Filter: ON LSC 90 dB Fc 100 Hz Gain 30 dB": "slope does not fit",
        "Filter: PK Fc 100 Hz": "ON or OFF",
        "Filter 4 ON PK Fc 100 Hz Gain 3 dB Q 1": "must begin with",
        "Preamp -3 dB": "must begin with",
        "Filter: ON LSC Fc 100 Hz Gain 3 dB BW Oct 1": "not BW Oct",
        "Stage: capture": "for microphones",
        "Preamp: loud": "needs a gain",
        "Channel: left": "Channel needs",
    }.items():
        bad.write_text(f"{AUTOEQ}{line}\n")
        with pytest.raises(Ack, match=f"bad.txt, line 5: .*({complaint})"):
            client("outputset", 0, "equalizer", "bad.txt")
    for path, complaint in (server.config, "no Preamp or Filter line"), ("gone.txt", "No such file"):
        with pytest.raises(Ack, match=complaint):
            client("outputset", 0, "equalizer", path)
    assert client("outputs").values("attribute") == [f"equalizer={curve}"]
    server.stop()
    assert "bad.txt, line 5" in server.refusal(audio_output=output("null", equalizer=bad))


def test_a_change_while_playing_makes_no_click(server, tap, curve):
    song = array("h", samples(encode(server.music / "a.wav", 4, source=tones("stereo", 100, 100))))
    curve.write_text("Filter: ON PK Fc 100 Hz Gain -20 dB Q 1\nFilter: ON AP Fc 100 Hz Q 1")
    client = server.start(audio_output=[output("null"), tap.output()])
    client("add", "")
    client("play")
    for value, is_filtered in (curve, True), ("", False):
        wait_for(lambda: client("signalpath").values("outputname") == ["null", "pipe"])
        client("outputset", 0, "equalizer", value)
        client("outputset", 1, "equalizer", value)
        wait_for(lambda wanted=is_filtered: (len(client("signalpath").values("equalizer")) == 2) == wanted)
    wait_for(lambda: client.status()["state"] == "stop" and tap.done.exists())
    sound = array("h", tap.file.read_bytes())

    def steepest(wave):
        return max(abs(later - earlier) for earlier, later in pairwise(wave[::2]))

    assert sound != song and sound[-4000:] == song[-4000:] and steepest(sound) < steepest(song) * 1.1


def test_a_clients_choice_lasts_until_the_configuration_changes(server, tap, curve):
    make_song(server.music / "a.flac")
    for name, decibels in ("first", -1), ("chosen", -10), ("new", -20):
        curve.with_name(f"{name}.txt").write_text(f"Preamp: {decibels} dB")
    plain = power(samples(server.music / "a.flac"))
    server.start(audio_output=tap.output(equalizer="curves/first.txt"))("outputset", 0, "equalizer", "chosen.txt")
    server.kill()
    assert power(tap.play(server.start())) - plain == pytest.approx(-10, abs=0.01)
    client = server.restart(audio_output=tap.output(equalizer="curves/new.txt"))
    assert power(tap.play(client)) - plain == pytest.approx(-20, abs=0.01)
    client("outputset", 0, "equalizer", "")
    assert tap.play(server.restart()) == samples(server.music / "a.flac")


def test_another_machine_chooses_only_among_the_files_beside_the_configured_one(server, curve, network):
    (server.home / "outside.txt").write_text(AUTOEQ)
    server.start(
        host=network.alpha, bind_to_address=["any", server.socket], audio_output=output("null", equalizer=curve)
    )

    def choose(name):
        mpc = f"mpc --host {network.alpha.address} --port {server.port} outputset 1 equalizer={name} 2>&1 || true"
        return network.beta.run("sh", "-c", mpc)

    assert "error" not in choose("first.txt")
    assert "needs a password" in choose("../outside.txt") and "needs a password" in choose(server.home / "outside.txt")
