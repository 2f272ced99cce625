"""nightjar backup and nightjar restore."""

import contextlib
import itertools
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig import encode, free_port, make_song, output, run, wait_for
from rig.listenbrainz import TOKEN, ListenBrainz
from rig.storage import contents, copy_of, damage_table, execute

pytestmark = pytest.mark.quick


def upkeep(server, action, file):
    return run(*server.command(action, file, server.config), env=server.environment)


def refusal(server, *arguments):
    done = subprocess.run(server.command(*arguments), env=server.environment, capture_output=True, text=True)
    assert done.returncode == 1
    return done.stderr


@pytest.fixture
def backup(server, client, songs, scratch):
    client("add", "")
    client("save", "Björk's")
    client("repeat", 1)
    client("sticker", "set", "song", songs[0], "rating", "7")
    assert "1 playlist" in upkeep(server, "backup", scratch / "backup")
    return scratch / "backup"


def assert_restored(client, songs):
    assert client.queue() == client("listplaylist", "Björk's").values("file") == songs
    assert client.status()["repeat"] == "1"
    assert client("sticker", "find", "song", "", "rating") == [("file", songs[0]), ("sticker", "rating=7")]


def test_a_restore_brings_all_back_and_keeps_what_it_replaces(server, client, songs, backup):
    make_song(server.music / "later.flac")
    client("update")
    server.wait_for_scan(client)
    client("sticker", "set", "song", "later.flac", "rating", "1")
    client("clear")
    client("playlistdelete", "Björk's", 0)
    client("playlistadd", "later", songs[0])
    edited = (server.playlists / "Björk's.m3u").read_bytes()
    assert "already using" in refusal(server, "restore", backup, server.config)
    server.kill()

    kept = server.data / "replaced-1"
    assert str(kept) in upkeep(server, "restore", backup)
    client = server.start()
    assert_restored(client, songs)
    assert sorted(client("listall").values("file")) == [*songs, "later.flac"]
    assert client("listplaylist", "later").values("file") == songs[:1]
    assert (kept / "playlists/Björk's.m3u").read_bytes() == edited
    with copy_of(kept / "user-data.sqlite") as replaced:
        assert sorted(replaced.execute("SELECT value FROM stickers")) == [(b"1",), (b"7",)]


def test_a_backup_moves_to_another_machine(server, songs, backup, make_server):
    other = make_server("other")
    shutil.copytree(server.music, other.music, dirs_exist_ok=True)
    folder = f"--set=data_directory={other.home}/elsewhere"
    run(*other.command("restore", backup, other.config, folder), env=other.environment)
    assert_restored(other.start(other.config, folder), songs)


def test_a_restore_replaces_damaged_data_and_a_backup_of_it_fails(server, songs, backup):
    server.stop()
    damage_table(server.data / "user-data.sqlite", "stickers")
    good = backup.read_bytes()
    assert "cannot back up" in refusal(server, "backup", backup, server.config)
    assert backup.read_bytes() == good
    upkeep(server, "restore", backup)
    assert_restored(server.start(), songs)


def test_a_backup_of_a_busy_server_is_of_one_moment(server, client, songs, backup):
    def write():
        for number in itertools.takewhile(lambda _: not copies, itertools.count()):
            for name in "ab":
                client("sticker", "set", "song", songs[0], name, number)
            written.append(number)

    def take():
        count = len(written)
        wait_for(lambda: len(written) > count, "more writes")
        upkeep(server, "backup", backup)
        assert execute(backup, "PRAGMA integrity_check") == [("ok",)]
        return dict(execute(backup, "SELECT name, CAST(value AS INTEGER) FROM stickers"))

    copies, written = [], []
    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        try:
            copies = [take() for _ in range(5)]
        finally:
            copies = copies or [None]
    writer.result()
    assert all(copy[b"a"] - copy[b"b"] in (0, 1) for copy in copies)
    assert copies[-1][b"a"] > copies[0][b"a"]


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda path: path.write_text("notes"), "is not a backup"),
        (lambda path: path.write_bytes(path.read_bytes()[:30_000]), "is damaged"),
        (lambda path: damage_table(path, "stickers"), "is damaged"),
        (lambda path: execute(path, "PRAGMA user_version = 99"), "newer Nightjar"),
        (lambda path: execute(path, "UPDATE playlist_files SET file_name = '../out.m3u'"), "impossible name"),
        (lambda path: path.unlink(), "No such file"),
    ],
)
def test_a_bad_backup_changes_nothing(server, backup, spoil, message):
    server.stop()
    before = contents(server.data / "user-data.sqlite"), sorted(server.home.rglob("*"))
    spoil(backup)
    assert message in refusal(server, "restore", backup, server.config)
    assert (contents(server.data / "user-data.sqlite"), sorted(server.home.rglob("*"))) == before


def test_a_backup_overwrites_no_other_file(server, client, scratch):
    (scratch / "notes").write_text("mine")
    for path in scratch / "notes", server.data / "user-data.sqlite", scratch:
        assert "is not a backup" in refusal(server, "backup", path, server.config)
    assert (scratch / "notes").read_text() == "mine"


def test_mistakes_are_explained(server, scratch):
    assert "needs a file" in refusal(server, "backup")
    assert f"there is no data in {server.data}" in refusal(server, "backup", scratch / "backup", server.config)
    assert not server.data.exists()
    assert "nightjar restore FILE" in run(*server.command("--help"))


def test_a_song_that_has_vanished_since_the_backup_is_missing_until_it_returns(server, songs, backup, scratch):
    server.stop()
    (server.music / songs[0]).rename(scratch / "away.flac")
    upkeep(server, "restore", backup)
    client = server.start()
    assert (client.queue(), client("sticker", "find", "song", "", "rating")) == (songs[1:], [])
    (scratch / "away.flac").rename(server.music / "back.flac")
    client("update")
    server.wait_for_scan(client)
    assert client("sticker", "get", "song", "back.flac", "rating").values("sticker") == ["rating=7"]


def test_a_backup_holds_all_that_listening_has_made(server, scratch):
    encode(server.music / "song.flac", 11, "-ar", 8000, artist="Vela", title="Tide", album="Sea")
    encode(server.music / "book.flac", 100, source="anullsrc=r=8000", genre="Audiobook")
    port = free_port()
    scrobbler = {"url": f"http://127.0.0.1:{port}", "token": TOKEN}
    client = server.start(audio_output=output("null", sync="no"), scrobbler=scrobbler)
    client("playnow", "uri", "song.flac")
    wait_for(lambda: client("sticker", "list", "song", "song.flac"), "the play to be counted")
    client = server.restart(audio_output=output("null"))
    changes = [
        "add book.flac", "seek 1 50", "clear", "tagset song.flac Title Ebb", "smartsave Heard \"(played-since '1d')\"",
        "randommode album", "autoplay albums \"(genre == 'Jazz')\"",
    ]  # fmt: skip
    for request in changes:
        client(request)
    questions = "history", "listalbums", "listartists", "smartinfo", "listplaylist Heard", "playoptions"
    questions += ("sticker list song song.flac",)
    before = [client(question) for question in questions]
    upkeep(server, "backup", scratch / "backup")
    server.stop()
    shutil.rmtree(server.data)
    upkeep(server, "restore", scratch / "backup")

    with contextlib.closing(ListenBrainz(port)) as service:
        client = server.start()
        assert all(before) and [client(question) for question in questions] == before
        client("playnow", "uri", "book.flac")
        assert float(client.status()["elapsed"]) >= 50
        wait_for(lambda: service.titles == ["Tide"], "the listen that was waiting")
