"""Forgiving and ranked search."""

import os

import pytest
from mutagen.flac import FLAC
from rig import Server, make_song, make_tiny_song, quote

pytestmark = pytest.mark.quick

SONGS = [
    ("Björk", "Homogenic", "Jóga"),
    ("Annbjørg Lien", "Baba Yaga", "Loki"),
    ("The Beatles", "Abbey Road", "Come Together"),
    ("The Beatles", "Abbey Road", "Something"),
    ("The Beatles", "Love", "All You Need Is Love"),
    ("The Lumineers", "Cleopatra", "Ophelia"),
    ("AC/DC", "Back in Black", "Hells Bells"),
    ("R.E.M.", "Out of Time", "Losing My Religion"),
    ("Queen", "Jazz", "Don’t Stop Me Now"),
    ("Remy Zero", "Villa Elaine", "Fair"),
    ("椎名林檎", "無罪モラトリアム", "丸ノ内サディスティック"),
    ("Кино", "Группа крови", "Война"),
    ("Aimer", "ガンダム", "Re"),
    ("Lovecraft", "Valley", "Lovely"),
    ("Someone", "Songs", "A Song of Love and Many Other Things"),
]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("search") / "home")
    server.settings["bind_to_address"] = "127.0.0.1"
    for number, (artist, album, title) in enumerate(SONGS):
        make_song(server.music / f"{number:02}/1.flac", 0.1, artist=artist, album=album, title=title, date=str(number))
    yield server.start()
    server.close()


def titles(client, *arguments):
    return client(*arguments).values("Title")


def ranked(client, text, *options):
    return titles(client, "find", f"(any matches {quote(text)})", *options)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("bjork", ["Jóga"]),
        ("annbjorg", ["Loki"]),
        ("JO\u0301GA", ["Jóga"]),
        ("воина", []),
        ("カンタム", []),
        ("ガンダム", ["Re"]),
        ("abbey beatles", ["Something", "Come Together"]),
        ("beatles come tog", ["Come Together"]),
        ("beatels", []),
    ],
)
def test_search_ignores_accents_and_falls_back_on_words(library, text, found):
    assert titles(library, "search", "any", text) == found
    assert dict(library("searchcount", "any", text))["songs"] == str(len(found))


def test_the_whole_search_family_forgives_and_find_does_not(library):
    assert titles(library, "find", "artist", "Bjork") == titles(library, "search", "title", "together come") == []
    assert len(titles(library, "search", "(artist !contains 'bjork')")) == len(SONGS) - 1
    library("searchadd", "any", "bjork")
    library("searchadd", "any", "beatles come tog")
    library("searchaddpl", "mix", "artist", "bjork")
    assert titles(library, "playlistinfo") == ["Jóga", "Come Together"]
    assert titles(library, "playlistsearch", "title", "joga") == ["Jóga"]
    assert titles(library, "searchplaylist", "mix", "(title contains 'joga')") == ["Jóga"]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("lumine", "Ophelia"),
        ("beatels something", "Something"),
        ("veatles something", "Something"),
        ("ebatles something", "Something"),
        ("cleopatta", "Ophelia"),
        ("acdc", "Hells Bells"),
        ("ac dc", "Hells Bells"),
        ("AC/DC", "Hells Bells"),
        ("rem", "Losing My Religion"),
        ("dont", "Don’t Stop Me Now"),
        ("don't sto", "Don’t Stop Me Now"),
        ("林檎", "丸ノ内サディスティック"),
        ("モラトリ", "丸ノ内サディスティック"),
        ("група", "Война"),
    ],
)
def test_ranked_search_finds(library, text, first):
    assert ranked(library, text)[0] == first


def test_whole_fields_come_before_whole_words_before_prefixes(library):
    assert ranked(library, "love") == ["All You Need Is Love", "A Song of Love and Many Other Things", "Lovely"]


def test_ranked_search_combines_with_and_sort_and_window(library):
    others = "((any matches 'love') AND (artist != 'The Beatles'))"
    assert titles(library, "find", others, "window", "1:2") == ["Lovely"]
    assert ranked(library, "beatels", "sort", "-Title") == ["Something", "Come Together", "All You Need Is Love"]
    assert titles(library, "find", "((album == 'Love') AND (!(any matches 'beatels')))") == []


@pytest.mark.parametrize("text", ['"', "*", "love OR queen", "NEAR(a b)", "title:love", "^", "", "a AND", "\udcff"])
def test_fts_syntax_is_only_text(library, text):
    assert ranked(library, text) == (["A Song of Love and Many Other Things"] if text == "a AND" else [])


def test_pages_of_a_common_word_neither_repeat_nor_skip(server, scratch):
    for number in range(3):
        song = make_song(scratch / f"{number}.flac", 0.1, title="Night " + "and day " * number + "falls")
        for copy in range(300):
            os.link(song, server.music / f"{copy}-{number}.flac")
    client = server.start()
    query = ("find", "(any matches 'nig')")
    pages = [client(*query, "window", f"{start}:{start + 50}").values("file") for start in range(0, 900, 50)]
    assert len(set(sum(pages, []))) == 900
    assert pages[0] == client(*query).values("file")[:50]


def test_the_word_index_follows_a_retagging(server):
    song = FLAC(make_song(server.music / "1.flac", title="Before"))
    client = server.start()
    song["title"] = "Afterwards"
    song.save()
    client("update")
    server.wait_for_scan(client)
    assert (ranked(client, "before"), ranked(client, "after")) == ([], ["Afterwards"])


def test_the_mpd_style_turns_forgiveness_off(server, songs):
    client = server.start(search_style="mpd")
    assert titles(client, "search", "any", "bjork") == titles(client, "search", "any", "army post") == []
    assert ranked(client, "army bjork") == ["Army of Me"]


@pytest.mark.quick
def test_words_of_a_composer_performer_or_genre_count_but_least(server):
    tags = {"title": "Symphony No. 5", "composer": "Beethoven", "performer": "Carlos Kleiber", "genre": "Classical"}
    make_tiny_song(server.music / "a.flac", 1, **tags)
    make_tiny_song(server.music / "b.flac", 2, title="Classical Gas")
    client = server.start()
    for query in "beethoven symphony", "kleiber 5", "classical symphony":
        assert client("search", "any", query).values("file") == ["a.flac"]
    assert client("search", '(any matches "classical")').values("file") == ["b.flac", "a.flac"]
