"""The rule of identity, one kind of event at a time. test_identity_model.py mixes them."""

import shutil

import pytest
from rig import make_song, make_tiny_song, run, wait_for

pytestmark = pytest.mark.quick


@pytest.fixture
def library(server):
    """A client of three queued songs, a/1.flac to a/3.flac, each rated with its number and in the playlist `mix`."""
    make_tiny_song(server.music / "other.flac", 0)
    for number in 1, 2, 3:
        make_tiny_song(server.music / f"a/{number}.flac", number, seconds=100, artist="Low")
    client = server.start()
    for number in 1, 2, 3:
        rate(client, f"a/{number}.flac", number)
    client("add", "a")
    client("save", "mix")
    return client


def rate(client, uri, rating):
    client("sticker", "set", "song", uri, "rating", rating)


def ratings(client):
    found = client("sticker", "find", "song", "", "rating").records()
    return {song["file"]: int(song["sticker"].removeprefix("rating=")) for song in found}


def assert_first_song_is(client, uri, rating=1):
    assert ratings(client) == {uri: rating, "a/2.flac": 2, "a/3.flac": 3}
    assert client.queue() == client("listplaylist", "mix").values("file") == [uri, "a/2.flac", "a/3.flac"]


def copy(server, old, new):
    (server.music / new).parent.mkdir(exist_ok=True)
    shutil.copy2(server.music / old, server.music / new)


def move_by_copying(server, client, old, new):
    copy(server, old, new)
    server.update(client)
    (server.music / old).unlink()
    server.update(client)


def test_a_copy_inherits_once_the_original_is_deleted_and_clients_hear_of_it(server, library):
    copy(server, "a/1.flac", "b/1.flac")
    server.update(library)
    assert_first_song_is(library, "a/1.flac")
    watcher = server.connect()
    (server.music / "a/1.flac").unlink()
    server.update(library)
    assert_first_song_is(library, "b/1.flac")
    assert watcher("idle", "playlist", "sticker").values("changed") == ["playlist", "sticker"]
    assert_first_song_is(server.restart(), "b/1.flac")


def test_a_tagger_that_copies_and_retags_hands_the_rating_on(server, library):
    make_tiny_song(server.music / "Low/01 Words.flac", 1, seconds=100, title="Words")
    server.update(library)
    (server.music / "a/1.flac").unlink()
    server.update(library)
    assert_first_song_is(library, "Low/01 Words.flac")


def test_a_copy_keeps_its_own_stickers_and_gains_the_others(server, library):
    library("sticker", "set", "song", "a/1.flac", "note", "live")
    copy(server, "a/1.flac", "b/1.flac")
    server.update(library)
    rate(library, "b/1.flac", 9)
    (server.music / "a/1.flac").unlink()
    server.update(library)
    assert_first_song_is(library, "b/1.flac", rating=9)
    assert library("sticker", "list", "song", "b/1.flac").values("sticker") == ["note=live", "rating=9"]


def test_deleting_a_later_copy_does_not_change_an_inherited_rating(server, library):
    move_by_copying(server, library, "a/1.flac", "b/1.flac")
    make_tiny_song(server.music / "b/1.flac", 1, seconds=100, artist="Low", title="Retagged")
    copy(server, "b/1.flac", "c/1.flac")
    server.update(library)
    rate(library, "c/1.flac", 9)
    (server.music / "c/1.flac").unlink()
    server.update(library)
    assert_first_song_is(library, "b/1.flac")


def test_the_rating_of_a_deleted_duplicate_does_not_come_back_in_a_later_move(server, library):
    copy(server, "a/1.flac", "b/1.flac")
    server.update(library)
    rate(library, "b/1.flac", 9)
    (server.music / "a/1.flac").unlink()
    server.update(library)
    move_by_copying(server, library, "b/1.flac", "c/1.flac")
    assert_first_song_is(library, "c/1.flac", rating=9)


def test_what_is_changed_or_deleted_on_the_way_there_and_back_stays_so(server, library):
    for name in "note", "plays":
        library("sticker", "set", "song", "a/1.flac", name, 1)
    copy(server, "a/1.flac", "b/1.flac")
    server.update(library)
    library("sticker", "set", "song", "b/1.flac", "plays", 2)
    (server.music / "a/1.flac").unlink()
    server.update(library)
    for rating in 6, 7:
        rate(library, "b/1.flac", rating)
    library("sticker", "delete", "song", "b/1.flac", "note")
    move_by_copying(server, library, "b/1.flac", "a/1.flac")
    assert_first_song_is(library, "a/1.flac", rating=7)
    assert library("sticker", "list", "song", "a/1.flac").values("sticker") == ["plays=1", "rating=7"]


@pytest.mark.parametrize("is_deleted_first", [False, True])
def test_a_retagged_copy_on_the_same_album_comes_before_a_compilation(server, library, is_deleted_first):
    def add(uri, **tags):
        make_tiny_song(server.music / uri, 1, seconds=100, **tags)
        server.update(library)

    add("a/1.flac", album="Trust")
    if is_deleted_first:
        add("Best Of/7.flac", album="Best Of")
        (server.music / "a/1.flac").unlink()
        server.update(library)
    add("Low/01.flac", album="Trust", date=2002)
    if not is_deleted_first:
        add("Best Of/7.flac", album="Best Of")
        (server.music / "a/1.flac").unlink()
        server.update(library)
    assert_first_song_is(library, "Low/01.flac")


def test_a_new_rip_that_is_scanned_half_written_inherits_and_a_copy_takes_over_from_it(server, library):
    copy(server, "a/1.flac", "mirror/1.flac")
    for seconds in 30, 100:
        make_tiny_song(server.music / "a/1.flac", "again", seconds=seconds, title="song 1", artist="Low")
        server.update(library)
    assert_first_song_is(library, "a/1.flac")
    (server.music / "a/1.flac").unlink()
    server.update(library)
    assert (ratings(library)["mirror/1.flac"], library.queue()[0]) == (1, "mirror/1.flac")


def test_a_song_whose_old_path_cannot_be_read_is_listed_once(server, library):
    (server.music / "a/1.flac").rename(server.music / "a/1b.flac")
    (server.music / "a/1.flac").touch()
    server.update(library)
    assert library("lsinfo", "a").values("file") == ["a/1b.flac", "a/2.flac", "a/3.flac"]


def test_a_playlist_that_another_program_has_brought_up_to_date_is_left_alone(server, library):
    for number in 3, 2, 1:
        (server.music / f"a/{number}.flac").rename(server.music / f"a/{number + 1}.flac")
    (server.playlists / "mix.m3u").write_text("a/2.flac\na/3.flac\na/4.flac\n")
    server.update(library)
    assert library("listplaylistinfo", "mix").values("Title") == ["song 1", "song 2", "song 3"]


def test_our_own_edit_before_a_restart_is_not_taken_for_another_programs(server, library):
    (server.music / "a/1.flac").rename(server.music / "moved.flac")
    make_tiny_song(server.music / "a/1.flac", "new")
    library("playlistdelete", "mix", 2)
    server.kill()
    client = server.start()
    server.update(client)
    assert client("listplaylistinfo", "mix").values("Title") == ["song 1", "song 2"]


def test_a_song_that_is_added_to_a_playlist_during_the_scan_that_found_it_stays_itself(
    server, faults, library, scratch
):
    make_tiny_song(scratch / "usb/1.flac", "usb")
    client = server.restart(source={"name": "usb", "path": scratch / "usb"})
    (server.music / "a/1.flac").rename(server.music / "moved.flac")
    make_tiny_song(server.music / "a/1.flac", "new")
    faults.set("hang", scratch / "usb")
    client("update")
    faults.wait_until_held()
    client("playlistadd", "mix", "a/1.flac")
    faults.clear("hang")
    server.wait_for_scan(client)
    assert client("listplaylistinfo", "mix").values("Title") == ["song 1", "song 2", "song 3", "song new"]


def test_a_compilation_that_came_with_the_album_inherits_nothing(server):
    for album in "Album", "Best Of":
        make_tiny_song(server.music / f"{album}/1.flac", 1, album=album)
    client = server.start()
    rate(client, "Album/1.flac", 5)
    client("add", "Album")
    shutil.rmtree(server.music / "Album")
    server.update(client)
    assert (ratings(client), client.queue()) == ({}, [])
    make_tiny_song(server.music / "Sorted/01 Title.flac", 1, album="Album", date=1999)
    server.update(client)
    assert (ratings(client), client.queue()) == ({"Sorted/01 Title.flac": 5}, ["Sorted/01 Title.flac"])


def test_a_later_compilation_gives_way_when_the_album_turns_up_on_another_disk(server, library, scratch):
    make_tiny_song(server.music / "Best Of/7.flac", 1, seconds=100, album="Best Of")
    server.update(library)
    (server.music / "a/1.flac").rename(scratch / "1.flac")
    server.update(library)
    assert_first_song_is(library, "Best Of/7.flac")
    shutil.copy(scratch / "1.flac", server.music / "new.flac")
    server.update(library)
    assert_first_song_is(library, "new.flac")


def test_many_copies_of_one_recording_keep_their_own_ratings(server):
    for number in range(40):
        make_tiny_song(server.music / f"old/{number}.flac", 1)
    client = server.start()
    for number in range(40):
        rate(client, f"old/{number}.flac", number)
    (server.music / "new").mkdir()
    for number in range(40):
        (server.music / f"old/{number}.flac").rename(server.music / f"new/{39 - number}.flac")
    server.update(client)
    assert ratings(client) == {f"new/{39 - number}.flac": number for number in range(40)}


@pytest.mark.parametrize("is_deleted_first", [False, True])
def test_a_new_rip_inherits_even_beside_a_mirror(server, library, is_deleted_first):
    copy(server, "a/1.flac", "mirror/1.flac")
    server.update(library)
    if is_deleted_first:
        (server.music / "a/1.flac").unlink()
        server.update(library)
    make_tiny_song(server.music / "a/1.flac", "again", seconds=101, title="Song 1!", artist="LOW", date=1994)
    server.update(library)
    assert_first_song_is(library, "a/1.flac")


@pytest.mark.parametrize(
    "difference", [{"title": "Another"}, {"title": ""}, {"artist": "High"}, {"seconds": 200}], ids=str
)
def test_another_recording_at_the_same_path_inherits_nothing(server, library, difference):
    make_tiny_song(
        server.music / "a/1.flac", "new", **{"seconds": 100, "title": "song 1", "artist": "Low"} | difference
    )
    server.update(library)
    assert list(ratings(library)) == library.queue() == ["a/2.flac", "a/3.flac"]
    # With its own song nowhere, a playlist's line means what it says.
    assert library("listplaylistinfo", "mix").values("file")[0] == "a/1.flac"


def test_a_playlist_keeps_its_song_when_another_takes_the_path_and_is_added_too(server, library):
    (server.music / "a/1.flac").rename(server.music / "moved.flac")
    make_tiny_song(server.music / "a/1.flac", "new")
    server.update(library)
    library("playlistadd", "mix", "a/1.flac")
    library("playlistmove", "mix", 0, 1)
    assert library("listplaylist", "mix").values("file") == ["a/2.flac", "moved.flac", "a/3.flac", "a/1.flac"]
    # What a person writes over the line counts.
    playlist = server.playlists / "mix.m3u"
    playlist.write_text(playlist.read_text().replace("moved.flac", "other.flac", 1))
    assert library("listplaylist", "mix").values("file")[1] == "other.flac"


def test_a_vanished_song_regains_its_place_and_priority_after_edits_and_a_restart(server, library, scratch):
    library("prio", 9, 1)
    (server.music / "a/2.flac").rename(scratch / "2.flac")
    server.update(library)
    library("add", "other.flac", 0)
    library("add", "other.flac")
    assert library.queue() == ["other.flac", "a/1.flac", "a/3.flac", "other.flac"]
    server.kill()
    client = server.start()
    assert client.queue() == ["other.flac", "a/1.flac", "a/3.flac", "other.flac"]
    (scratch / "2.flac").rename(server.music / "back.flac")
    server.update(client)
    assert client.queue() == ["other.flac", "a/1.flac", "back.flac", "a/3.flac", "other.flac"]
    assert client("playlistinfo", 2).values("Prio") == ["9"]


def test_a_vanished_song_does_not_return_to_a_queue_that_was_cleared(server, library, scratch):
    (server.music / "a").rename(scratch / "a")
    server.update(library)
    library("clear")
    client = server.restart()
    (scratch / "a").rename(server.music / "a")
    server.update(client)
    assert client.queue() == []


def test_a_vanished_song_plays_on_and_then_leaves_the_queue(server, client, songs):
    client("add", "")
    client("play")
    wait_for(lambda: float(client.status()["elapsed"]) > 0, "the song to play")
    (server.music / songs[0]).unlink()
    server.update(client)
    assert client.queue() == songs
    client("next")
    assert (client.queue(), client.status()["song"]) == (songs[1:], "0")


def test_a_paused_song_that_moves_while_the_server_is_down_goes_on_where_it_was(server, client, songs):
    for command in 'add ""', "play 0", "pause 1", "seekcur 12", "prio 9 1":
        client(command)
    server.stop()
    (server.music / "Björk").rename(server.music / "Moved")
    client = server.start()
    wait_for(lambda: "error" in client.status(), "the song to fail")
    assert {"state": "pause", "song": "0", "elapsed": "12.000"}.items() <= client.status().items()
    server.update(client)
    assert "error" not in client.status() and client("playlistinfo", 1).values("Prio") == ["9"]
    client("play")
    wait_for(lambda: float(client.status()["elapsed"]) > 12.1, "the song to go on")
    assert client("currentsong").values("file") == ["Moved/Post/1.flac"]


def test_a_queue_whose_disk_is_away_keeps_its_place_and_priorities(server, client, songs, scratch):
    client("add", "")
    client("prio", 9, 2)
    server.music.rename(scratch / "away")
    client("play", 1)
    wait_for(lambda: client.status()["state"] == "stop", "the songs to fail")
    assert (client.status()["song"], client("playlistinfo", 2).values("Prio")) == ("1", ["9"])


def test_the_tracks_of_a_cue_sheet_follow_their_album_to_a_copy(server):
    make_song(server.music / "a/disc.flac", seconds=2)
    tracks = "".join(f'TRACK {n + 1} AUDIO\nTITLE "t{n}"\nINDEX 01 00:0{n}:00\n' for n in range(2))
    (server.music / "a/disc.cue").write_text(f'FILE "disc.flac" WAVE\n{tracks}')
    client = server.start()
    rate(client, "a/disc.cue/track0002", 5)
    run("cp", "-r", server.music / "a", server.music / "b")
    server.update(client)
    shutil.rmtree(server.music / "a")
    server.update(client)
    assert ratings(client) == {"b/disc.cue/track0002": 5}
