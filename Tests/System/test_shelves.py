"""listartists, listalbums and listsongs."""

import pytest
from rig import Ack, make_song

pytestmark = pytest.mark.quick

SONGS = {
    "a/1.flac": {"albumartist": "Various", "artist": "Zed", "album": "Éclair", "title": "10 ways", "date": "2001"},
    "a/2.flac": {"albumartist": "Various", "artist": "Amy", "album": "Éclair", "title": "9 lives", "date": "2001"},
    "b/1.flac": {"artist": "The Band", "artistsort": "Band, The", "album": "hits", "title": "apple", "date": "1970"},
    "c/1.flac": {"artist": "elbow", "album": "hits", "title": "Zoo"},
    "d/1.flac": {"artist": "elbow", "album": "Far", "title": "Ängel", "date": "2010-05-01"},
    "e/1.flac": {},
}


@pytest.fixture
def library(server):
    for uri, tags in SONGS.items():
        make_song(server.music / uri, seconds=1, **tags)
    return server.start()


def test_names_are_in_the_order_that_people_expect(library):
    assert library("listartists").values("AlbumArtist") == ["The Band", "elbow", "Various"]
    assert library("listalbums").values("Album") == ["Éclair", "Far", "hits", "hits", "e"]
    songs = library("listsongs", "sort", "title")
    assert songs.values("Title") == ["9 lives", "10 ways", "Ängel", "apple", "Zoo"]
    assert songs.values("file")[-1] == "e/1.flac"


def test_what_lacks_the_tag_comes_last_in_both_directions(library):
    undated = ["c/1.flac", "e/1.flac"]
    assert library("listalbums", "sort", "date").values("file") == ["b/1.flac", "a/1.flac", "d/1.flac", *undated]
    assert library("listalbums", "sort", "-date").values("file") == ["d/1.flac", "a/1.flac", "b/1.flac", *undated]
    assert library("listartists", "sort", "-date").values("AlbumArtist") == ["elbow", "Various", "The Band"]


def test_the_total_counts_beyond_the_window(library):
    assert library("listalbums", "window", "0:1") == [
        ("total", "5"), ("file", "a/1.flac"), ("AlbumArtist", "Various"), ("Album", "Éclair"), ("Date", "2001"),
        ("albumid", "1"), ("songs", "2"), ("playtime", "2"),
    ]  # fmt: skip
    assert library("listsongs", "(artist == 'elbow')", "window", "9:10") == [("total", "2")]
    assert library("listalbums", "(albumartist == 'elbow')").values("Album") == ["Far", "hits"]
    assert library("listartists", "(any matches 'angel')").values("AlbumArtist") == ["elbow"]
    with pytest.raises(Ack, match="Unknown sort tag"):
        library("listalbums", "sort", "colour")


def test_an_empty_library_has_empty_shelves(server):
    client = server.start()
    for command in "listartists", "listalbums", "listsongs":
        assert client(command, "sort", "-Added") == [("total", "0")]


def test_a_song_counts_for_each_of_its_artists(server):
    make_song(server.music / "1.flac", artist=["Cy", "Ann"], album="Duo")
    make_song(server.music / "2.flac", artist=["Bo", "Cy"])
    artists = server.start()("listartists")
    assert (artists.values("AlbumArtist"), artists.values("songs")) == (["Ann", "Bo", "Cy"], ["1", "1", "2"])
