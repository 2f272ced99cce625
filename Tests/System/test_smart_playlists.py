"""Playlists whose songs are a query's answer."""

import pytest
from rig import Ack, make_tiny_song, wait_for

pytestmark = pytest.mark.quick

BEST = ["(sticker:rating >= '8')", "sort", "-sticker:rating", "window", "0:2"]


@pytest.fixture
def library(server):
    for number in range(12):
        make_tiny_song(server.music / f"{number}.flac", number, genre=("Jazz", "Rock")[number % 2])
    client = server.start()
    for number, rating in enumerate([8, 10, 9, 2]):
        client("sticker", "set", "song", f"{number}.flac", "rating", rating)
    client("smartsave", "Best", *BEST)
    return client


def songs(client, name):
    return client("listplaylist", name).values("file")


def test_it_is_a_stored_playlist_to_every_client(server, library):
    library("playlistadd", "Alpha", "0.flac")
    assert library("listplaylists").values("playlist") == ["Alpha", "Best"]
    assert library("lsinfo").values("playlist") == server.mpc("lsplaylists") == ["Alpha", "Best"]
    assert songs(library, "Best") == library("listplaylistinfo", "Best").values("file") == ["1.flac", "2.flac"]
    assert library("listplaylist", "Best", "1:").values("file") == ["2.flac"]
    assert dict(library("playlistlength", "Best")) == {"songs": "2", "playtime": "2"}
    assert library("searchplaylist", "Best", "(genre == 'Jazz')").values("file") == ["2.flac"]
    server.mpc("load", "Best")
    assert (library.queue(), library.status()["lastloadedplaylist"]) == (["1.flac", "2.flac"], "Best")


def test_it_shows_its_query_and_outlasts_a_kill(server, library):
    library("smartsave", "Jazz", "genre", "Jazz")
    server.kill()
    client = server.start()
    assert client("smartinfo", "Best") == [
        ("playlist", "Best"), ("filter", BEST[0]), ("sort", "-sticker:rating"), ("window", "0:2"),
    ]  # fmt: skip
    assert client("smartinfo").values("playlist") == ["Best", "Jazz"]
    assert client("find", *client("smartinfo", "Jazz").values("filter")).values("file") == songs(client, "Jazz")
    assert len(songs(client, "Jazz")) == 6


def test_it_is_replaced_renamed_with_its_stickers_and_removed(library):
    library("smartsave", "Best", "(sticker:rating == '2')")
    library("sticker", "set", "playlist", "Best", "note", "x")
    library("rename", "Best", "Worst")
    assert (library("listplaylists").values("playlist"), songs(library, "Worst")) == (["Worst"], ["3.flac"])
    assert library("sticker", "list", "playlist", "Worst") == [("sticker", "note=x")]
    library("rm", "Worst")
    assert library("listplaylists") == library("smartinfo") == []


def test_a_change_of_its_songs_is_announced_and_no_other(server, library):
    watcher = server.connect()
    library("sticker", "set", "song", "3.flac", "rating", 11)
    assert watcher("idle", "stored_playlist") == [("changed", "stored_playlist")]
    assert songs(library, "Best") == ["3.flac", "1.flac"]
    (server.music / "3.flac").unlink()
    server.update(library)
    assert watcher("idle", "stored_playlist") == [("changed", "stored_playlist")]
    (server.music / "1.flac").rename(server.music / "moved.flac")
    server.update(library)
    assert watcher("idle", "stored_playlist") == [("changed", "stored_playlist")]

    library("sticker", "set", "song", "5.flac", "rating", 1)
    server.update(library)
    watcher.send("idle", "stored_playlist")
    assert watcher("noidle") == []


def test_an_edit_is_refused_with_the_reason(server, library):
    library("add", "")
    edits = [
        "playlistadd Best 0.flac", "playlistdelete Best 0", "playlistmove Best 0 1", "playlistclear Best",
        "searchaddpl Best genre Jazz", "save Best", "save Best append", "save Best replace",
    ]  # fmt: skip
    for edit in edits:
        with pytest.raises(Ack, match="smart playlist"):
            library(edit)
    assert (songs(library, "Best"), list(server.playlists.iterdir())) == (["1.flac", "2.flac"], [])


def test_the_two_kinds_never_take_each_others_names(library):
    library("playlistadd", "Mine", "0.flac")
    for request in "smartsave Mine genre Jazz", "rename Best Mine", "rename Mine Best":
        with pytest.raises(Ack, match="has that name") as refusal:
            library(request)
        assert refusal.value.code == 56
    assert (songs(library, "Mine"), songs(library, "Best")) == (["0.flac"], ["1.flac", "2.flac"])


def test_a_file_of_the_same_name_hides_it_until_that_goes(server, library):
    (server.playlists / "Best.m3u").write_text("7.flac\n")
    assert (library("listplaylists").values("playlist"), songs(library, "Best")) == (["Best"], ["7.flac"])
    library("rm", "Best")
    assert songs(library, "Best") == ["1.flac", "2.flac"]


def test_a_random_order_holds_until_it_has_been_loaded(library):
    library("smartsave", "Mix", "(base '')", "sort", "random")
    listed = songs(library, "Mix")
    assert songs(library, "Mix") == listed
    library("load", "Mix")
    assert library.queue() == listed
    wait_for(lambda: songs(library, "Mix") != listed, "a new order")


@pytest.mark.parametrize(
    "request_", ["a/b genre Jazz", '"" genre Jazz', 'New "(genre"', "New genre Jazz sort colour", "New sort random x"]
)
def test_a_bad_query_or_name_saves_nothing(library, request_):
    with pytest.raises(Ack):
        library(f"smartsave {request_}")
    assert library("listplaylists").values("playlist") == ["Best"]
