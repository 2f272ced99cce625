"""The data folder and the playlists on a small disk that is full or read-only."""

import contextlib
import errno
import shutil
from pathlib import Path

import pytest
from rig import Ack, Host, wait_for
from rig.storage import contents


class Disk:
    """A tmpfs that only its host sees at `path`. Tests reach it through `view`."""

    def __init__(self, host, path):
        self.host, self.path, self.view = host, path, Path(f"/proc/{host.id}/root{path}")
        path.mkdir()
        host.run("mount", "-t", "tmpfs", "-o", "size=8m", "none", path)

    def fill(self):
        with open(self.view / "ballast", "ab", buffering=0) as file, pytest.raises(OSError) as fault:
            while True:
                file.write(bytes(1 << 16))
        assert fault.value.errno == errno.ENOSPC

    def make_room(self):
        (self.view / "ballast").unlink()

    def remount(self, mode):
        self.host.run("mount", "-o", f"remount,bind,{mode}", self.path)


@pytest.fixture
def disk(server, scratch, songs):
    with contextlib.closing(Host(scratch / "host", None)) as host:
        disk = Disk(host, scratch / "disk")
        shutil.copytree(server.music / "Low", scratch / "usb")
        server.settings |= {"data_directory": disk.path / "data", "playlist_directory": disk.path / "playlists"}
        yield disk


@pytest.fixture
def client(server, songs, disk, scratch):
    client = server.start(host=disk.host)
    client("add", songs[0])
    client("save", "old")
    client("sticker", "set", "song", songs[0], "rating", "7")
    client("mount", "usb", scratch / "usb", "selected")
    server.wait_for_scan(client)
    return client


def leave_no_spare_log(server, disk):
    """A log that was used before has room of its own, in which writes would go on succeeding for a while."""
    server.stop()
    folder = disk.path / "data"
    for name in "user-data.sqlite", "index.sqlite":
        fold = f"import sqlite3; db = sqlite3.connect('{folder / name}'); db.execute('PRAGMA user_version'); db.close()"
        disk.host.run("/usr/bin/python3", "-c", fold)


def assert_changes_are_refused(client, songs, scratch, *causes):
    for request in [
        ("sticker", "set", "song", songs[0], "rating", "1"),
        ("sticker", "delete", "song", songs[0]),
        ("save", "new"),
        ("playlistadd", "old", songs[1], 0),
        ("mount", "other", scratch / "host"),
        ("unmount", "usb"),
        ("import", "usb/1.mp3"),
    ]:
        with pytest.raises(Ack) as refusal:
            client(*request)
        assert refusal.value.code == 52 and any(cause in refusal.value.message.lower() for cause in causes), request
    assert_old_data_is_whole(client, songs)


def assert_old_data_is_whole(client, songs):
    assert client("sticker", "list", "song", songs[0]).values("sticker") == ["rating=7"]
    assert client("listplaylists").values("playlist") == ["old"]
    assert client("listplaylist", "old").values("file") == songs[:1]
    assert client("listmounts").values("mount") == ["", "usb"]
    assert client("listall").values("file") == songs


def assert_music_plays(server, client, songs):
    client("add", songs[2])
    client("setvol", 33)
    client("play", 1)
    wait_for(lambda: float(client.status()["elapsed"]) > 0.1, "the song to play")
    server.wait_for_log("cannot save the queue and options, and will keep trying")


@pytest.mark.parametrize("fills", ["while running", "before the start"])
def test_a_full_disk_refuses_changes_but_plays_and_saves_later(server, client, songs, disk, scratch, fills):
    leave_no_spare_log(server, disk)
    if fills == "before the start":
        disk.fill()
    client = server.start(host=disk.host)
    disk.fill()
    assert_changes_are_refused(client, songs, scratch, "disk is full", "no space left")
    assert_music_plays(server, client, songs)
    assert [path.name for path in (disk.view / "playlists").iterdir()] == ["old.m3u"]

    disk.make_room()
    server.wait_for_log("have been saved again")
    server.kill()
    client = server.start(host=disk.host)
    assert (client.queue(), client.status()["volume"]) == ([songs[0], songs[2]], "33")
    assert_old_data_is_whole(client, songs)


def test_a_scan_on_a_full_disk_names_the_cause_and_succeeds_later(server, client, songs, disk):
    leave_no_spare_log(server, disk)
    client = server.start(host=disk.host)
    disk.fill()
    shutil.copy(server.music / songs[2], server.music / "new.mp3")
    client("update")
    server.wait_for_scan(client)
    assert "disk is full" in dict(client("importstatus"))["error"]
    assert_old_data_is_whole(client, songs)

    disk.make_room()
    client("update")
    server.wait_for_scan(client)
    assert sorted(client("listall").values("file")) == [*songs, "new.mp3"]


def test_an_addition_that_half_fits_leaves_the_playlist_as_it_was(client, songs, disk):
    disk.fill()
    with pytest.raises(Ack, match="No space left"):
        for _ in range(5000):
            before = (disk.view / "playlists/old.m3u").read_bytes()
            client("playlistadd", "old", songs[1])
    assert (disk.view / "playlists/old.m3u").read_bytes() == before


def test_a_first_start_on_a_full_disk_is_refused_and_spoils_nothing(server, songs, disk):
    disk.fill()
    assert "disk is full" in server.refusal(host=disk.host)
    disk.make_room()
    assert server.start(host=disk.host)("listall").values("file") == songs


@pytest.mark.quick
@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_read_only_disk_refuses_changes_but_plays(server, client, songs, disk, scratch, ending):
    getattr(server, ending)()
    disk.remount("ro")
    before = contents(disk.view / "data/user-data.sqlite")
    client = server.start(host=disk.host)
    assert_changes_are_refused(client, songs, scratch, "read-only")
    assert_music_plays(server, client, songs)
    server.stop()
    assert contents(disk.view / "data/user-data.sqlite") == before

    disk.remount("rw")
    assert_old_data_is_whole(server.start(host=disk.host), songs)
