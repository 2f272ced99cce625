"""Stickers, dates and queue entries stay with a song, whatever happens to its file."""

import shutil
import sqlite3

import pytest
from rig import make_song, retag

pytestmark = pytest.mark.quick

ADDED = "2001-09-09T01:46:40Z"


@pytest.fixture
def rated(server, songs, scratch):
    """A client of a library whose songs are old, queued, saved as a playlist and rated with their own URI."""
    (scratch / "other").mkdir()
    client = server.start(source={"name": "other", "path": scratch / "other"})
    for uri in songs:
        client("sticker", "set", "song", uri, "was", uri)
        client("add", uri)
    client("save", "mix")
    server.stop()
    with sqlite3.connect(server.data / "user-data.sqlite") as database:
        database.execute("UPDATE identities SET added = 1000000000")
    database.close()
    for file in server.data.glob("index.sqlite*"):
        file.unlink()
    return server.start()


def origins(client):
    """For each song that has kept its sticker and its date, the URI that it first had."""
    old = {song["file"] for song in client("listallinfo").records() if song.get("Added") == ADDED}
    found = client("sticker", "find", "song", "", "was").records()
    assert {record["file"] for record in found} == old
    return {record["file"]: record["sticker"].removeprefix("was=") for record in found}


def test_a_rebuilt_index_loses_nothing(rated, songs):
    assert origins(rated) == {uri: uri for uri in songs}
    assert rated.queue() == songs


@pytest.mark.parametrize("how", ["absent", "empty", "not a folder"])
def test_an_offline_source_keeps_everything(server, rated, songs, scratch, how):
    server.music.rename(scratch / "away")
    {"absent": lambda: None, "empty": server.music.mkdir, "not a folder": server.music.touch}[how]()
    client = server.restart()
    for scope in ("", "Björk", songs[0]):
        server.update(client, scope)
    assert client("sources").records("source")[0]["state"] == "offline"
    assert origins(client) == {uri: uri for uri in songs} and client.queue() == songs
    {"absent": lambda: None, "empty": server.music.rmdir, "not a folder": server.music.unlink}[how]()
    (scratch / "away").rename(server.music)
    server.update(client)
    assert client("sources").records("source")[0]["state"] == "online"
    assert origins(client) == {uri: uri for uri in songs} and client.queue() == songs


def test_a_vanished_song_leaves_the_listings_and_comes_back_whole(server, rated, songs, scratch):
    (server.music / "Low").rename(scratch / "Low")
    server.update(rated)
    assert list(origins(rated)) == rated.queue() == songs[:2]
    assert rated("list", "artist").values("Artist") == ["Björk"]
    (scratch / "Low").rename(server.music / "Returned")
    server.update(rated)
    assert origins(rated)["Returned/1.mp3"] == songs[2]


def test_moved_and_retagged_songs_keep_stickers_dates_queue_and_playlists(server, rated, songs, scratch):
    ids = rated("playlistinfo").values("Id")
    shutil.copy(server.music / songs[0], scratch / "other/a.flac")
    (server.music / songs[0]).unlink()
    retag(server.music / songs[1], "In place")
    retag((server.music / songs[2]).rename(server.music / "both.mp3"), "Moved too")
    server.update(rated)
    now = ["other/a.flac", songs[1], "both.mp3"]
    assert origins(rated) == dict(zip(now, songs, strict=True))
    assert (rated.queue(), rated("playlistinfo").values("Id")) == (now, ids)
    assert rated("listplaylistinfo", "mix").values("Title") == ["Army of Me", "In place", "Moved too"]


def test_a_move_is_recognised_when_only_its_new_place_is_updated(server, rated, songs):
    (server.music / "Low").rename(server.music / "High")
    server.update(rated, "High")
    assert origins(rated)["High/1.mp3"] == songs[2]
    assert rated("listall").values("file") == [*songs[:2], "High/1.mp3"]


def test_files_that_trade_names_take_their_stickers_along(server, rated, songs):
    first, second, spare = server.music / songs[0], server.music / songs[1], server.music / "spare"
    first.rename(spare)
    second.rename(first)
    spare.rename(second)
    server.update(rated)
    assert origins(rated) == {songs[0]: songs[1], songs[1]: songs[0], songs[2]: songs[2]}


def test_two_copies_are_never_mixed_up(server, rated, songs):
    shutil.copytree(server.music / "Björk", server.music / "Copy")
    server.update(rated)
    assert origins(rated) == {uri: uri for uri in songs}
    (server.music / "Björk").rename(server.music / "Z")
    (server.music / "Copy").rename(server.music / "A")
    server.update(rated)
    assert origins(rated) == {"Z/Post/1.flac": songs[0], "Z/Post/2.flac": songs[1], songs[2]: songs[2]}


def test_a_copy_does_not_take_over_from_an_offline_source(server, rated, songs, scratch):
    shutil.copy(server.music / songs[0], scratch / "other/copy.flac")
    server.music.rename(scratch / "away")
    server.update(rated)
    assert origins(rated) == {uri: uri for uri in songs}


def test_another_recording_does_not_inherit(server, rated, songs):
    (server.music / songs[0]).unlink()
    make_song(server.music / "Björk/Post/3.flac", artist="Björk", album="Post", title="Army of Me", tracknumber="1")
    server.update(rated)
    assert list(origins(rated)) == songs[1:]


def test_a_song_that_returns_to_a_folder_which_no_scan_has_seen_without_it(server, rated, songs):
    home, away = server.music / songs[0], server.music / "Low/visitor.flac"
    home.rename(away)
    server.update(rated, "Low")
    assert origins(rated)["Low/visitor.flac"] == songs[0]
    away.rename(home)
    server.update(rated)
    assert origins(rated) == {uri: uri for uri in songs}
