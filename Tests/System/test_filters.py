"""What filters and sorts offer beyond MPD's."""

import time

import pytest
from rig import Ack, make_tiny_song

pytestmark = pytest.mark.quick

SONGS = {
    "0": {"date": "1969-09-26", "genre": "Rock", "tracknumber": "2", "seconds": 100},
    "1": {"date": "1975", "genre": "Jazz", "tracknumber": "10/12", "seconds": 200},
    "2": {"date": "1979-12-31", "genre": "Rock", "seconds": 300},
    "3": {"genre": "Jazz", "seconds": 400},
}
STICKERS = [("0", "rating", "10"), ("1", "rating", "09"), ("2", "rating", "2.5"), ("1", "mood", "calm")]

MATCHES = {
    "(sticker:rating >= '9')": "01",
    "(sticker:rating > '2')": "012",
    "(sticker:rating < '3')": "23",
    "(sticker:rating <= '0')": "3",
    "(sticker:rating == '9')": "1",
    "(sticker:rating != '0')": "012",
    "(sticker:unknown == '0')": "0123",
    "(sticker:mood == 'calm')": "1",
    "(sticker:mood == '')": "023",
    "(sticker:mood contains 'al')": "1",
    "(!(sticker:mood =~ '^c'))": "023",
    "(date < '1975')": "0",
    "(date <= '1979')": "012",
    "(date > '1969-09')": "12",
    "(date >= '1969-09-26')": "012",
    "(track > '9')": "1",
    "(duration >= '300')": "23",
    "(duration < '3m')": "0",
    "((genre == 'Jazz') OR (date < '1970'))": "013",
    "((genre == 'Jazz') AND (duration > '300') OR (track == '2'))": "03",
    "((genre == 'Jazz') AND ((duration > '300') OR (track == '2')))": "3",
    "(!((genre == 'Jazz') OR (sticker:rating == '10')))": "2",
    "(added-since '30d')": "0123",
    "(added < '2001-01-01')": "",
    "(played-since '1w')": "2",
    "(played-since '2001-01-01')": "23",
}


@pytest.fixture
def library(server):
    for name, tags in SONGS.items():
        make_tiny_song(server.music / f"{name}.flac", name, **tags)
    client = server.start()
    played = [("2", "lastPlayed", int(time.time()) - 86400), ("3", "lastPlayed", 1_500_000_000)]
    for name, sticker, value in STICKERS + played:
        client("sticker", "set", "song", f"{name}.flac", sticker, value)
    return client


def names(reply):
    return "".join(uri[0] for uri in reply.values("file"))


def sorted_names(reply):
    return "".join(sorted(names(reply)))


def test_every_command_that_takes_a_filter_agrees(library):
    library("add", "")
    library("save", "all")
    for filter, expected in MATCHES.items():
        for command in "find", "search", "listsongs", "playlistfind", "playlistsearch", "searchplaylist all":
            assert sorted_names(library(command, filter)) == expected, (command, filter)
        assert library("count", filter).values("songs") == [str(len(expected))], filter
        assert library("list", "title", filter).values("Title") == [f"song {name}" for name in expected], filter


def test_a_filter_sees_a_sticker_as_soon_as_it_has_changed(library):
    for request, expected in (("inc", "rating", 9), "013"), (("dec", "rating", 1), "01"), (("set", "rating", 9), "013"):
        library("sticker", request[0], "song", "3.flac", *request[1:])
        assert sorted_names(library("find", "(sticker:rating >= '9')")) == expected
    library("sticker", "delete", "song", "0.flac")
    assert sorted_names(library("find", "(sticker:rating >= '9')")) == "13"


def test_songs_sort_by_a_sticker(library):
    library("add", "")
    for command in "find", "listsongs", "playlistfind":
        assert names(library(command, "(duration > '0')", "sort", "sticker:rating")) == "3210", command
        assert names(library(command, "(duration > '0')", "sort", "-sticker:rating", "window", "0:2")) == "01", command


def test_a_random_order_has_every_song_once_and_differs(library):
    orders = {names(library("find", "(base '')", "sort", "random")) for _ in range(30)}
    assert len(orders) > 1 and {"".join(sorted(order)) for order in orders} == {"0123"}


@pytest.mark.parametrize(
    "filter, message",
    [
        ("(artist < 'M')", "Artist is text"),
        ("(date < 'soon')", "Date expected"),
        ("(duration > 'long')", "long"),
        ("(played-since 'lately')", "lately"),
        ("(sticker: > '1')", "name"),
        ("((genre == 'Jazz') OR)", "expected"),
    ],
)
def test_a_mistake_is_explained(library, filter, message):
    with pytest.raises(Ack, match=message):
        library("find", filter)
