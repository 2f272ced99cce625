import re

import pytest
from mutagen.flac import FLAC
from rig import Ack, encode, make_song, output, run, samples, wait_for

pytestmark = pytest.mark.quick

SHEET = """REM GENRE "Post Rock"
REM DATE 1999
PERFORMER "Sigur Rós"
TITLE "Ágætis byrjun"
FILE "disc.flac" WAVE
  TRACK 01 AUDIO
    TITLE "Intro"
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    TITLE "Svefn-g-englar"
    PERFORMER "Jónsi"
    INDEX 00 00:00:30
    INDEX 01 00:00:37
  TRACK 03 AUDIO
    TITLE "Starálfur"
    INDEX 01 00:01:11
"""
TITLES = ["Intro", "Svefn-g-englar", "Starálfur"]


@pytest.fixture
def disc(server):
    return make_song(server.music / "a/disc.flac", seconds=2, title="Whole", organization="Fat Cat", label="Fat Cat")


def songs_of(client):
    return [record for record in client("listallinfo").records() if "file" in record]


def test_each_track_appears_once_with_its_own_tags_and_duration(server, disc):
    for name in ("disc.cue", "disc.flac.cue"):
        (disc.parent / name).write_text(SHEET)
    client = server.start()
    tracks = songs_of(client)
    assert [track["file"] for track in tracks] == [f"a/disc.cue/track000{n}" for n in (1, 2, 3)]
    assert [track["Title"] for track in tracks] == TITLES
    assert [track["Artist"] for track in tracks] == ["Sigur Rós", "Jónsi", "Sigur Rós"]
    assert [track["duration"] for track in tracks] == ["0.493", "0.653", "0.853"]
    assert {(t["Album"], t["Genre"], t["Date"], t["Label"]) for t in tracks} == {
        ("Ágætis byrjun", "Post Rock", "1999", "Fat Cat")
    }
    assert client("search", "any", "Whole") == client("find", "file", "a/disc.flac") == []
    assert dict(client("stats"))["songs"] == "3"
    client("load", "a/disc.cue")
    assert client("playlistinfo").values("Title") == TITLES


def test_tracks_join_to_the_very_samples_of_the_file(server, disc, scratch):
    (disc.parent / "disc.cue").write_text(SHEET)
    capture = scratch / "capture"
    client = server.start(audio_output=output("pipe", command=f"cat >> {capture}"))
    client("add", "a")
    client("play")
    wait_for(lambda: capture.exists() and capture.read_bytes() == samples(disc), "the whole file")


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + SHEET.replace("\n", "\r\n").encode(),
        SHEET.encode("cp1252"),
        SHEET.replace("\n", "\r\n").encode("utf-16"),
        SHEET.encode("utf-16-be"),
        SHEET.replace("disc.flac", "C:\\Rips\\DISC.WAV").encode(),
        SHEET.replace('"disc.flac"', "disc.wav").replace("  ", "\t").encode(),
        SHEET.replace("disc.flac", "CDImage.wav").encode(),
        re.sub(r'(?m)^[^"\n]+', lambda words: words[0].replace(" ", "\xa0"), SHEET).encode(),
    ],
    ids=["bom-crlf", "windows-1252", "utf-16", "utf-16-unmarked", "windows-path", "unquoted", "renamed", "pasted"],
)
def test_sheets_as_other_programs_save_them(server, disc, content):
    (disc.parent / "disc.cue").write_bytes(content)
    assert [track["Title"] for track in songs_of(server.start())] == TITLES


def test_a_sheet_of_many_files(server):
    for name in "ab":
        make_song(server.music / f"{name}.flac", seconds=2)
    (server.music / "both.cue").write_text(
        'FILE "a.wav" WAVE\nTRACK 01 AUDIO\nTITLE "One"\nINDEX 01 00:00:00\n'
        'TRACK 02 AUDIO\nTITLE "Two"\nINDEX 00 00:01:50\nFILE "b.wav" WAVE\nINDEX 01 00:00:00\n'
        'TRACK 03 AUDIO\nTITLE "Three"\nINDEX 01 00:01:00\n'
    )
    tracks = songs_of(server.start())
    assert [(t["Title"], t["duration"]) for t in tracks] == [("One", "2.000"), ("Two", "1.000"), ("Three", "1.000")]


def test_an_embedded_sheet_divides_the_file_but_a_block_without_titles_does_not(server, disc, scratch):
    tagged = FLAC(disc)
    tagged["CUESHEET"] = SHEET
    tagged.save()
    plain = make_song(server.music / "b/plain.flac", seconds=2, title="Plain")
    (scratch / "block.cue").write_text(SHEET)
    run("metaflac", f"--import-cuesheet-from={scratch / 'block.cue'}", plain)
    client = server.start()
    assert [track["Title"] for track in songs_of(client)] == [*TITLES, "Plain"]
    client("add", "a/disc.flac")
    assert client("playlistinfo").values("Title") == TITLES


def test_sheets_come_and_go_and_tracks_keep_their_stickers(server, disc):
    client = server.start()

    def update():
        client("update")
        server.wait_for_scan(client)
        return [song["Title"] for song in songs_of(client)]

    (disc.parent / "disc.cue").write_text(SHEET)
    assert update() == update() == TITLES
    client("sticker", "set", "song", "a/disc.cue/track0002", "rating", "8")
    disc.parent.rename(server.music / "b")
    assert update() == TITLES
    assert client("sticker", "find", "song", "", "rating").values("file") == ["b/disc.cue/track0002"]
    (server.music / "b/disc.cue").unlink()
    assert update() == ["Whole"]
    assert client("listall").values("directory") == ["b"]


def test_a_sheet_whose_audio_is_missing_says_so(server, disc):
    (disc.parent / "other.cue").write_text(SHEET.replace("disc.flac", "absent.flac"))
    client = server.start()
    assert [song["Title"] for song in songs_of(client)] == ["Whole"]
    assert 'skipped a/other.cue: its file "absent.flac" is not beside it' in server.log
    with pytest.raises(Ack, match="no tracks"):
        client("load", "a/other.cue")


def loaded(client, name, key="Title"):
    client("clear")
    client("load", name)
    return client("playlistinfo").values(key)


@pytest.mark.parametrize(("sheet", "path"), [("b.cue", "a\\DISC.wav"), ("cues/b.cue", "../a/disc.flac")])
def test_a_sheet_loads_audio_from_another_folder(server, disc, sheet, path):
    (server.music / sheet).parent.mkdir(exist_ok=True)
    (server.music / sheet).write_text(SHEET.replace("disc.flac", path))
    client = server.start()
    assert loaded(client, sheet) == TITLES
    assert server.restart()("playlistinfo").values("Range") == ["0.000-0.493", "0.493-1.146", "1.146-"]
    server.connect()("save", "disc")
    assert (server.playlists / "disc.m3u").read_text() == "a/disc.flac\n"


def test_a_sheet_for_a_wav_takes_the_flac_and_not_the_video(server, disc):
    encode(disc.with_suffix(".avi"), 1)
    (disc.parent / "disc.cue").write_text(SHEET.replace("disc.flac", "disc.wav"))
    assert server.start()("listall").values("file") == ["a/disc.avi", *(f"a/disc.cue/track000{n}" for n in (1, 2, 3))]


def test_a_second_sheet_and_one_outside_the_library_load(server, disc, scratch):
    (disc.parent / "disc.cue").write_text(SHEET)
    (disc.parent / "other.cue").write_text(SHEET.replace("Intro", "Opening"))
    (scratch / "outside.cue").write_text(SHEET.replace("disc.flac", str(disc)))
    server.start()
    client = server.connect(server.socket)
    assert loaded(client, "a/other.cue") == ["Opening", *TITLES[1:]]
    assert loaded(client, scratch / "outside.cue") == TITLES


def test_a_flacs_block_loads_as_its_tracks(server, disc):
    run("metaflac", "--import-cuesheet-from=-", disc, input=SHEET)
    assert loaded(server.start(), "a/disc.flac", "Range") == ["0.000-0.493", "0.493-1.146", "1.146-"]


def test_no_sound_is_lost_to_a_missing_index_or_before_the_first_track(server, disc):
    sheet = SHEET.replace("INDEX 01 00:00:00", "INDEX 00 00:00:00\nINDEX 01 00:00:15").replace("INDEX 01 00:00:37", "")
    (disc.parent / "disc.cue").write_text(sheet)
    assert loaded(server.start(), "a/disc.cue", "Range") == ["0.000-0.400", "0.400-1.146", "1.146-"]
