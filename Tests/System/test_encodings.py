"""Text that is not UTF-8: a declared encoding is obeyed, and the rest is read in legacy_encoding."""

import pytest
from mutagen.id3 import ID3, TIT2, TPE1
from rig import encode, make_song, make_tiny_song, wait_for

pytestmark = pytest.mark.quick

TEXTS = {"windows-1251": "Ёлки у реки", "GBK": "春天的河", "Shift_JIS": "表のソナタ", "iso-8859-2": "Żółta łódź"}


def id3v1(path, title):
    make_song(path).write_bytes(path.read_bytes() + (b"TAG" + title).ljust(127, b"\0") + b"\xff")


def id3v2(path, title):
    tags = ID3(make_song(path))
    tags.add(TIT2(encoding=0, text=title.decode("latin-1")))
    tags.add(TPE1(encoding=1, text="Björk"))
    tags.save(v2_version=3)


def through_ffmpeg(path, title):
    encode(path, 0.1, title=title.decode(errors="surrogateescape"))


def title_of(client, uri):
    return dict(client("lsinfo", uri))["Title"]


@pytest.mark.parametrize("encoding", TEXTS)
def test_every_kind_of_text(server, encoding):
    text = TEXTS[encoding]
    legacy = text.encode(encoding)
    writers = {"1.mp3": id3v1, "2.mp3": id3v2} | dict.fromkeys(["a.wav", "a.flac", "a.ogg", "a.mka"], through_ffmpeg)
    for name, write in writers.items():
        write(server.music / name, legacy)
    make_tiny_song(server.music / f"disc/{text}.flac", 1, seconds=2, title="Déjà vu")
    sheet = f'FILE "{text}.flac" WAVE\r\nTRACK 01 AUDIO\r\nTITLE "{text}"\r\nINDEX 01 00:00:00\r\n'
    lists = {
        "disc/a.cue": sheet,
        "a.m3u": f"disc\\{text}.flac\r\n#EXTINF:-1,{text}\r\nhttp://127.0.0.1:1/\r\n",
        "a.pls": f"[playlist]\nFile1=disc/{text}.flac\nFile2=http://127.0.0.1:1/\nTitle2={text}\n",
        "a.asx": f'<asx><entry><ref href="disc/{text}.flac"/></entry><entry><title>{text}</title>'
        '<ref href="http://127.0.0.1:1/"/></entry></asx>',
    }
    for name, content in lists.items():
        (server.music / name).write_bytes(content.encode(encoding))

    client = server.start(legacy_encoding=encoding)
    for uri in [*writers, "disc/a.cue/track0001"]:
        assert title_of(client, uri) == text, uri
    assert dict(client("lsinfo", "2.mp3"))["Artist"] == "Björk"
    for name in ["a.m3u", "a.pls", "a.asx"] * 2:
        song, stream = client("listplaylistinfo", name).records()
        assert song["Title"] == "Déjà vu" and text in stream.values(), name
    hints = [line for line in server.log.splitlines() if "legacy_encoding" in line]
    assert sorted(hint.split()[0] for hint in hints) == sorted(str(server.music / name) for name in [*writers, *lists])


def test_a_changed_setting_corrects_the_songs_and_keeps_their_stickers(server):
    id3v1(server.music / "a.mp3", "Ёлки".encode("cp1251"))
    client = server.start()
    assert title_of(client, "a.mp3") == "¨ëêè"
    client("sticker", "set", "song", "a.mp3", "rating", "7")
    client = server.restart(id3v1_encoding="CP1251")
    assert title_of(client, "a.mp3") == "Ёлки"
    assert client("search", "any", "елки").values("file") == ["a.mp3"]
    assert client("sticker", "get", "song", "a.mp3", "rating").values("sticker") == ["rating=7"]


def test_a_song_that_is_away_when_the_setting_changes_is_corrected_once_it_is_back(server):
    id3v1(server.music / "a.mp3", "Ёлки".encode("cp1251"))
    server.start()
    server.music.rename(server.home / "away")
    assert title_of(server.restart(legacy_encoding="cp1251"), "a.mp3") == "¨ëêè"
    (server.home / "away").rename(server.music)
    assert title_of(server.restart(), "a.mp3") == "Ёлки"


def test_an_unknown_encoding_is_refused(server):
    assert '"klingon" is no encoding' in server.refusal(legacy_encoding="klingon")


@pytest.mark.parametrize(("ending", "setting"), [("#charset=cp1251", "GBK"), ("", "windows-1251")])
def test_a_stations_titles(server, station, scratch, ending, setting):
    audio = encode(scratch / "show.mp3", 8).read_bytes()
    client = server.start(legacy_encoding=setting)
    client("add", station.radio("/live", ("Новини дня".encode("cp1251"), audio)) + ending)
    client("play")
    assert wait_for(lambda: dict(client("currentsong")).get("Title")) == "Новини дня"


@pytest.mark.parametrize("header", ["#EXTENC:windows-1251\n", ""])
def test_a_moved_songs_line_is_written_in_its_playlists_encoding(server, header):
    make_tiny_song(server.music / "Хор/Утро.flac", 1)
    playlist = server.playlists / "a.m3u"
    playlist.write_text(f"{header}Хор/Утро.flac\n", encoding="cp1251")
    client = server.start(legacy_encoding="GBK" if header else "cp1251")
    (server.music / "Хор").rename(server.music / "Ёлки")
    server.update(client)
    assert playlist.read_text(encoding="cp1251") == f"{header}Ёлки/Утро.flac\n"
