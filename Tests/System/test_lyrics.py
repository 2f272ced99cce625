"""Lyrics from tags, and from files beside the song."""

import pytest
from mutagen.id3 import ID3, SYLT, USLT
from rig import Ack, encode, make_song, make_tiny_song

pytestmark = pytest.mark.quick

LRC = "[ar:Vela]\n[00:01.50][00:20.00]Été\n[00:09.25]Tide\n"
LRC_LINES = [("Été", "1.500"), ("Tide", "9.250"), ("Été", "20.000")]


def lyrics(client, uri):
    return [(line["line"], line.get("start")) for line in client("lyrics", uri).records("line")]


def with_frames(path, *frames, version=4):
    tag = ID3()
    for frame in frames:
        tag.add(frame)
    tag.save(make_song(path), v2_version=version)


@pytest.mark.parametrize("suffix", ["flac", "ogg", "opus", "m4a", "mp3", "wv", "mka"])
def test_lyrics_come_from_the_tags_of_each_format(server, suffix):
    encode(server.music / f"plain.{suffix}", lyrics="First\r\n\r\nSécond\r\n")
    encode(server.music / f"timed.{suffix}", seed=2, lyrics=LRC)
    client = server.start()
    assert lyrics(client, f"plain.{suffix}") == [("First", None), ("", None), ("Sécond", None)]
    assert lyrics(client, f"timed.{suffix}") == LRC_LINES


@pytest.mark.parametrize("version, encoding", [(3, 0), (3, 1), (4, 2), (4, 3)])
def test_id3_frames_are_read_and_timed_ones_preferred(server, version, encoding):
    plain = USLT(encoding=encoding, lang="eng", desc="Words", text="Été\nTide")
    lines = SYLT(encoding=encoding, lang="eng", format=2, type=1, text=[("Été", 1500), ("Tide", 9250)])
    syllables = SYLT(encoding=encoding, lang="eng", format=1, type=1, text=[("É", 0), ("té", 9), ("\nTide", 1225)])
    with_frames(server.music / "plain.mp3", plain, version=version)
    with_frames(server.music / "both.mp3", plain, lines, version=version)
    with_frames(server.music / "syllables.mp3", syllables, version=version)
    client = server.start()
    assert lyrics(client, "plain.mp3") == [("Été", None), ("Tide", None)]
    assert lyrics(client, "both.mp3") == LRC_LINES[:2]
    assert lyrics(client, "syllables.mp3") == [("Été", "0.000"), ("Tide", "32.000")]


def test_a_file_as_people_save_it_reads_like_a_clean_one(server):
    make_tiny_song(server.music / "a.flac", 1)
    client = server.start()
    for encoding in "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252":
        for text in LRC, LRC.replace("\n", "\r\n"), LRC.replace("\n", "\r"), LRC.strip(), LRC.replace("\n", " \n\n"):
            (server.music / "a.lrc").write_bytes(text.encode(encoding))
            assert lyrics(client, "a.flac") == LRC_LINES, (encoding, text)


def test_a_file_beside_the_song_counts_for_more_than_its_tags(server):
    make_tiny_song(server.music / "Song.flac", 1, lyrics="tag")
    client = server.start()
    for name, expected in ("other.lrc", "tag"), ("song.txt", "song.txt"), ("Song.LRC", "Song.LRC"):
        (server.music / name).write_text(name)
        assert lyrics(client, "Song.flac") == [(expected, None)]
    (server.music / "Song.LRC").write_text("[ar:Nobody]\n")
    assert lyrics(client, "Song.flac") == [("song.txt", None)]


@pytest.mark.parametrize("name", ["Été.flac.lrc", "E\u0301te\u0301.lrc", "ÉTÉ.txt"])
def test_the_files_name_may_be_spelt_otherwise(server, name):
    make_tiny_song(server.music / "Été.flac", 1)
    (server.music / name).write_text(LRC)
    assert lyrics(server.start(), "Été.flac") == LRC_LINES


def test_a_cue_track_has_its_part_of_the_timed_lines(server):
    make_tiny_song(server.music / "disc.flac", 1, seconds=30)
    tracks = 'TRACK 01 AUDIO\nTITLE "A"\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nTITLE "B"\nINDEX 01 00:09:00\n'
    (server.music / "disc.cue").write_text(f'FILE "disc.flac" WAVE\n{tracks}')
    (server.music / "disc.lrc").write_text(LRC)
    assert lyrics(server.start(), "disc.cue/track0002") == [("Tide", "0.250"), ("Été", "11.000")]


def test_no_lyrics_are_an_empty_reply_and_bad_requests_an_error(server):
    make_tiny_song(server.music / "a.flac", 1)
    (server.home / "secret.txt").write_text("secret")
    client = server.start()
    assert client("lyrics", "a.flac") == []
    for uri in "b.flac", "../secret.flac", f"{server.home}/secret.flac":
        with pytest.raises(Ack):
            client("lyrics", uri)
    for content in "x" * (1 << 20 | 1), "x\n" * 20_001:
        (server.music / "a.txt").write_text(content)
        with pytest.raises(Ack, match="more than|larger|too large"):
            client("lyrics", "a.flac")
