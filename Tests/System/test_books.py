"""Songs that go on from where they were left, and their chapters."""

import mutagen
import pytest
from rig import Ack, encode, output, wait_for

pytestmark = pytest.mark.quick

SILENCE = "anullsrc=r=8000:cl=mono"


def elapsed(client):
    return float(client.status()["elapsed"])


def start_of(client, uri):
    """Where the song starts when it is played anew."""
    client("clear")
    client("add", uri)
    client("command_list_begin\nplay\npause 1\ncommand_list_end")
    return round(elapsed(client) / 10) * 10


def leave(client, uri, seconds):
    client("clear")
    client("add", uri)
    client("seek", 0, seconds)
    client("stop")


@pytest.fixture
def library(server):
    encode(server.music / "book.flac", 300, source=SILENCE, genre="Audiobook")
    encode(server.music / "song.flac", 301, source=SILENCE)
    return server.start()


def test_books_and_podcasts_resume_and_music_does_not(server):
    files = {
        "genre.mp3": {"genre": "Podcast"}, "german.flac": {"genre": "Hörbuch"}, "suffix.m4b": {},
        "two.flac": {"genre": "Fantasy; Audiobook"}, "spoken.flac": {"genre": "Books & Spoken"},
        "kind.m4a": {"media_type": 2}, "Audio Books/Emma/1.flac": {}, "song.flac": {"genre": "Rock"},
    }  # fmt: skip
    for number, (uri, tags) in enumerate(files.items()):
        encode(server.music / uri, 100 + number, source=SILENCE, **tags)
    client = server.start()
    for uri in files:
        leave(client, uri, 60)
    assert {uri: start_of(client, uri) for uri in files} == dict.fromkeys(files, 60) | {"song.flac": 0}


@pytest.mark.parametrize("setting, starts", [("all", [100, 100]), ("off", [0, 0])])
def test_the_setting_chooses_what_resumes(server, library, setting, starts):
    client = server.restart(resume_playback=setting)
    for uri in "book.flac", "song.flac":
        leave(client, uri, 100)
    assert [start_of(client, uri) for uri in ("book.flac", "song.flac")] == starts


def test_the_place_outlasts_a_kill_and_a_move_and_holds_in_every_room(server, library):
    leave(library, "book.flac", 100)
    server.kill()
    (server.music / "book.flac").rename(server.music / "moved.flac")
    client = server.start()
    server.update(client)
    client("newpartition", "kitchen")
    client("partition", "kitchen")
    client("moveoutput", "null")
    assert start_of(client, "moved.flac") == 100


def test_a_book_resumes_when_the_queue_reaches_it(library):
    leave(library, "book.flac", 100)
    library("add", "song.flac", 0)
    library("seek", 0, 300.5)
    wait_for(lambda: library.status()["song"] == "1", "the book")
    assert 100 <= elapsed(library) < 140


def test_a_book_starts_anew_once_it_is_finished_or_wound_back(server, library):
    leave(library, "book.flac", 100)
    leave(library, "book.flac", 0)
    assert start_of(library, "book.flac") == 0
    leave(library, "book.flac", 100)
    client = server.restart(audio_output=output("null", sync="no"))
    client("play")
    wait_for(lambda: client.status()["state"] == "stop", "the end of the book")
    assert start_of(server.restart(audio_output=output("null")), "book.flac") == 0


@pytest.mark.parametrize("suffix", ["m4b", "mp3", "mka"])
def test_chapters_are_listed(server, scratch, suffix):
    chapter = "[CHAPTER]\nTIMEBASE=1/10\nSTART={}\nEND={}\ntitle={}\n"
    (scratch / "chapters").write_text(";FFMETADATA1\n" + chapter.format(0, 25, "Été") + chapter.format(25, 60, "Two"))
    encode(server.music / f"book.{suffix}", 6, "-i", scratch / "chapters", "-map_chapters", 1, source=SILENCE)
    found = server.start()("chapters", f"book.{suffix}").records("chapter")
    assert [(one["chapter"], one["start"], one["Title"]) for one in found] == [
        ("0", "0.000", "Été"),
        ("1", "2.500", "Two"),
    ]
    assert [round(float(one["end"]) * 2) for one in found] == [5, 12]


@pytest.mark.parametrize("suffix", ["flac", "ogg", "opus"])
def test_chapters_are_read_from_vorbis_comments(server, suffix):
    book = mutagen.File(encode(server.music / f"book.{suffix}", 6, source=SILENCE))
    book.update(CHAPTER001="00:00:00.000", CHAPTER001NAME="One", CHAPTER002="00:00:02.500", CHAPTER002NAME="Two")
    book.save()
    reply = server.start()("chapters", f"book.{suffix}")
    assert reply.values("Title") == ["One", "Two"]
    assert [round(float(end), 1) for end in reply.values("end")] == [2.5, 6]


def test_a_song_has_no_chapters_and_a_missing_one_is_an_error(library):
    assert library("chapters", "song.flac") == []
    for uri in "none.flac", "../song.flac", "/etc/passwd":
        with pytest.raises(Ack):
            library("chapters", uri)
