"""Stars, plays, playlists, bookmarks and queues, which Subsonic apps share with MPD clients."""

import contextlib

import pytest
from rig import App, Refusal, free_port, make_song, make_tiny_song, output, wait_for
from rig.listenbrainz import TOKEN, ListenBrainz

pytestmark = pytest.mark.quick

STREAM = "http://user:secret@127.0.0.1:1/radio"


@pytest.fixture
def abc(server):
    for name in "abc":
        make_tiny_song(server.music / f"Tide/{name}.flac", name, title=name, artist="Vela", album="Tide")


def titles(entries):
    return "".join(entry["title"] for entry in entries)


def stickers(client, target, type="song"):
    return dict(sticker.split("=", 1) for sticker in client("sticker", "list", type, target).values("sticker"))


@contextlib.contextmanager
def announcing(server, subsystem):
    watcher = server.connect()
    watcher("ping")
    yield
    assert watcher("idle", subsystem).values("changed") == [subsystem]


def test_stars_and_ratings_go_both_ways(server, abc, faults, pair):
    client, app = pair()
    a, b, c = map(app.ids().get, "abc")
    faults.set("clock", 1_700_000_000)
    with announcing(server, "sticker"):
        app("star", id=a)
    with announcing(server, "sticker"):
        app("setRating", id=a, rating=4)
    assert stickers(client, "Tide/a.flac") == {"like": "2", "rating": "8"}

    faults.set("clock", 1_700_000_060)
    for request in "b.flac like 2", "b.flac rating 5", "c.flac like 0", "c.flac rating none":
        client(f"sticker set song Tide/{request}")
    app("star", id=a)
    starred = [(song["title"], song["starred"], song["userRating"]) for song in app("getStarred2")["song"]]
    assert starred == [("b", "2023-11-14T22:14:20.000Z", 3), ("a", "2023-11-14T22:13:20.000Z", 4)]
    assert not {"starred", "userRating"} & app("getSong", id=c).keys()

    assert (app.refusal("setRating", id=a, rating=6), app.refusal("unstar", id=[b, "s99"])) == (0, 70)
    app("unstar", id=[a, c]), app("setRating", id=a, rating=0)
    assert [stickers(client, f"Tide/{name}.flac").get("like") for name in "abc"] == [None, "2", "0"]
    assert stickers(client, "Tide/a.flac") == {}


def test_the_marks_of_albums_artists_and_folders_are_stickers_on_filters(server, abc, pair):
    client, app = pair()
    song = app.songs()["a"]
    album = f"(albumid == '{client('listalbums').values('albumid')[0]}')"
    artist = f"(artistid == '{client('listartists').values('artistid')[0]}')"
    app("star", id=song["parent"], albumId=song["albumId"]), app("setRating", id=song["albumId"], rating=5)
    client("sticker", "set", "filter", artist, "like", 2)
    assert stickers(client, album, "filter") == {"like": "2", "rating": "10"}
    assert stickers(client, "(base 'Tide')", "filter") == {"like": "2"}
    assert [item["id"] for item in app("getStarred")["album"]] == [song["albumId"], song["parent"]]

    client("tagset", "Tide", "Album", "Tides"), client("tagset", "Tide", "Artist", "Véla")
    starred = app("getStarred2")
    assert [(item["name"], item.get("userRating")) for item in starred["artist"] + starred["album"]] == [
        ("Véla", None),
        ("Tides", 5),
    ]


def test_a_scrobble_counts_at_once_and_reaches_the_history_and_the_scrobbler(server, abc, pair):
    port = free_port()
    with contextlib.closing(ListenBrainz(port)) as service:
        client, app = pair(scrobbler={"url": f"http://127.0.0.1:{port}", "token": TOKEN})
        a, b, c = map(app.ids().get, "abc")
        app("scrobble", id=c, submission="false")
        [playing] = app("getNowPlaying")["entry"]
        assert (playing["title"], playing["username"], playing["playerName"]) == ("c", "phone", "Tests")
        wait_for(lambda: service.playing_now, "the announcement")

        kept = {"id": [b, "s99", a], "time": [1_700_000_200_000, 1_700_000_300_000, 1_700_000_100_000]}
        with announcing(server, "sticker"):
            app("scrobble", **kept)
        # The same plays come again if the reply was lost.
        app("scrobble", **kept), app("scrobble", id=b), app("scrobble", id=b)
        server.kill()
        client = server.start()
        assert client("history").values("Title") == ["b", "b", "b", "a"]
        assert stickers(client, "Tide/a.flac") == {"playCount": "1", "lastPlayed": "1700000100"}
        assert [app("getSong", id=id)["playCount"] for id in (a, b, c)] == [1, 3, 0]
        assert app("getSong", id=a)["played"] == "2023-11-14T22:15:00.000Z"
        wait_for(lambda: service.titles.count("b") >= 3 and "a" in service.titles, "the listens")
        assert app.refusal("scrobble", id="s99") == 70


def test_a_play_is_kept_whatever_the_phones_clock_and_while_its_song_is_away(server, abc, scratch, faults, pair):
    client, app = pair()
    a, b, c = map(app.ids().get, "abc")
    faults.set("clock", 1_700_000_000)
    (server.music / "Tide/a.flac").rename(scratch / "a.flac")
    server.update(client)
    app("scrobble", id=a, time=1_600_000_000_000)
    (scratch / "a.flac").rename(server.music / "Tide/a.flac")
    server.update(client)
    in_seconds, ahead, far_ahead = 1_650_000_000, 1_700_000_120_000, 1_800_000_000_000
    app("scrobble", id=[b, c, c, b], time=[in_seconds, ahead, ahead, far_ahead])
    history = client("history")
    assert history.values("Title") == ["c", "b", "b", "a"]
    assert [time[:16] for time in history.values("Played")] == [
        "2023-11-14T22:15",
        "2023-11-14T22:13",
        "2022-04-15T05:20",
        "2020-09-13T12:26",
    ]


def test_what_the_server_plays_shows_in_apps_and_counts_once_if_a_remote_reports_it(server, songs, pair):
    client, app = pair()
    first, second = (app.ids()[title] for title in ("Army of Me", "Hyperballad"))
    app("jukeboxControl", action="set", id=[first, second]), app("jukeboxControl", action="start")
    app("scrobble", id=first)
    assert app("getSong", id=first)["playCount"] == 1
    client = server.restart(audio_output=output("null", sync="no"))
    wait_for(lambda: app("getSong", id=second)["playCount"] == 1, "the second song to be counted")
    assert app("getSong", id=first)["playCount"] == 1
    assert client("history").values("Title") == ["Hyperballad", "Army of Me"]


def test_playlists_go_both_ways_and_keep_their_ids(server, abc, pair):
    client, app = pair()
    a, b, c = map(app.ids().get, "abc")
    with announcing(server, "stored_playlist"):
        made = app("createPlaylist", name="Für Ada & me", songId=[c, a, c])
    id = made["id"]
    assert (titles(made["entry"]), made["songCount"], made["duration"], made["owner"]) == ("cac", 3, 3, "phone")
    with announcing(server, "stored_playlist"):
        app("updatePlaylist", playlistId=id, name="Sofa", comment="Quiet", songIndexToRemove=[2, 0], songIdToAdd=b)
    assert client("listplaylistinfo", "Sofa").values("Title") == ["a", "b"]
    assert stickers(client, "Sofa", "playlist") == {"comment": "Quiet"}

    client("playlistadd", "Sofa", "Tide/c.flac"), client("rename", "Sofa", "Couch")
    client = server.restart()
    shown = app("getPlaylist", id=id)
    assert (shown["name"], shown["comment"], titles(shown["entry"])) == ("Couch", "Quiet", "abc")
    assert titles(app("createPlaylist", playlistId=id, songId=[b, b])["entry"]) == "bb"

    with announcing(server, "stored_playlist"):
        app("deletePlaylist", id=id)
    assert (client("listplaylists"), app("getPlaylists")) == ([], {"playlist": []})
    assert app("createPlaylist", name="Couch")["id"] != id and app.refusal("getPlaylist", id=id) == 70


def test_a_new_playlist_replaces_none_and_may_have_any_usual_name(server, abc, pair):
    client, app = pair()
    client("playlistadd", "Mix", "Tide/a.flac"), client("smartsave", "Mix (2)", "(title == 'a')")
    wanted = ["Mix", "AC/DC", "...And Justice", "../up"]
    made = [app("createPlaylist", name=name) for name in wanted]
    assert [playlist["name"] for playlist in made] == ["Mix (3)", "AC∕DC", "...And Justice", "..∕up"]
    assert len(client("listplaylists").values("playlist")) == 6 and client("listplaylist", "Mix") == [
        ("file", "Tide/a.flac")
    ]
    app("updatePlaylist", playlistId=made[1]["id"], name="AC/DC", songIdToAdd=app.ids()["a"])
    assert app.refusal("createPlaylist", name="two\nlines") == 0


def test_an_edit_keeps_what_apps_are_not_shown_and_a_refused_one_changes_nothing(server, abc, pair):
    file = server.playlists / "Mix.m3u"
    file.write_text(f"{STREAM}\nTide/a.flac\naway.flac\n# A note\nTide/b.flac\n")
    client, app = pair()
    client("save", "Other"), client("smartsave", "Smart", "(title != 'b')")
    playlists = {playlist["name"]: playlist for playlist in app("getPlaylists")["playlist"]}
    id, c = playlists["Mix"]["id"], app.ids()["c"]
    assert playlists["Mix"]["songCount"] == 2
    before = file.read_text()
    for fault in (
        {"songIndexToRemove": 2},
        {"songIndexToRemove": -1},
        {"songIdToAdd": [c, "s99"]},
        {"name": "Other"},
        {"name": "[Saved Queue]"},
    ):
        with pytest.raises(Refusal):
            app("updatePlaylist", playlistId=id, **({"name": "New", "songIndexToRemove": 0, "songIdToAdd": c} | fault))
    assert file.read_text() == before
    app("updatePlaylist", playlistId=id, songIndexToRemove=0)
    assert file.read_text() == f"{STREAM}\naway.flac\n# A note\nTide/b.flac\n"
    app("createPlaylist", playlistId=id, songId=c)
    assert file.read_text() == f"{STREAM}\naway.flac\nTide/c.flac\n"

    smart = playlists["Smart"]["id"]
    assert playlists["Smart"]["readonly"] and titles(app("getPlaylist", id=smart)["entry"]) == "ac"
    assert (
        app.refusal("updatePlaylist", playlistId=smart, songIdToAdd=c) == app.refusal("deletePlaylist", id=smart) == 50
    )


def test_a_book_goes_on_where_the_phone_or_the_speakers_left_it(server, pair):
    make_song(server.music / "Audiobooks/a.flac", seconds=60, title="a")
    client, app = pair()
    id = app.ids()["a"]
    with announcing(server, "sticker"):
        app("createBookmark", id=id, position=20_500, comment="Chapter two")
    assert client("bookmarks").values("Bookmark") == ["20.500"]
    assert app("getSong", id=id)["bookmarkPosition"] == 20_500
    client("playnow", "uri", "Audiobooks/a.flac")
    assert 20.5 <= float(client.status()["elapsed"]) < 40

    client("pause", 1), client("seekcur", 45)
    [bookmark] = app("getBookmarks")["bookmark"]
    assert (bookmark["position"], bookmark["comment"], bookmark["entry"]["id"]) == (45_000, "Chapter two", id)
    # The player that stands in pause does not undo what the phone hears meanwhile.
    app("createBookmark", id=id, position=50_000), client("stop")
    assert app("getBookmarks")["bookmark"][0]["position"] == 50_000
    assert app("jukeboxControl", action="skip", index=0, offset=0)["position"] == 0
    client("stop"), app("createBookmark", id=id, position=9000), app("deleteBookmark", id=id)
    assert (app("getBookmarks"), client("bookmarks")) == ({"bookmark": []}, [])


def test_the_saved_queue_passes_between_apps_and_mpd_clients(server, songs, pair):
    client, app = pair()
    tablet = App(client, app.port, "tablet")
    first, second, third = (song["id"] for song in app.search()["song"])

    def saved():
        queue = tablet("getPlayQueue")
        return [entry["id"] for entry in queue["entry"]], queue.get("current"), queue["position"], queue["changedBy"]

    assert saved() == ([], None, 0, "")
    with announcing(server, "stored_playlist"):
        app("savePlayQueue", id=[third, "s99", "own file", first], current=first, position=12_345)
    assert saved() == ([third, first], first, 12_345, "Tests")
    assert (client.queue(), app("getPlaylists")) == ([], {"playlist": []})
    with announcing(server, "sticker"):
        app("savePlayQueue", id=[third, first], current=third, position=500)
    assert stickers(client, "[Saved Queue]", "playlist") == {
        "current": songs[2],
        "elapsed": "0.5",
        "changedBy": "Tests",
    }

    for request in (
        'load "[Saved Queue]"',
        f"add {songs[1]}",
        "play 2",
        "pause 1",
        "seekcur 30",
        'save "[Saved Queue]" replace',
    ):
        client(request)
    (server.music / "Björk").rename(server.music / "Moved")
    server.update(client)
    assert saved() == ([third, first, second], second, 30_000, "MPD")
    client("playlistdelete", "[Saved Queue]", 2)
    assert saved() == ([third, first], third, 0, "MPD")
    app("savePlayQueue")
    assert saved()[:2] == ([], None)


def test_the_jukebox_is_the_queue(server, songs, pair):
    client, app = pair()
    a, b, c = (song["id"] for song in app.search()["song"])

    def jukebox(action, **parameters):
        return app("jukeboxControl", action=action, **parameters)

    assert jukebox("status") == {"currentIndex": -1, "playing": False, "gain": 1, "position": 0}
    with announcing(server, "playlist"):
        jukebox("set", id=[a, b]), jukebox("add", id=c)
    assert client.queue() == songs and jukebox("start")["playing"]
    jukebox("stop")
    state = jukebox("skip", index=1, offset=20)
    assert (state["currentIndex"], state["playing"], state["position"]) == (1, True, 20)
    assert jukebox("setGain", gain=0.25)["gain"] == 0.25 and client.status()["volume"] == "25"

    playing = client.status()["songid"]
    client("add", STREAM)
    station = jukebox("get")["entry"][3]
    assert station["title"] == "http://127.0.0.1:1/radio" and app.refusal("stream", id=station["id"]) == 70
    assert jukebox("set", id=[station["id"], c, a, b])["currentIndex"] == 3
    status = client.status()
    assert (status["songid"], status["state"], client.queue()[1:]) == (playing, "play", [songs[2], *songs[:2]])
    assert float(status["elapsed"]) >= 20

    for refused in {"action": "remove", "index": 4}, {"action": "skip", "index": -1}, {"action": "set", "id": "s99"}:
        assert app.refusal("jukeboxControl", **refused) is not None
    jukebox("remove", index=0), jukebox("shuffle")
    server.kill()
    client = server.start()
    assert sorted(client.queue()) == songs
    assert not jukebox("set", id=a)["playing"] and client.queue() == songs[:1]
    assert jukebox("clear")["currentIndex"] == -1 and client.queue() == []
