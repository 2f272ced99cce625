"""The commands for clients that page through the library and play songs themselves."""

import pytest
from rig import Ack, encode, make_song, make_tiny_song


def letters(client, *arguments):
    reply = client("listletters", *arguments)
    return list(zip(reply.values("letter"), map(int, reply.values("position")), strict=True))


@pytest.mark.quick
def test_letters_tell_where_each_initial_begins(server):
    names = ["(Intro)", "9", "10", "abba", "Ängel", "Azure", "The Beat", "Ωmega", "ёлка", "夜", None]
    for number, name in enumerate(names):
        sort_forms = dict.fromkeys(["titlesort", "albumsort", "artistsort"], "Beat" if name == "The Beat" else None)
        tags = dict.fromkeys(["title", "album", "artist"], name) | sort_forms
        make_tiny_song(server.music / f"{number}/1.flac" if name else server.music / "1.flac", number, **tags)
    client = server.start()
    expected = [("#", 0), ("A", 3), ("B", 6), ("Ω", 7), ("Е", 8), ("夜", 9)]
    assert letters(client, "artists") == expected
    assert letters(client, "songs", "sort", "Title") == letters(client, "albums") == [*expected, ("#", 10)]
    assert letters(client, "songs", "(Title starts_with 'A')", "sort", "-Title") == [("A", 0)]
    assert letters(client, "songs") == letters(client, "albums", "sort", "-Added") == []
    with pytest.raises(Ack, match="albums, artists, composers, genres, songs"):
        client("listletters", "tracks")


def test_genres_and_composers_count_each_of_a_songs_values(server):
    make_song(server.music / "1.flac", genre=["rock", "Blues"], composer="Zed")
    make_song(server.music / "2.flac", genre="Blues")
    client = server.start()
    genres = client("listgenres")
    assert (genres.values("Genre"), genres.values("songs")) == (["Blues", "rock"], ["2", "1"])
    assert client("listgenres", "window", "1:9").values("Genre") == ["rock"]
    assert client("listcomposers").values("Composer") == ["Zed"]


def test_albums_and_artists_are_found_despite_a_slip_and_ranked_by_plays(client, songs):
    assert client("searchalbums", "turst") == client("listalbums", "(Album == 'Trust')")
    assert client("searchartists", "bjork") == client("listartists", "(Artist == 'Björk')")
    assert client("searchalbums", "post", "window", "1:2") == [("total", "1")]
    for time, song in enumerate([songs[2], songs[2], songs[0]], 1):
        client("reportplay", song, 1_700_000_000 + 1000 * time)
    assert client("topalbums", "recent").values("Album") == ["Post", "Trust"]
    assert client("topalbums", "frequent", "window", "0:1").values("Album") == ["Trust"]


def test_the_play_order_is_the_order_in_which_songs_play(server):
    for number in range(8):
        make_song(server.music / f"{number}.flac", seconds=20)
    client = server.start()
    assert client("playorder") == [("total", "0")]
    client("add", "")
    assert client("playorder")[1:] == client("playlistinfo")
    client("random", 1)
    client("play", 5)
    order = client("playorder").values("Id")
    for place, expected in enumerate(order):
        assert client.status()["songid"] == expected
        assert client("playorder", "0:0").values("current") == [str(place)]
        client("next")


@pytest.mark.quick
def test_a_client_reports_what_it_plays_itself(server, songs):
    make_song(server.music / "Podcasts/1.flac", seconds=30)
    client = server.start()
    for _ in range(2):
        client("reportplay", songs[0], 1_700_000_000)
    client("sticker", "set", "song", songs[0], "rating", 7)
    [album] = client("listalbums", "(Album == 'Post')").values("albumid")
    assert dict(client("songinfo", songs[0])) == {
        "albumid": album,
        "type": "audio/flac",
        "liked": "0",
        "stars": "4",
        "plays": "1",
        "resumes": "0",
    }
    assert client("history").values("Played") == ["2023-11-14T22:13:20Z"]

    client("setbookmark", "Podcasts/1.flac", 12.5)
    assert client("songinfo", "Podcasts/1.flac")[-2:] == [("resumes", "1"), ("Bookmark", "12.500")]
    client("setbookmark", "Podcasts/1.flac", 0)
    assert client("bookmarks") == []
    assert sorted(client("similarsongs", songs[0], 2).values("file")) == songs[1:]
    for command in "songinfo", "songgain", "reportstart", "reportplay":
        with pytest.raises(Ack, match="No such song"):
            client(command, "nothing.flac")


def test_the_gain_is_that_of_the_tags_in_any_of_their_forms(server):
    make_song(server.music / "1.flac", replaygain_track_gain="-6,5 dB", replaygain_track_peak="0.9")
    encode(server.music / "2.opus", R128_ALBUM_GAIN="-512")
    make_song(server.music / "3.flac")
    client = server.start()
    gains = [{key: float(value) for key, value in client("songgain", uri)} for uri in ("1.flac", "2.opus", "3.flac")]
    assert gains == [{"track_gain": -6.5, "track_peak": 0.9}, {"album_gain": 3}, {}]


def test_reports_and_corrections_take_the_permission_of_stickers(server, songs):
    client = server.start(default_permissions="read")
    for command in ["reportplay", songs[0]], ["setbookmark", songs[0], 9], ["findtagset", "(base 'Low')", "Genre", "x"]:
        with pytest.raises(Ack, match="permission"):
            client(*command)
    assert client("songinfo", songs[0]).values("plays") == ["0"]
