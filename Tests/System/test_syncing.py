"""When the server waits for the disk that holds its own files, and what it says when that disk fails."""

import os
import sqlite3
import threading
from pathlib import Path

import pytest
from rig import Ack, make_song, run, wait_for

pytestmark = pytest.mark.quick


def test_no_command_waits_for_a_sync_that_it_does_not_need(server, faults, client, songs):
    client("add", "")
    for name in "old", "kept":
        client("save", name)
    faults.set("hang_sync", "/")
    client("setvol", 10)
    faults.wait_until_held()
    for command in "play", "pause 1", "setvol 50", "move 2 0", "random 1", "rename old new", "save new append":
        client(command)
    client("sticker", "set", "song", songs[0], "rating", 5)
    for name in "new", "another":
        client("playlistadd", name, "Björk")
    client("playlistclear", "another")
    client("rm", "new")
    server.connect().send("playlistadd", "kept", songs[0], 0)
    wait_for(lambda: any(".nightjar-" in path for path in faults.held()), "a change to wait for the disk")
    assert client("listplaylist", "kept").values("file") == songs
    server.kill()
    faults.clear("hang_sync")
    client = server.start()
    assert (client.status()["volume"], client("listplaylists").values("playlist")) == ("50", ["another", "kept"])


def test_a_failed_sync_of_the_user_data_is_logged_and_is_not_blamed_on_the_music(server, faults, client):
    faults.set("fail_sync", server.data)
    client("setvol", 10)
    server.wait_for_log(f"cannot sync {server.data}/user-data.sqlite-wal to its disk: Input/output error")
    make_song(server.music / "new.flac")
    server.update(client)
    assert "cannot sync" in dict(client("importstatus"))["error"]
    assert "offline" not in server.log
    faults.clear("fail_sync")
    server.update(client)
    assert client("lsinfo", "new.flac")


def test_a_failed_sync_of_a_playlist_is_reported(server, faults, client, songs):
    client("playlistadd", "mix", "")
    faults.set("fail_sync", server.playlists)
    with pytest.raises(Ack, match="mix.m3u: Input/output error"):
        client("playlistdelete", "mix", 0)
    assert client("listplaylist", "mix").values("file") == songs
    client("rename", "mix", "new")
    for path in server.playlists, server.playlists / "new.m3u":
        server.wait_for_log(f"cannot sync {path} to its disk: Input/output error")


def test_a_data_folder_on_nfs_is_named_at_the_start(server, faults, songs):
    faults.set("nfs", server.data)
    server.start()
    assert f"cannot lock the data folder {server.data}: No locks available" in server.log
    assert f"{server.data} is on NFS, a network file system, where SQLite's write-ahead log" in server.log


def test_each_database_has_one_connection_that_can_write(server, client, songs):
    """So no checkpoint can meet a commit."""
    client("sticker", "set", "song", songs[0], "rating", 5)
    client("list", "artist", "group", "album")
    process = Path(f"/proc/{server.process.pid}")
    writable = []
    for link in (process / "fd").iterdir():
        if link.resolve().suffix == ".sqlite":
            flags = (process / "fdinfo" / link.name).read_text().split("flags:")[1].split()[0]
            writable += [link.resolve().name] * (int(flags, 8) & os.O_ACCMODE != os.O_RDONLY)
    assert sorted(writable) == ["index.sqlite", "user-data.sqlite"]


def test_a_backup_has_every_playlist_although_they_are_being_renamed(server, client, songs, scratch):
    for number in range(30):
        (server.playlists / f"{number}-0.m3u").write_text(f"{songs[0]}\n" * 5000)
    is_done = threading.Event()

    def rename():
        turn = 0
        while not is_done.wait(0.002):
            number, count = turn % 30, turn // 30
            client("rename", f"{number}-{count}", f"{number}-{count + 1}")
            turn += 1

    renamer = threading.Thread(target=rename)
    renamer.start()
    try:
        for _ in range(5):
            run(*server.command("backup", scratch / "backup", server.config), env=server.environment)
            with sqlite3.connect(scratch / "backup") as backup:
                names = [name for (name,) in backup.execute("SELECT file_name FROM playlist_files")]
            backup.close()
            assert sorted(int(name.split(b"-")[0]) for name in names) == list(range(30))
    finally:
        is_done.set()
        renamer.join()
