import struct

import pytest
from mutagen import File, id3
from mutagen.apev2 import APEv2
from rig import make_song, run

pytestmark = pytest.mark.quick

MBID = "b10bbbfc-cf9e-42e0-be17-e2c3e1d2600d"


def tags_of(client, uri, *names):
    reply = client("lsinfo", uri)
    return [reply.values(name) for name in names]


def bare_mp3(path):
    make_song(path, seconds=0.1)
    id3.delete(path)
    return path


def converted(path):
    source = make_song(path.with_name("source.flac"), seconds=0.1)
    run("ffmpeg", "-v", "error", "-i", source, path)
    return File(path)


def test_id3_in_each_version_and_encoding(server):
    names = []
    for version, encoding in [(3, 0), (3, 1), (4, 0), (4, 1), (4, 2), (4, 3)]:
        tag = id3.ID3()
        for frame, text in [(id3.TPE1, "Björk"), (id3.TCON, "(17)"), (id3.TRCK, "03/12")]:
            tag.add(frame(encoding=encoding, text=text))
        tag.add(id3.TXXX(encoding=encoding, desc="MusicBrainz Album Id", text=MBID))
        names.append(f"{version}-{encoding}.mp3")
        tag.save(bare_mp3(server.music / names[-1]), v2_version=version)
    old = [(b"TP1", b"\0Bj\xf6rk"), (b"TCO", b"\0(17)"), (b"TRK", b"\x003")]
    frames = b"".join(name + struct.pack(">I", len(body))[1:] + body for name, body in old)
    audio = bare_mp3(server.music / "2.mp3").read_bytes()
    (server.music / "2.mp3").write_bytes(b"ID3\2\0\0" + struct.pack(">I", len(frames)) + frames + audio)
    (server.music / "1.mp3").write_bytes(audio + struct.pack("33s30s63sBB", b"TAG", b"Bj\xf6rk", b"", 3, 17))
    ape = APEv2()
    ape.update(Artist="Björk", Genre="Rock", Track="3/12")
    ape.save(bare_mp3(server.music / "ape.mp3"))
    client = server.start()
    for name in [*names, "2.mp3", "1.mp3", "ape.mp3"]:
        assert tags_of(client, name, "Artist", "Genre", "Track") == [["Björk"], ["Rock"], ["3"]], name
    assert sorted(client("find", "musicbrainz_albumid", MBID).values("file")) == names


def test_several_values_in_each_container(server):
    artists, genre = ["Björk", "東京"], "Folk, World, & Country"
    names = ["a.aiff", "a.flac", "a.m4a", "a.ogg", "a.opus", "a.wav"]
    for name in names:
        file = converted(server.music / name)
        if name == "a.m4a":
            file.update({"©ART": artists, "©gen": genre, "----:com.apple.iTunes:MusicBrainz Album Id": MBID.encode()})
        elif name in ("a.aiff", "a.wav"):
            file.add_tags()
            file.tags.add(id3.TPE1(encoding=3, text=artists))
            file.tags.add(id3.TCON(encoding=3, text=genre))
            file.tags.add(id3.TXXX(encoding=3, desc="MusicBrainz Album Id", text=MBID))
        else:
            file.tags.extend([("aRtIsT", artists[0]), ("ARTIST", artists[1]), ("genre", genre)])
            file.tags.append(("MusicBrainz_AlbumId", MBID))
        file.save()
    run("ffmpeg", "-v", "error", "-i", server.music / "source.flac", "-metadata", "artist=Jó", server.music / "i.wav")
    client = server.start()
    for name in names:
        assert tags_of(client, name, "Artist", "Genre", "MUSICBRAINZ_ALBUMID") == [artists, [genre], [MBID]], name
    assert tags_of(client, "i.wav", "Artist") == [["Jó"]]


@pytest.mark.parametrize("name", ["a.flac", "a.mp3"])
def test_no_tag_breaks_a_line(server, name):
    make_song(server.music / name, title="one\ntwo", artist="東" * 12_000)
    assert tags_of(server.start(), name, "Title", "Artist") == [["one two"], ["東" * 1333]]


VINYL = {"z": "A1", "y": "A2", "x": "A10", "w": "B1", "v": "b2"}
ALBUMS = {
    "vinyl": {f"{name}.flac": {"tracknumber": track} for name, track in VINYL.items()},
    "vinyl-id3": {f"{name}.mp3": {"tracknumber": track} for name, track in VINYL.items()},
    "sides": {f"{n}.flac": {"discnumber": d, "tracknumber": t} for n, d, t in ["zA1", "yA2", "xB1", "wB2"]},
    "disc-in-track": {f"{n}.flac": {"tracknumber": t} for n, t in [("z", "1-2"), ("y", "1-10"), ("x", "2-1")]},
    "disc-in-name": {f"{d}-0{t} x.flac": {"tracknumber": t} for d in "12" for t in "12"},
    "hundreds": {f"{d}0{t} x.flac": {"tracknumber": t} for d in "12" for t in "12"},
    "tags-over-names": {"b.flac": {"tracknumber": "9"}, "a.flac": {"tracknumber": "10/12"}},
    "unnumbered": {f"Track {n}.flac": {} for n in (1, 2, 10)},
}


def test_albums_play_in_their_true_order(server):
    for album, songs in ALBUMS.items():
        for name, tags in songs.items():
            make_song(server.music / album / name, seconds=0.1, album=album, **tags)
    untagged = [f"untagged/{n}.mp3" for n in (1, 2, 10)]
    for uri in untagged:
        bare_mp3(server.music / uri)
    client = server.start()
    for album, songs in ALBUMS.items():
        client("clear")
        client("add", album)
        assert client.queue() == [f"{album}/{name}" for name in songs]
    assert client("lsinfo", "untagged").values("file") == untagged

    make_song(server.music / "vinyl/a.flac", album="vinyl", tracknumber="C1")
    client("update")
    server.wait_for_scan(client)
    expected = [f"vinyl/{name}.flac" for name in [*VINYL, "a"]]
    assert client("find", "album", "vinyl").values("file") == expected


@pytest.mark.parametrize("pattern", ["CD{}", "Disc {} - Live", "Box (disk {})"])
def test_disc_folders_play_in_their_true_order(server, pattern):
    uris = [f"a/{pattern.format(number)}/a.flac" for number in (1, 2, 10)]
    for uri in uris:
        make_song(server.music / uri, seconds=0.1)
    client = server.start()
    client("add", "a")
    assert client.queue() == client("listall").values("file") == uris
