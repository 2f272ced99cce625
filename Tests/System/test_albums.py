"""What an album is, and the ids of albums and artists."""

import itertools
import shutil

import pytest
from rig import Ack, make_tiny_song, run

pytestmark = pytest.mark.quick

RELEASE = "0f2a7d3c-1111-4222-8333-444455556666"
OTHER_RELEASE = "9e8d7c6b-1111-4222-8333-444455556666"


def write(server, songs):
    for uri, tags in songs.items():
        make_tiny_song(server.music / uri, uri, **tags)


def record(folder, tracks=(1, 2, 3), prefix="", **tags):
    """The songs of one folder. `{n}` in a tag is the track's number."""
    return {
        f"{folder}/{prefix}{n}.flac": {"tracknumber": n} | {name: str(tags[name]).format(n=n) for name in tags}
        for n in tracks
    }


def albums(client):
    """The files of each album, by its id."""
    ids = client("listalbums").values("albumid")
    return {id: sorted(client("find", f"(albumid == '{id}')").values("file")) for id in ids}


def artists(client):
    return {artist["AlbumArtist"]: artist["artistid"] for artist in listed(client)}


def listed(client, command="listartists"):
    reply = client(command)
    del reply[0]
    return reply.records()


DISC_FOLDERS = [
    ("[CD1]", "[CD2]"), ("Disc One", "Disc Two"), ("CD I", "CD II"), ("Side A", "Side B"), ("CD1", "Bonus CD"),
    ("Disc 1 - Home", "Disc 2 - Live"), ('12" Vinyl 01', '12" Vinyl 02'), ("Disque 1", "Disque 2"), ("cd 15", "cd 16"),
]  # fmt: skip
EDITIONS = [("Wall", "Wall [CD 16-44]"), ("Wall (CD, 1991)", "Wall (CD, 2011)"), ("West Side 1", "West Side 2")]

# Each case lists its albums.
CASES = {
    "disc folders": [record("Wall/CD1", album="Wall", artist="F") | record("Wall/Disc 2", album="Wall", artist="F")],
    "disc folders side by side": [
        record("Wall (Disc 1)", album="Wall", artist="F") | record("Wall (Disc 2)", album="Wall", artist="F")
    ],
    "the disc in the album's name": [
        record("Live/CD1", album="Live (Disc 1)", artist="F") | record("Live/CD2", album="Live (Disc 2)", artist="F")
    ],
    **{
        f"the disc folders {first} and {second}": [
            record(f"Wall/{first}", album="Wall", artist="F") | record(f"Wall/{second}", album="Wall", artist="F")
        ]
        for first, second in DISC_FOLDERS
    },
    **{
        f"the editions {first} and {second}": [record(name, album="Wall", artist="F") for name in (first, second)]
        for first, second in EDITIONS
    },
    "folders that only their tags show to be discs": [
        record("Wall/Dawn", album="Wall", artist="F", discnumber=1)
        | record("Wall/Dusk", album="Wall", artist="F", discnumber=2)
    ],
    "two albums that are each a first disc": [record(name, album="W", artist="W", discnumber=1) for name in "AB"],
    "a year after CD": [record(f"Promo CD {year}", album=f"Promo CD {year}", artist="F") for year in (2004, 2005)],
    "stray hits": [record("All", [n], album="Hits", artist="S{n}", albumartist="S{n}") for n in (2, 9, 14)],
    "a guest as album artist": [
        record("A", album="A", albumartist="J") | record("A", [4], album="A", albumartist="J feat. K")
    ],
    "a box of albums in disc folders": [
        record("Box/CD1", album="First", artist="F"),
        record("Box/CD2", album="Second", artist="F"),
    ],
    "one name and artist in two folders": [
        record("Blue", album="Weezer", artist="Weezer"),
        record("Green", album="Weezer", artist="Weezer"),
    ],
    "one name and artist in one folder, years apart": [
        record("W", prefix="b", album="Weezer", artist="Weezer", date=1994),
        record("W", prefix="g", album="Weezer", artist="Weezer", date=2001),
    ],
    "two artists' hits in one folder": [
        record("All", prefix="a", album="Greatest Hits", artist="Abba"),
        record("All", prefix="q", album="Greatest Hits", artist="Queen"),
    ],
    "a compilation without an album artist": [record("Now", album="Now", artist="Singer {n}", date="199{n}")],
    "a compilation with one": [record("Now", album="Now", artist="Singer {n}", albumartist="Various Artists")],
    "a compilation whose tagger copied the artists": [record("Now", album="Now", artist="S{n}", albumartist="S{n}")],
    "such a compilation with a gap": [record("Now", [1, 2, 4, 5], album="Now", artist="S{n}", albumartist="S{n}")],
    "guests": [record("A", album="A", artist="Host") | record("A", [4], album="A", artist="Host feat. Guest")],
    "an album artist on only some songs": [
        record("A", album="A", artist="Host", albumartist="Host") | record("A", [4, 5], album="A", artist="Host")
    ],
    "letter case": [record("A", album="Kid A", artist="R") | record("A", [4], album="KID A", artist="r")],
    "a flagged compilation in its artists' folders": [
        record("Ann/Now", [1], album="Now", artist="Ann", compilation=1)
        | record("Bo/Now", [2], album="Now", artist="Bo", compilation=1)
    ],
    "Various Artists in their own folders": [
        record("Ann/Now", [1], album="Now", artist="Ann", albumartist="Various Artists")
        | record("Bo/Now", [2], album="Now", artist="Bo", albumartist="Various Artists")
    ],
    "two whole compilations of one name": [
        record("1990", album="Hits", artist="A{n}", compilation=1),
        record("1991", album="Hits", artist="B{n}", compilation=1),
    ],
    "a flag that says no": [
        record("Ann/Now", [1], album="Now", artist="Ann", compilation="0"),
        record("Bo/Now", [2], album="Now", artist="Bo", compilation="0"),
    ],
    "a MusicBrainz id joins": [
        record("A", album="One", artist="X", musicbrainz_albumid=RELEASE)
        | record("B", [4], album="Uno", artist="Y", musicbrainz_albumid=RELEASE.upper())
    ],
    "a MusicBrainz id divides": [
        record("A", album="One", artist="X", musicbrainz_albumid=RELEASE),
        record("A", [4, 5], album="One", artist="X", musicbrainz_albumid=OTHER_RELEASE),
    ],
    "no album tag": [record("Tape", artist="S{n}"), record("Tape/More"), record("Tape", [7], album="Single")],
}


def test_albums_are_what_a_person_would_call_albums(server):
    for number, expected in enumerate(CASES.values()):
        for songs in expected:
            # Compilations and ids join across folders, so each case gets its own.
            own = {
                f"{number}/{uri}": {
                    name: f"{number} {value}" if name in ("album", "musicbrainz_albumid") else value
                    for name, value in tags.items()
                }
                for uri, tags in songs.items()
            }
            write(server, own)
    found = albums(server.start()).values()
    for number, (name, expected) in enumerate(CASES.items()):
        own = [files for files in found if files[0].startswith(f"{number}/")]
        assert sorted(own) == sorted(sorted(f"{number}/{uri}" for uri in songs) for songs in expected), name


def test_an_album_is_shown_by_its_own_name_and_artist(server):
    write(server, CASES["the disc in the album's name"][0] | CASES["guests"][0] | record("Tape from 1987"))
    write(server, CASES["a compilation without an album artist"][0])
    client = server.start()
    shown = [(album["Album"], album.get("AlbumArtist"), album["songs"]) for album in listed(client, "listalbums")]
    assert shown == [
        ("A", "Host", "4"),
        ("Live", "F", "6"),
        ("Now", "Various Artists", "3"),
        ("Tape from 1987", None, "3"),
    ]
    assert client("list", "album").values("Album") == ["", "A", "Live (Disc 1)", "Live (Disc 2)", "Now"]
    assert "albumid" not in dict(client("find", "album", "Now"))


def test_a_cue_sheets_tracks_are_an_album(server):
    make_tiny_song(server.music / "Set/disc.flac", "disc", seconds=200)
    tracks = "".join(f'TRACK 0{n} AUDIO\nTITLE "T{n}"\nPERFORMER "P{n}"\nINDEX 01 0{n - 1}:00:00\n' for n in (1, 2, 3))
    (server.music / "Set/disc.cue").write_text(f'TITLE "Mix"\nFILE "disc.flac" WAVE\n{tracks}')
    assert list(albums(server.start()).values()) == [[f"Set/disc.cue/track000{n}" for n in (1, 2, 3)]]


@pytest.fixture
def library(server):
    write(server, record("a", album="First", artist="Ann") | record("b", album="Second", artist="Bo") | record("c"))
    return server.start()


def ids_by_folder(client):
    return {files[0].rpartition("/")[0]: id for id, files in albums(client).items()}


def test_ids_outlast_moves(server, library):
    before = ids_by_folder(library)
    (server.music / "z").mkdir()
    for name in "abc":
        (server.music / name).rename(server.music / "z" / name)
    server.update(library)
    assert ids_by_folder(library) == {f"z/{name}": id for name, id in before.items()}


def test_an_id_outlasts_a_move_by_copying(server, library):
    before = ids_by_folder(library)
    shutil.copytree(server.music / "a", server.music / "copy")
    server.update(library)
    assert len(set(ids_by_folder(library).values())) == 4
    shutil.rmtree(server.music / "a")
    server.update(library)
    assert ids_by_folder(library)["copy"] == before["a"]


def test_an_id_outlasts_a_retagging_that_scans_interrupt(server, library):
    before = albums(library), artists(library)
    for uri, tags in record("a", album="1st", artist="Anne").items():
        write(server, {uri: tags})
        server.update(library)
    assert albums(library) == before[0]
    assert artists(library) == {"Anne": before[1]["Ann"], "Bo": before[1]["Bo"]}


@pytest.mark.parametrize("loss", ["index", "data folder"])
def test_ids_outlast_a_rebuilt_index_and_a_restore(server, library, scratch, loss):
    # This one comes first in a new scan, which would give it the first id.
    write(server, record("0", album="Zero", artist="Aa"))
    server.update(library)
    before = albums(library), artists(library)
    run(*server.command("backup", scratch / "backup", server.config), env=server.environment)
    server.stop()
    if loss == "index":
        for path in server.data.glob("index.sqlite*"):
            path.unlink()
    else:
        shutil.rmtree(server.data)
        run(*server.command("restore", scratch / "backup", server.config), env=server.environment)
    client = server.start()
    assert (albums(client), artists(client)) == before


def test_an_id_is_never_given_to_another_album(server, library, scratch):
    before = ids_by_folder(library)
    shutil.move(server.music / "b", scratch / "b")
    server.update(library)
    write(server, record("d", album="Second", artist="Di"))
    server.update(library)
    assert ids_by_folder(library)["d"] not in before.values()
    assert library("find", f"(albumid == '{before['b']}')") == []
    shutil.move(scratch / "b", server.music / "b")
    server.update(library)
    assert ids_by_folder(library)["b"] == before["b"]


def test_scans_folder_by_folder_give_the_albums_of_one_scan(server, make_server):
    songs = {}
    for number, album in enumerate(itertools.chain.from_iterable(CASES.values())):
        songs |= {f"{number // 4}/{uri}": tags for uri, tags in album.items()}
    client = server.start()
    for _, folder in itertools.groupby(reversed(songs), lambda uri: uri.rpartition("/")[0]):
        write(server, {uri: songs[uri] for uri in folder})
        server.update(client)
    at_once = make_server("other")
    write(at_once, songs)
    assert sorted(albums(client).values()) == sorted(albums(at_once.start()).values())


def test_ids_are_filters_wherever_one_goes(library):
    id = ids_by_folder(library)["b"]
    assert dict(library("count", f"(albumid != '{id}')"))["songs"] == "6"
    assert library("list", "album", f"(artistid == '{artists(library)['Ann']}')").values("Album") == ["First"]
    library("add", "")
    assert library("playlistfind", f"(albumid == '{id}')").values("Pos") == ["3", "4", "5"]
    assert library("find", "(artistid == '99999')") == []
    with pytest.raises(Ack):
        library("find", "(albumid contains '1')")
