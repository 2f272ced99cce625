"""Album shuffle, autoplay and the sleep timer."""

import itertools
import select
import shutil
from array import array

import pytest
from rig import PATIENCE, Ack, encode, output, samples, tones, wait_for
from rig.storage import execute

pytestmark = pytest.mark.quick

GENRES = ["Jazz", "Rock"]


@pytest.fixture(scope="session")
def six_albums(shared_folder):
    """The songs ALBUM/TRACK.flac last 30 seconds each. Even albums are jazz."""

    def fill(folder):
        for album, track in itertools.product(range(6), range(3)):
            tags = {"album": album, "artist": f"Band {album}", "track": track + 1, "genre": GENRES[album % 2]}
            encode(folder / f"{album}/{track}.flac", 30, "-ar", 8000, "-ac", 1, seed=3 * album + track, **tags)

    return shared_folder("six albums", fill)


@pytest.fixture
def library(server, six_albums):
    shutil.copytree(six_albums, server.music, dirs_exist_ok=True)
    return server.start()


def current(client):
    return dict(client("currentsong"))["file"]


def skip_through(client, count):
    """The songs that play when each is skipped at once."""
    return [(current(client), client("next"))[0] for _ in range(count)]


def whole_albums(songs):
    """The albums' names, if each is played whole and in order."""
    albums = [song[0] for song in songs[::3]]
    assert songs == [f"{album}/{track}.flac" for album in albums for track in range(3)]
    return albums


def options(client):
    return dict(client("playoptions"))


def wait_for_lead(client):
    wait_for(lambda: len(client.queue()) - int(client.status()["song"]) > 2, "two songs ahead")


# Album shuffle


def test_album_shuffle_plays_each_album_whole_in_every_pass(library):
    for request in 'add ""', "shuffle", "randommode album", "random 1", "repeat 1", "play":
        library(request)
    passes = [whole_albums(skip_through(library, 18)) for _ in range(6)]
    assert all(sorted(albums) == list("012345") for albums in passes)
    assert len(set(map(tuple, passes))) > 1


def test_album_shuffle_goes_on_with_the_chosen_album_and_takes_in_new_ones(library):
    for request in "add 0", "add 1", "randommode album", "random 1", "play 4", "add 2":
        library(request)
    played = skip_through(library, 9)
    assert played[:2] == ["1/1.flac", "1/2.flac"]
    assert sorted(whole_albums([song for song in played if song[0] != "1"])) == ["0", "2"]


# Autoplay


def test_autoplay_takes_every_match_before_it_repeats_the_oldest(library):
    for request in "add 0/0.flac", "autoplay songs \"(genre == 'Jazz')\"", "play":
        library(request)
    played = skip_through(library, 18)
    assert sorted(played[:9]) == library("find", "genre", "Jazz").values("file")
    assert played[9:] == played[:9]


def test_autoplay_adds_whole_albums_and_starts_an_empty_queue(library):
    library("autoplay", "albums")
    assert library.queue() == []
    library("play")
    assert sorted(whole_albums(skip_through(library, 18))) == list("012345")


def test_similar_songs_come_before_the_others(library):
    for request in "add 1/0.flac", "autoplay similar", "play":
        library(request)
    wait_for_lead(library)
    assert all(song[0] in "135" for song in library.queue())


def test_similar_songs_are_those_that_were_heard_together(server, library):
    server.stop()
    database = server.data / "user-data.sqlite"
    ids = {uri.decode(): id for id, uri in execute(database, "SELECT id, uri FROM identities")}
    for day, number in itertools.product(range(5), range(2)):
        song = ids[["1/0.flac", "4/1.flac"][number]]
        execute(database, f"INSERT INTO plays VALUES ({1_600_000_000 + 86400 * day + 30 * number}, 0, {song})")
    client = server.start()
    for request in "add 1/0.flac", "autoplay similar \"(genre == 'Jazz')\"", "play":
        client(request)
    wait_for_lead(client)
    assert "4/1.flac" in client.queue()


def test_autoplay_rests_while_nothing_matches(library):
    for request in "add 0/0.flac", "autoplay songs \"(sticker:rating > '5')\"", "play", "next":
        library(request)
    assert (library.status()["state"], library.queue()) == ("stop", ["0/0.flac"])
    library("play")
    library("sticker", "set", "song", "3/1.flac", "rating", 8)
    wait_for_lead(library)
    assert library.queue() == ["0/0.flac", "3/1.flac", "3/1.flac"]


def test_autoplay_leaves_a_stopped_or_repeating_queue_alone(library):
    for request in "add 0/0.flac", "autoplay songs", "repeat 1", "play", "next", "stop", "repeat 0":
        library(request)
    assert library.queue() == ["0/0.flac"]


@pytest.mark.parametrize("mode", ["consume 1", "random 1", "consume 0"])
def test_autoplay_goes_on_in_a_queue_at_its_limit(server, library, mode):
    client = server.restart(max_playlist_length=5)
    for request in "add 0/0.flac", mode, "autoplay songs", "play":
        client(request)
    assert len(set(skip_through(client, 12))) == 12
    assert client.status()["state"] == "play"


def test_autoplay_leaves_no_gap(server, scratch):
    paths = [encode(server.music / f"{number}.flac", 1, seed=number) for number in range(3)]
    recording = scratch / "sound"
    client = server.start(audio_output=output("pipe", command=f"cat >> {recording}"))
    for request in "add 0.flac", "autoplay songs", "play":
        client(request)
    size = 5 * len(samples(paths[0]))
    wait_for(lambda: recording.exists() and recording.stat().st_size >= size, "five songs")
    client("stop")
    assert recording.read_bytes()[:size] == b"".join(samples(server.music / uri) for uri in client.queue()[:5])


def test_autoplay_passes_over_books_and_gives_up_on_songs_that_fail(server, library):
    shutil.move(server.music / "0", server.music / "Audiobooks")
    server.update(library)
    library("autoplay", "songs")
    library("play")
    assert not any(song.startswith("Audiobooks") for song in skip_through(library, 20))
    for path in server.music.glob("*/*.flac"):
        path.unlink()
    library("next")
    wait_for(lambda: library.status()["state"] == "stop", "the player to give up")
    assert len(library.queue()) < 50


def test_autoplay_does_not_keep_adding_a_song_that_fails(server, library):
    (server.music / "0/1.flac").unlink()
    for request in "consume 1", "autoplay songs \"(genre == 'Jazz')\"", "play":
        library(request)
    for _ in range(40):
        wait_for(lambda: float(library.status().get("elapsed", 0)) > 0, "a song that plays")
        library("next")
    assert library.queue().count("0/1.flac") <= 1


# The options


def test_options_are_kept_for_each_partition(server, library):
    assert options(library) == {"randommode": "song", "autoplay": "off", "sleeptimer": "off"}
    watcher = server.connect()
    library("newpartition", "kitchen")
    library("randommode", "album")
    assert watcher("idle", "options") == [("changed", "options")]
    library("partition", "kitchen")
    library("autoplay", "similar", "(genre == 'Jazz')")
    server.kill()
    client = server.start()
    assert options(client) == {"randommode": "album", "autoplay": "off", "sleeptimer": "off"}
    client("partition", "kitchen")
    assert client("playoptions")[:3] == [
        ("randommode", "song"), ("autoplay", "similar"), ("autoplayfilter", "(genre == 'Jazz')"),
    ]  # fmt: skip


def test_a_setting_holds_until_a_client_chooses_and_again_when_it_changes(server, library):
    client = server.restart(random_mode="album", autoplay="songs", autoplay_filter="(genre == 'Rock')")
    assert list(options(client).values())[:3] == ["album", "songs", "(genre == 'Rock')"]
    client("autoplay", "off")
    assert options(server.restart())["autoplay"] == "off"
    assert options(server.restart(autoplay="albums"))["autoplay"] == "albums"


def test_a_mistake_changes_no_option(library):
    before = options(library)
    for request in "randommode artist", "autoplay all", 'autoplay songs "(genre"', "sleeptimer soon", "sleeptimer -5":
        with pytest.raises(Ack) as refusal:
            library(request)
        assert refusal.value.code == 2
    assert options(library) == before


def test_autoplay_needs_the_permission_to_add(server, library):
    client = server.restart(default_permissions="read,player")
    with pytest.raises(Ack, match="permission"):
        client("autoplay", "songs")
    client("autoplay", "off")


# The sleep timer


def test_the_sleep_timer_fades_out_pauses_and_leaves_the_volume(server, scratch):
    encode(server.music / "tone.flac", 30, "-sample_fmt", "s16", source=tones("stereo", 441, 441))
    client = server.start(audio_output=output("fifo", path=scratch / "fifo", mixer_type="software"))
    client("add", "tone.flac")
    with open(scratch / "fifo", "rb", buffering=0) as fifo:

        def peak():
            assert select.select([fifo], [], [], PATIENCE)[0], "the FIFO ran dry"
            return max(array("h", fifo.read(4000)))

        client("play")
        full = peak()
        client("sleeptimer", 4)
        assert 0 < int(options(client)["sleeptimer"]) <= 4
        wait_for(lambda: 0 < peak() < full / 30, "the fade", interval=0)
        wait_for(lambda: client.status()["state"] == "pause", "the pause")
        assert (options(client)["sleeptimer"], client.status()["volume"]) == ("off", "100")
        client("play")
        wait_for(lambda: peak() >= full - 2, "the full level", interval=0)


def test_the_sleep_timer_waits_for_the_end_of_the_album(server, library):
    client = server.restart(audio_output=output("null", sync="no"))
    for request in "add 0", "add 1", "sleeptimer album":
        client(request)
    assert options(client)["sleeptimer"] == "album"
    client("play")
    wait_for(lambda: client.status()["state"] != "play", "the pause")
    assert (client.status()["state"], current(client), options(client)["sleeptimer"]) == ("pause", "1/0.flac", "off")


def test_the_sleep_timer_can_be_called_off(library):
    library("sleeptimer", "45m")
    assert 2600 < int(options(library)["sleeptimer"]) <= 2700
    library("sleeptimer", "off")
    assert options(library)["sleeptimer"] == "off"
