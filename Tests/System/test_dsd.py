"""DSD reaches a card that takes it as it is, and every other output as PCM."""

import pytest
from rig import Ack, make_song, output, samples, wait_for
from rig.dsd import RATE, SILENCE, bits, make_dsd, markers

BYTES_PER_SECOND = RATE // 8
RATES = "44100 88200 176400 352800"
# At least 40 ms.
MARGIN = SILENCE * (BYTES_PER_SECOND // 25)


def start(server, card, *others, settings=None, **options):
    outputs = [card.output(**{"mixer_type": "none", "buffer_time": 1_000_000} | options), *others]
    client = server.start(audio_output=outputs, **settings or {})
    client("add", "")
    return client


def play_out(client):
    client("play")
    wait_for(lambda: client.status()["state"] == "stop", "the end")
    assert "error" not in client.status()


def album(server):
    """Its songs fill neither DSF's blocks nor a card's words."""
    songs = [make_dsd(server.music / name, length, length) for name, length in
             [("1.dsf", 100_001), ("2.dff", 90_002), ("3.dff", 70_001), ("4.dsf", 80_003)]]  # fmt: skip
    return [b"".join(song[channel] for song in songs) for channel in (0, 1)]


def expect_whole(take, channels):
    for channel, wanted in enumerate(channels):
        before, found, after = bits(take, channel).partition(wanted)
        assert found and before.endswith(MARGIN) and after.startswith(MARGIN)
        assert not (before + after).strip(SILENCE)


@pytest.mark.parametrize(
    "encoding, rate", [("DSD_U8", 352800), ("DSD_U16_LE", 176400), ("DSD_U32_LE", 88200), ("DSD_U32_BE", 88200)]
)
def test_native_dsd_is_gapless_and_has_silence_around_it(server, make_card, encoding, rate):
    channels, card = album(server), make_card(formats=f"S32_LE {encoding}", rates=RATES)
    play_out(start(server, card))
    [take] = card.takes()
    assert take.format == f"{encoding} {rate} 2"
    expect_whole(take, channels)


@pytest.mark.parametrize("encoding", ["S24_3LE", "S24_LE", "S32_LE"])
def test_dop_has_alternating_markers_even_in_its_silence(server, make_card, encoding):
    channels, card = album(server), make_card(formats=f"S16_LE {encoding} DSD_U8", rates=RATES)
    play_out(start(server, card, dop="yes"))
    [take] = card.takes()
    assert take.format == f"{encoding} 176400 2"
    expect_whole(take, channels)
    assert markers(take, 0) == markers(take, 1) == (b"\x05\xfa" * len(take.sound))[: len(markers(take, 0))]


def test_no_gain_or_crossfade_touches_it_while_another_output_gets_pcm(server, make_card, scratch):
    channels, card = album(server), make_card(formats="S32_LE", rates=RATES)
    settings = {"replaygain": "track", "replaygain_missing_preamp": -6, "volume_normalization": "yes"}
    pipe = output("pipe", command=f"cat >{scratch}/pcm", format="44100:16:2")
    client = start(server, card, pipe, settings=settings, dop="yes", mixer_type="software")
    client("setvol", 50)
    client("crossfade", 1)
    play_out(client)
    expect_whole(card.takes()[0], channels)
    wait_for(lambda: (scratch / "pcm").stat().st_size == pytest.approx(len(channels[0]) / 2, abs=8), "all the PCM")
    assert "plays DSD at full level" in server.log


def test_a_software_volume_of_zero_is_silent(server, make_card):
    album(server)
    card = make_card(formats="DSD_U32_BE", rates=RATES)
    client = start(server, card, mixer_type="software", allowed_formats="*:dsd:*")
    client("setvol", 0)
    play_out(client)
    assert set(card.sound()) == set(SILENCE)


def test_a_software_volume_keeps_working_unless_dsd_was_asked_for(server, make_card):
    make_dsd(server.music / "a.dsf", 50_000, 1)
    card = make_card(formats="S32_LE DSD_U32_BE", rates=RATES)
    client = start(server, card, mixer_type="software")
    for volume in 10, 100:
        client("setvol", volume)
        play_out(client)
    assert [take.format for take in card.takes()] == ["S32_LE 352800 2", "DSD_U32_BE 88200 2"]


@pytest.mark.parametrize("name", ["a.dsf", "a.dff"])
def test_a_seek_lands_on_its_byte(server, make_card, name):
    channels = make_dsd(server.music / name, 3 * BYTES_PER_SECOND, 1)
    card = make_card(formats="DSD_U32_BE", rates=RATES)
    client = start(server, card)
    client("seek", 0, 2.5)
    wait_for(lambda: client.status()["state"] == "stop", "the end")
    expect_whole(card.takes()[0], [channel[BYTES_PER_SECOND * 5 // 2 :] for channel in channels])


@pytest.mark.parametrize("closes", ["yes", "no"])
def test_a_pause_ends_in_silence_and_loses_nothing(server, make_card, closes):
    left, _ = make_dsd(server.music / "a.dsf", 2 * BYTES_PER_SECOND, 1)
    card = make_card(formats="S32_LE", rates=RATES)
    client = start(server, card, dop="yes", close_on_pause=closes)
    client("play")
    wait_for(lambda: float(client.status()["elapsed"]) > 0.5)
    client("pause", 1)
    wait_for(lambda: bits(card.takes()[0], 0).endswith(MARGIN), "silence")
    play_out(client)
    played = b"".join(bits(take, 0) for take in card.takes())
    before, _, after = played.strip(SILENCE).partition(MARGIN)
    after = after.lstrip(SILENCE)
    assert left.startswith(before) and left.endswith(after)
    # The card plays on for a moment between being asked for its place and being stopped.
    assert len(before) + len(after) == pytest.approx(len(left), abs=BYTES_PER_SECOND / 100)


def test_pcm_and_dsd_songs_take_turns_on_one_card(server, make_card):
    song = samples(make_song(server.music / "1.flac"))
    channels = make_dsd(server.music / "2.dsf", 100_000, 1)
    (server.music / "3.flac").write_bytes((server.music / "1.flac").read_bytes())
    card = make_card(formats="S16_LE DSD_U32_BE", rates=RATES)
    play_out(start(server, card))
    first, second, third = card.takes()
    assert first.sound.startswith(song) and third.sound.startswith(song)
    expect_whole(second, channels)


@pytest.mark.parametrize(
    "formats, options, opened",
    [
        ("S32_LE", {}, "S32_LE 352800"),
        ("S16_LE DSD_U8", {"dop": "yes"}, "DSD_U8 352800"),
        ("S32_LE DSD_U8", {"allowed_formats": "44100:32:* dsd64:*=dop"}, "S32_LE 176400"),
        ("S32_LE DSD_U8", {"allowed_formats": "*:dsd:*", "dop": "yes"}, "DSD_U8 352800"),
        ("S32_LE DSD_U8", {"allowed_formats": "88200:32:* dsd128:*"}, "S32_LE 88200"),
        ("S32_LE DSD_U8", {"format": "*:32:*"}, "S32_LE 352800"),
        ("S32_LE DSD_U8", {"filters": "level"}, "S32_LE 352800"),
    ],
)
def test_the_options_choose_between_dop_native_dsd_and_pcm(server, make_card, formats, options, opened):
    make_dsd(server.music / "a.dsf", 50_000, 1)
    card = make_card(formats=formats, rates=RATES)
    play_out(start(server, card, settings={"filter": {"plugin": "normalize", "name": "level"}}, **options))
    assert [take.format for take in card.takes()] == [f"{opened} 2"]


def test_a_client_turns_dop_on_and_sees_the_signal_path(server, make_card):
    make_dsd(server.music / "a.dsf", 20 * BYTES_PER_SECOND, 1)
    client = start(server, make_card(formats="S32_LE", rates=RATES), output("null", format="44100:16:2"))
    with pytest.raises(Ack, match="dop"):
        client("outputset", 0, "dop", "maybe")
    client("outputset", 0, "dop", 1)
    client("play")
    card, null = wait_for(lambda: len(paths := client("signalpath").records("outputid")) == 2 and paths)
    assert [card[name] for name in ("source", "dsd", "format", "bit_perfect")] == ["dsd64:2", "dop", "176400:32:2", "1"]
    assert [null[name] for name in ("dsd_to_pcm", "resample", "bit_perfect")] == ["352800:f:2", "352800>44100", "0"]
