"""What comes out of a real PulseAudio, and playback when things are missing."""

from array import array

import pytest
from rig import make_song, output, samples, wait_for

pytestmark = pytest.mark.quick


def play_all(client):
    client("add", "")
    client("play")


def is_exactly(recording, expected):
    before, found, after = recording.partition(expected)
    return bool(found) and not any(before + after)


def test_mpc_searches_builds_a_playlist_and_plays_it_bit_for_bit_without_a_gap(server, pulse):
    # Lengths that end in the middle of a FLAC block.
    wanted = [make_song(server.music / f"{n}.flac", 0.7 + n / 7, artist="Wanted") for n in range(3)]
    make_song(server.music / "other.flac", artist="Other")
    client = server.start(audio_output=output("pulse"))
    found = server.mpc("search", "artist", "want")
    assert found == [song.name for song in wanted]
    server.mpc("add", *found[:2])
    server.mpc("save", "mix")
    server.mpc("clear")
    # Debian 12's mpc has no command for this.
    client("playlistadd", "mix", found[2])
    assert (server.playlists / "mix.m3u").read_text().split() == found
    server.mpc("load", "mix")
    server.mpc("play")
    assert is_exactly(pulse.sound(), b"".join(map(samples, wanted)))


def test_mp3s_play_without_a_gap(server, pulse):
    files = [make_song(server.music / f"{n}.mp3", 0.7) for n in range(2)]
    play_all(server.start(audio_output=output("pulse")))
    heard, expected = array("h", pulse.sound()), array("h", b"".join(map(samples, files)))

    def onset(sound):
        return next(index for index, sample in enumerate(sound) if abs(sample) > 100)

    heard = heard[onset(heard) - onset(expected) :]
    # Decoders may round differently; a gap of one sample would shift the noise by thousands.
    assert max(abs(a - b) for a, b in zip(heard[: len(expected)], expected, strict=True)) <= 2
    assert not any(heard[len(expected) :])


def test_pulseaudio_is_the_default_output(server, pulse):
    song = make_song(server.music / "a.flac")
    play_all(server.start(audio_output=None))
    assert is_exactly(pulse.sound(), samples(song))
    assert "(pulse)" in server.log


def test_without_a_sound_server_it_says_so_and_serves(server, songs):
    assert server.start(audio_output=output("pulse"))("listall").values("file") == songs
    wait_for(lambda: any(word in server.log.lower() for word in ("sound server", "pulseaudio")), lambda: server.log)


def test_songs_that_broke_after_the_scan_are_logged_and_skipped(server, client, songs):
    client("add", "")
    (server.music / songs[0]).write_bytes(b"not music")
    (server.music / songs[1]).unlink()
    client("play")
    wait_for(lambda: client.status().get("song") == "2", "the third song")
    assert client.status()["state"] == "play"
    for uri in songs[:2]:
        server.wait_for_log(uri)
