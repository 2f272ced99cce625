"""Disks that are away, slow, hung or failing conclude nothing, and stall only what needs them."""

import contextlib
import os
import signal
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from rig import Host, make_song, make_tiny_song, run, wait_for

JPEG = b"\xff\xd8\xff\xe0 cover"
# Longer than a scan waits for a silent disk.
STALL_PATIENCE = 150


def files(client):
    return sorted(client("listall").values("file"))


def skipped(client):
    status = client("importstatus")
    return dict(zip(status.values("skipped"), status.values("reason"), strict=True))


def state(client):
    return client("sources").records("source")[0]["state"]


def fill(server, *uris):
    for uri in uris:
        make_tiny_song(server.music / uri, uri)
    return sorted(uris)


def start_with_all_queued(server, **settings):
    client = server.start(**settings)
    client("add", "")
    return client


@pytest.mark.quick
@pytest.mark.parametrize("moment", ["hang", "hang_open"], ids=["listing", "reading"])
def test_a_disk_that_is_unplugged_during_a_scan_loses_no_song(server, faults, scratch, moment):
    uris = fill(server, "1.flac", "2.flac", *(f"{folder}/{number}.flac" for folder in "abcde" for number in range(3)))
    client = start_with_all_queued(server)
    faults.set(moment, f"{server.music}/")
    client("rescan")
    faults.wait_until_held()
    server.music.rename(scratch / "away")
    server.music.mkdir()
    faults.clear(moment)
    server.wait_for_scan(client)
    assert files(client) == sorted(client.queue()) == uris
    assert "is offline" in server.log and "skipped 1.flac" not in server.log


@pytest.mark.quick
@pytest.mark.parametrize("failing", ["nas", "nas/a", "nas/a/1.flac"])
def test_what_answers_with_an_error_stays_and_its_neighbours_are_scanned(server, faults, failing):
    uris = fill(server, "own.flac", "nas/a/1.flac", "nas/a/2.flac")
    client = start_with_all_queued(server)
    faults.set("fail", server.music / failing)
    fill(server, "new.flac")
    server.update(client)
    assert (files(client), sorted(client.queue())) == (sorted([*uris, "new.flac"]), uris)
    assert "Input/output error" in skipped(client)[failing]


@pytest.mark.quick
def test_songs_behind_a_link_that_leads_nowhere_stay_until_it_is_removed(server, scratch):
    fill(server, "own.flac")
    make_tiny_song(scratch / "share/1.flac", 1)
    (server.music / "nas").symlink_to(scratch / "share")
    client = start_with_all_queued(server)
    (scratch / "share").rename(scratch / "away")
    for scope in "", "nas", "nas/1.flac":
        server.update(client, scope)
    assert files(client) == sorted(client.queue()) == ["nas/1.flac", "own.flac"]
    assert "its disk is away" in skipped(client)["nas"]
    (server.music / "nas").unlink()
    server.update(client)
    assert files(client) == client.queue() == ["own.flac"]


@pytest.mark.quick
@pytest.mark.parametrize(("name", "length"), [("a/1.flac", 0), ("a/1.flac", 20), ("b/disc.flac", 0), ("b/disc.cue", 0)])
def test_a_file_that_is_being_overwritten_keeps_its_song(server, name, length):
    fill(server, "a/1.flac", "b/disc.flac")
    (server.music / "b/disc.cue").write_text('FILE "disc.flac" WAVE\nTRACK 1 AUDIO\nINDEX 01 00:00:00\n')
    client = start_with_all_queued(server)
    whole = (server.music / name).read_bytes()
    for content in whole[:length], whole:
        (server.music / name).write_bytes(content)
        server.update(client)
        assert files(client) == client.queue() == ["a/1.flac", "b/disc.cue/track0001"]


@pytest.mark.quick
def test_an_emptied_cue_sheet_holds_back_only_its_own_tracks(server):
    fill(server, "b/disc.flac", "b/old.flac")
    (server.music / "b/disc.cue").write_text('FILE "disc.flac" WAVE\nTRACK 1 AUDIO\nINDEX 01 00:00:00\n')
    client = server.start()
    (server.music / "b/disc.cue").write_text("")
    (server.music / "b/old.flac").rename(server.music / "b/new.flac")
    server.update(client)
    assert files(client) == ["b/disc.cue/track0001", "b/new.flac"]


@pytest.mark.quick
def test_a_half_written_file_that_can_be_read_keeps_its_rating_and_place(server):
    song = make_song(server.music / "a.mp3", seconds=10, title="Whole")
    run("ffmpeg", "-v", "error", "-i", song.rename(server.home / "a.mp3"), "-c", "copy", "-write_xing", 0, song)
    client = start_with_all_queued(server)
    client("sticker", "set", "song", "a.mp3", "rating", 5)
    whole = song.read_bytes()
    for length in len(whole) // 4, len(whole) // 2, len(whole):
        song.write_bytes(whole[:length])
        server.update(client)
        assert (client.queue(), client("sticker", "list", "song", "a.mp3").values("sticker")) == (
            ["a.mp3"],
            ["rating=5"],
        )


@pytest.mark.quick
def test_a_wrong_clock_makes_it_forget_nothing(server, faults, scratch):
    fill(server, "own.flac", "usb/1.flac")
    client = server.start()
    client("sticker", "set", "song", "usb/1.flac", "rating", 5)
    (server.music / "usb").rename(scratch / "usb")
    for clock in 60, 4_000_000_000:
        faults.set("clock", clock)
        server.update(client)
    (scratch / "usb").rename(server.music / "usb")
    server.update(client)
    assert client("sticker", "get", "song", "usb/1.flac", "rating").values("sticker") == ["rating=5"]


def test_a_slow_share_is_not_offline(server, faults):
    server.scan_patience = STALL_PATIENCE
    # Listing them takes longer than a disk may be silent. None is imported, which spares the reading.
    fill(server, *(f"big/{number}.flac" for number in range(330)))
    faults.set("slow", server.music / "big")
    client = server.start(music_directory=None, source={"name": "nas", "path": server.music, "import": "selected"})
    assert len(client("searchpaths", "big").values("file")) == 330
    assert "warning" not in server.log


def test_a_source_that_answers_its_scan_counts_as_scanning_however_slow_its_top_is(server, faults):
    fill(server, "a/1.flac")
    faults.set("hang_open", server.music / "a")
    client = server.start(scanned=False)
    faults.wait_until_held()
    faults.set("hang", server.music)
    assert state(client) == "scanning"


def test_a_process_that_is_stopped_during_a_scan_does_not_blame_the_disk(server, faults):
    uris = fill(server, "a/1.flac")
    faults.set("hang_open", server.music / "a")
    client = server.start(scanned=False)
    faults.wait_until_held()
    server.process.send_signal(signal.SIGSTOP)
    # The passing of time is what is tested.
    assert signal.sigtimedwait([], 31) is None
    server.process.send_signal(signal.SIGCONT)
    assert state(client) == "scanning"
    faults.clear("hang_open")
    server.wait_for_scan(client)
    assert files(client) == uris and "warning" not in server.log


def test_a_scan_passes_a_hung_folder_by_and_returns_to_it(server, faults):
    server.scan_patience = STALL_PATIENCE
    uris = fill(server, "nas/1.flac", "local/1.flac")
    server.start()
    faults.set("hang", server.music / "nas")
    uris += fill(server, "local/2.flac")
    client = server.restart(auto_update="yes")
    server.update(client)
    assert files(client) == sorted(uris)
    assert (skipped(client), state(client), len(faults.held())) == ({"nas": "it does not respond"}, "online", 1)
    uris += fill(server, "nas/2.flac")
    faults.clear("hang")
    wait_for(lambda: files(client) == sorted(uris), "the folder to be scanned")


def test_more_hung_folders_than_threads_do_not_take_the_source_offline(server, faults):
    server.scan_patience = STALL_PATIENCE
    uris = fill(server, "local/1.flac", *(f"nas/{number}/1.flac" for number in range(3 * os.cpu_count() + 9)))
    client = server.start()
    faults.set("hang", f"{server.music}/nas/")
    uris += fill(server, "local/2.flac")
    server.update(client)
    assert files(client) == sorted(uris) and "offline" not in server.log


@pytest.mark.quick
@pytest.mark.parametrize("hung", ["nas", "Rock/Live/nas"])
def test_requests_for_a_hung_folder_leave_its_neighbours_alone(server, faults, hung):
    neighbours = [Path(hung).parent / "1.flac", Path(hung).parent / "local/1.flac"]
    fill(server, *neighbours, *(Path(f"{hung}/{number}/1.flac") for number in range(300)))
    for song in neighbours:
        (server.music / song).with_name("cover.jpg").write_bytes(JPEG)
    client = server.start()
    faults.set("hang", server.music / hung)
    waiting = [server.connect() for _ in range(300)]
    for number, other in enumerate(waiting):
        other.send("listfiles", f"{hung}/{number}")
    faults.wait_until_held(8)
    for song in neighbours:
        assert dict(client("albumart", song, 0))["binary"] == JPEG
    faults.clear("hang")
    assert all(other.read_reply().values("file") == ["1.flac"] for other in waiting)


def test_a_cover_on_a_hung_disk_is_refused_for_now(server, faults, web):
    fill(server, "nas/1.flac")
    (server.music / "nas/cover.jpg").write_bytes(JPEG)
    server.start()
    faults.set("hang", server.music / "nas")
    with pytest.raises(urllib.error.HTTPError, match="503"):
        urllib.request.urlopen(f"{web}/api/cover?uri=nas/1.flac", timeout=server.patience)
    faults.clear("hang")
    assert urllib.request.urlopen(f"{web}/api/cover?uri=nas/1.flac").read() == JPEG


def test_an_ignore_file_that_cannot_be_read_is_named(server, faults):
    uris = fill(server, "a/1.flac")
    (server.music / "a/.mpdignore").write_text("*.mp3")
    faults.set("fail", server.music / "a/.mpdignore")
    client = server.start()
    assert files(client) == uris and "Input/output error" in skipped(client)["a/.mpdignore"]


def test_changes_are_seen_at_both_paths_of_a_folder(server):
    fill(server, "real/1.flac")
    (server.music / "link").symlink_to("real")
    client = server.start(auto_update="yes")
    fill(server, "real/2.flac")
    wait_for(lambda: files(client) == ["link/1.flac", "link/2.flac", "real/1.flac", "real/2.flac"], "both")
    (server.music / "link").unlink()
    wait_for(lambda: files(client) == ["real/1.flac", "real/2.flac"], "the link to go")
    fill(server, "real/3.flac")
    wait_for(lambda: "real/3.flac" in files(client), "the folder to be still watched")


@pytest.mark.parametrize("mount_point", ["", "usb"], ids=["the source", "inside the source"])
def test_a_disk_keeps_its_songs_while_unmounted_and_is_watched_again_afterwards(server, scratch, mount_point):
    disk = server.music / mount_point
    disk.mkdir(exist_ok=True)
    with contextlib.closing(Host(scratch / "host", None)) as host:

        def plug_in(*names):
            host.run("mount", "-t", "tmpfs", "none", disk)
            add(*names)

        def add(*names):
            for name in names:
                make_tiny_song(Path(f"/proc/{host.id}/root{disk}/a/{name}.flac"), name)

        def becomes(*names):
            expected = [os.path.join(mount_point, f"a/{name}.flac") for name in names]
            wait_for(lambda: files(client) == expected, lambda: f"{expected}, not {files(client)}")

        plug_in(1)
        client = start_with_all_queued(server, host=host, auto_update="yes")
        host.run("umount", disk)
        server.wait_for_log("Its songs stay")
        server.wait_for_scan(client)
        assert files(client) == client.queue() != []
        plug_in(1, 2)
        becomes(1, 2)
        add(3)
        becomes(1, 2, 3)
        assert len(client.queue()) == 1


def test_the_threads_of_a_source_end_with_its_mount(server, scratch):
    def threads():
        names = []
        for task in Path(f"/proc/{server.process.pid}/task").iterdir():
            with contextlib.suppress(OSError):
                names.append((task / "comm").read_text().strip())
        return [name for name in names if name in ("scan", "offline")]

    make_song(scratch / "usb/1.flac")
    client = server.start(music_directory=None, source_roots=scratch)
    client("mount", "usb", scratch / "usb")
    client("sourceset", "usb", "keep_offline", "yes")
    wait_for(lambda: set(threads()) == {"scan", "offline"}, "the threads to start")
    client("unmount", "usb")
    wait_for(lambda: not threads(), lambda: f"{threads()} to end")


def test_a_slow_share_gets_many_reads_at_once(server, faults):
    uris = fill(server, *(f"{number:03}/1.flac" for number in range(150)))
    faults.set("slow", f"{server.music}/")
    client = server.start(scanned=False)

    def scan_threads():
        names = []
        for thread in Path(f"/proc/{server.process.pid}/task").iterdir():
            with contextlib.suppress(OSError):
                names.append((thread / "comm").read_text())
        return names.count("scan\n")

    wait_for(lambda: scan_threads() >= 24, "the scan to widen")
    server.wait_for_scan(client)
    assert files(client) == uris
