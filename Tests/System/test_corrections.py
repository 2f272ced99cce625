"""Tags that are corrected in the library alone."""

import shutil

import pytest
from rig import Ack, make_tiny_song
from rig.storage import check_data_folder

pytestmark = pytest.mark.quick


@pytest.fixture
def library(server):
    for number in 1, 2:
        tags = {"artist": "beatels", "album": "help", "title": f"t{number}", "tracknumber": number, "genre": "pop"}
        make_tiny_song(server.music / f"help/{number}.flac", number, **tags)
    make_tiny_song(server.music / "other.flac", 3, artist="low", album="trust", title="t3")
    return server.start()


def artists(client):
    return client("list", "artist").values("Artist")


def test_every_query_sees_a_correction_and_the_files_are_untouched(server, library):
    files = {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in server.music.rglob("*.flac")}
    library("add", "help")
    library("save", "both")
    watcher = server.connect()
    library("tagset", "help", "Artist", "beatles")
    assert set(watcher("idle").values("changed")) >= {"database", "playlist"}
    assert artists(library) == ["beatles", "low"]
    assert library("listartists").values("AlbumArtist") == ["beatles", "low"]
    assert library("listalbums").values("AlbumArtist") == ["beatles", "low"]
    requests = "find artist beatles", "search any atles", "search \"(any matches 'beatles')\"", "lsinfo help"
    for request in *requests, "playlistinfo", "listplaylistinfo both":
        assert library(request).values("Artist") == ["beatles"] * 2, request
    assert library("search", "artist", "beatels") == []
    assert files == {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}
    check_data_folder(server.data)


def test_a_correction_outlasts_rescans_retags_moves_and_a_new_index(server, library):
    library("tagset", "help", "Artist", "beatles")
    library("rescan")
    server.wait_for_scan(library)
    assert artists(library) == ["beatles", "low"]

    make_tiny_song(server.music / "help/1.flac", 1, artist="beetles", title="new")
    (server.music / "help/2.flac").rename(server.music / "moved.flac")
    server.update(library)
    assert library("find", "artist", "beatles").values("Title") == ["t2", "new"]

    shutil.copy(server.music / "moved.flac", server.music / "copy.flac")
    server.update(library)
    (server.music / "moved.flac").unlink()
    server.update(library)
    assert artists(library) == ["beatles", "low"]

    server.kill()
    for path in server.data.glob("index.sqlite*"):
        path.unlink()
    client = server.start()
    assert artists(client) == ["beatles", "low"]
    client("tagreset", "")
    assert artists(client) == ["beatels", "beetles", "low"]


def test_one_tag_or_all_are_taken_back(library):
    before = library("lsinfo", "help")
    library("tagset", "help/1.flac", "genre", "")
    library("tagset", "help/1.flac", "Track", "3")
    library("tagset", "help/1.flac", "Mood", "calm")
    [second, first] = library("lsinfo", "help").records()
    assert (second["file"], first["Mood"], "Genre" in first) == ("help/2.flac", "calm", False)
    library("tagreset", "help", "Genre")
    assert library("lsinfo", "help/1.flac").records() == [first | {"Genre": "pop"}]
    library("tagreset", "help/1.flac")
    assert library("lsinfo", "help") == before


def test_a_cue_sheets_audio_stands_for_its_tracks(server):
    make_tiny_song(server.music / "disc.flac", 1, seconds=100)
    tracks = "".join(f'TRACK 0{n} AUDIO\nTITLE "T{n}"\nINDEX 01 0{n - 1}:00:00\n' for n in (1, 2))
    (server.music / "disc.cue").write_text(f'FILE "disc.flac" WAVE\n{tracks}')
    client = server.start()
    client("tagset", "disc.flac", "Artist", "Vela")
    assert client("find", "artist", "Vela").values("Title") == ["T1", "T2"]


def test_albums_and_artists_keep_their_ids(library):
    before = library("listalbums").values("albumid"), library("listartists").values("artistid")
    library("tagset", "help", "Album", "Help!")
    library("tagset", "help", "Artist", "Beatles")
    assert (library("listalbums").values("albumid"), library("listartists").values("artistid")) == before
    assert library("listalbums").values("Album") == ["Help!", "trust"]


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["none.flac", "Artist", "x"], "No such song"),
        (["http://127.0.0.1:1/a", "Artist", "x"], "library"),
        (["help", "Colour", "x"], "Unknown tag"),
        (["help", "Comment", "x"], "metadata_to_use"),
        (["help", "Artist", "\udcff"], "UTF-8"),
        (["help", "Artist", "x" * 4001], "at most"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(library, arguments, message):
    before = library("listallinfo")
    with pytest.raises(Ack, match=message):
        library("tagset", *arguments)
    assert library("listallinfo") == before
