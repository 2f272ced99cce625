"""Mounting, picking, offline copies and automatic updates."""

import os
import re
import shutil
import signal

import pytest
from rig import Ack, end, make_song, opened_files, output, run, samples, spawn, wait_for

FILES = ["Rock/Beatles/Abbey Road/1.flac", "Rock/Beatles/Help/1.flac", "Rock/Other/abbey.flac", "Jazz/blue.flac"]
JPEG = b"\xff\xd8\xff\xe0 cover"


@pytest.fixture
def disk(server, scratch):
    folder = scratch / "media/disk"
    for name in FILES:
        make_song(folder / name, title=name)
    (folder / "Jazz/cover.jpg").write_bytes(JPEG)
    (folder / "Jazz/taxes.pdf").write_text("private")
    server.settings["source_roots"] = folder.parent
    return folder


def files(server, client):
    server.wait_for_scan(client)
    return sorted(client("listall").values("file"))


def source(client, name):
    return next(record for record in client("sources").records("source") if record["source"] == name)


def code_of(client, *request):
    with pytest.raises(Ack) as refusal:
        client(*request)
    return refusal.value.code


def test_source_blocks_appear_beside_the_music_directory(server, songs, disk):
    client = server.start(source={"name": "Disk", "path": disk})
    assert client("lsinfo").values("directory") == ["Björk", "Disk", "Low"]
    assert (source(client, "")["songs"], source(client, "Disk")["songs"]) == ("3", "4")
    assert "last_scan" in source(client, "Disk")
    assert code_of(client, "unmount", "Disk") == 2


@pytest.mark.quick
def test_a_mount_lasts_and_its_songs_keep_their_stickers_over_an_unmount(server, songs, disk):
    client = server.start()
    client("add", "")
    client("play")
    client("mount", "usb", f"file://{disk}")
    everything = sorted(songs + [f"usb/{name}" for name in FILES])
    assert files(server, client) == everything
    assert client.status()["state"] == "play"
    client("sticker", "set", "song", "usb/Jazz/blue.flac", "rating", "9")
    assert client("listfiles", "usb/Jazz").values("file") in (["blue.flac", "cover.jpg"], ["cover.jpg", "blue.flac"])
    server.kill()
    client = server.start()
    assert client("listmounts").values("mount") == ["", "usb"]
    client("unmount", "usb")
    assert files(server, client) == sorted(songs)
    assert client("searchpaths", "abbey") == []
    client("mount", "usb", f"file://{disk}")
    assert files(server, client) == everything
    assert client("sticker", "get", "song", "usb/Jazz/blue.flac", "rating") == [("sticker", "rating=9")]


def test_over_tcp_only_source_roots_can_be_seen_or_mounted(server, disk, songs, scratch):
    (disk.parent / "escape").symlink_to(scratch)
    client = server.start()
    assert client("listroots").values("directory") == [str(disk.parent)]
    assert client("listroots", disk).values("directory") == [f"{disk}/Jazz", f"{disk}/Rock"]
    for outside in (scratch, disk / "../..", disk.parent / "escape", "/no/such"):
        assert code_of(client, "listroots", outside) == code_of(client, "mount", "x", f"file://{outside}") == 4
    for name in ("Low", "a/b", "..", ""):
        assert code_of(client, "mount", name, f"file://{disk}") == 2
    (scratch / "elsewhere").mkdir()
    server.connect(server.socket)("mount", "x", f"file://{scratch}/elsewhere")


@pytest.mark.parametrize("password", [None, "secret"])
def test_another_machine_needs_a_password_to_change_sources(server, disk, network, password):
    everything = "read,add,control,admin"
    settings = {"password": f"{password}@{everything}", "default_permissions": everything} if password else {}
    server.start(host=network.alpha, bind_to_address=["any", server.socket], **settings)

    def ask(*lines):
        command = [*network.beta.prefix, "nc", "-N", network.alpha.address, server.port]
        return run(*command, input="".join(line + "\n" for line in lines)).splitlines()[1:]

    for request in (f"mount usb file://{disk}", "listroots", 'sourceset "" import selected', "import x", "unmount x"):
        assert ask(request)[0].startswith("ACK [4@0]")
    assert not [line for line in ask("sources") if line.startswith("path")]
    assert ask("password wrong", "listroots")[1].startswith("ACK [4@0]")
    password = password or re.search(r"Setup code: (\w+)", server.log)[1]
    assert ask(f"password {password}", f"mount usb file://{disk}") == ["OK", "OK"]


@pytest.mark.quick
def test_paths_are_searched_before_any_file_is_opened_and_picks_are_imported(server, disk):
    client = server.start()
    with opened_files(disk) as opened:
        client("mount", "usb", f"file://{disk}", "selected")
        assert files(server, client) == []
    assert opened == set()
    assert client("searchpaths", "abb") == [
        ("directory", "usb/Rock/Beatles/Abbey Road"),
        ("file", "usb/Rock/Other/abbey.flac"),
        ("file", "usb/Rock/Beatles/Abbey Road/1.flac"),
    ]
    assert client("searchpaths", "hel beat", "window", "0:1") == [("directory", "usb/Rock/Beatles/Help")]
    assert client("searchpaths", "taxes") == []

    assert "updating_db" in dict(client("import", "usb/Rock/Beatles", "usb/Jazz/blue.flac"))
    assert files(server, client) == sorted(f"usb/{FILES[index]}" for index in (0, 1, 3))
    client("unimport", "usb/Rock/Beatles/Help", "usb/Jazz/blue.flac")
    assert files(server, client) == [f"usb/{FILES[0]}"]
    for new in ("Rock/Beatles/Revolver/1.flac", "Jazz/red.flac"):
        make_song(disk / new)
    client = server.restart()
    client("update")
    assert files(server, client) == [f"usb/{FILES[0]}", "usb/Rock/Beatles/Revolver/1.flac"]
    client("sourceset", "usb", "import", "all")
    assert len(files(server, client)) == 6
    assert code_of(client, "import", "usb/absent") == 50
    assert code_of(client, "sourceset", "usb", "import", "some") == 2


def test_importstatus_names_what_was_skipped_and_why(server, songs):
    (server.music / "broken.flac").write_bytes(b"")
    status = dict(server.start()("importstatus"))
    assert (status["phase"], status["files_done"], status["files_total"]) == ("done", "4", "4")
    assert status["skipped"] == "broken.flac" and "empty" in status["reason"]


@pytest.fixture
def importing(server, many_songs):
    """A client whose import of a large source is under way."""
    folder, server.settings["music_directory"] = server.music, None
    client = server.start(source={"name": "big", "path": folder, "import": "selected"})
    client("import", "big")
    wait_for(lambda: dict(client("stats"))["songs"] != "0", "the first songs")
    assert dict(client("importstatus"))["phase"] == "reading"
    return client


def test_an_interrupted_import_goes_on_after_a_restart(server, importing, many_songs):
    server.kill()
    assert len(files(server, server.start())) == many_songs


def test_a_cancelled_import_is_undone(server, importing):
    importing("importcancel")
    assert files(server, importing) == []
    assert files(server, server.restart()) == []


@pytest.mark.quick
def test_offline_copies_play_while_the_source_is_away(server, disk, scratch):
    capture, expected = scratch / "capture", samples(disk / FILES[3])
    settings = {"name": "nas", "path": disk, "keep_offline": "yes"}
    client = server.start(source=settings, audio_output=output("pipe", command=f"cat >> {capture}"))
    wait_for(lambda: len(list(server.data.glob("offline/*/[!.]*"))) == len(FILES) + 1, "the songs and the cover")
    server.stop()
    disk.rename(scratch / "away")
    client = server.start()
    wait_for(lambda: source(client, "nas")["offline_files"] == "4", "the count of copies")
    assert source(client, "nas")["state"] == "offline"
    assert dict(client("albumart", "nas/Jazz/blue.flac", 0))["binary"] == JPEG
    client("add", "nas/Jazz")
    client("play")
    wait_for(lambda: capture.exists() and capture.read_bytes() == expected, "the song")
    client("sourceset", "nas", "keep_offline", "no")
    wait_for(lambda: not list(server.data.glob("offline/*")), "the copies to go")


def test_offline_copies_stay_within_their_limit(server, scratch):
    for number in range(3):
        make_song(scratch / f"disk/{number}.flac", seconds=2.5)
    client = server.start(source={"name": "d", "path": scratch / "disk", "keep_offline": "yes"}, offline_size_limit=1)
    wait_for(lambda: "offline_size_limit" in source(client, "d").get("offline_error", ""), "the limit")
    assert (source(client, "d")["offline_files"], source(client, "d")["offline_missing"]) == ("2", "1")
    assert len(list(server.data.glob("offline/*/*"))) == 2


def test_auto_update_follows_new_moved_and_deleted_files(server, songs):
    client = server.start(auto_update="yes")
    client("add", "Low")

    def becomes(expected):
        wait_for(lambda: files(server, client) == sorted(expected), lambda: str(files(server, client)))

    make_song(server.music / "New/Deep/1.flac")
    becomes([*songs, "New/Deep/1.flac"])
    (server.music / "Low").rename(server.music / "New/Deep/Low")
    shutil.rmtree(server.music / "Björk")
    becomes(["New/Deep/1.flac", "New/Deep/Low/1.mp3"])
    assert client.queue() == ["New/Deep/Low/1.mp3"]
    make_song(server.music / "New/Deep/Low/2.flac")
    becomes(["New/Deep/1.flac", "New/Deep/Low/1.mp3", "New/Deep/Low/2.flac"])


def test_running_out_of_watches_is_said_clearly(server, songs):
    script = 'echo 2 > /proc/sys/user/max_inotify_watches && exec "$@"'
    server.settings["auto_update"] = "yes"
    server.launch(wrapper=["unshare", "--map-root-user", "sh", "-c", script, "sh"])
    server.wait_for_log("fs.inotify.max_user_watches")
    server.wait_for_log("Scan finished: 3 read")


def test_a_hung_mount_stalls_only_what_needs_it(server, songs, disk, scratch):
    mount = scratch / "fuse"
    mount.mkdir()
    options = "attr_timeout=0,entry_timeout=0"
    daemon = spawn("bindfs", "-f", "--no-allow-other", "-o", options, disk, mount, log=scratch / "bindfs.log")
    try:
        wait_for(lambda: os.path.ismount(mount), lambda: (scratch / "bindfs.log").read_text())
        client = server.start(source={"name": "nas", "path": mount})
        daemon.send_signal(signal.SIGSTOP)
        stalled = [server.connect() for _ in range(40)]
        for other in stalled:
            other.send("listfiles", "nas/Jazz")
        client("update", "nas")
        client("add", "nas")
        client("play")
        assert source(client, "nas")["reason"] == "it does not respond"
        assert client("search", "title", "jazz").values("file") == ["nas/Jazz/blue.flac"]
        assert client("readcomments", songs[0]).values("title") == ["Army of Me"]
        client("save", "mix")
        client("playid", dict(client("addid", songs[0]))["Id"])
        wait_for(lambda: float(client.status()["elapsed"]) > 0, "a song of another source to play")
        daemon.send_signal(signal.SIGCONT)
        assert all("blue.flac" in other.read_reply().values("file") for other in stalled)
        assert len(files(server, client)) == len(songs) + len(FILES)
    finally:
        daemon.send_signal(signal.SIGCONT)
        run("fusermount3", "-uz", mount)
        end(daemon)
