"""The data folder and the backup of every release open whole. formats/README.md describes the samples."""

import json
import re
import shutil
import tarfile
from pathlib import Path

import pytest
from rig import PROGRAM, run, wait_for
from rig.releases import lasting_reply, sample_host

pytestmark = pytest.mark.quick

FORMATS = Path(__file__).parent / "formats"
ARCHIVES = sorted(FORMATS.glob("*.tar.xz"))
# The releases that read less from a file than the present one does.
READ_IN_ANOTHER_WAY = {"1.0.0"}
LONG = "Shelf/Björk/long.flac"


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.name.removesuffix(".tar.xz"))
def sample(request, scratch):
    """The folder of an unpacked sample."""
    folder = scratch / request.param.name.removesuffix(".tar.xz")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def host(server, sample):
    with sample_host(server, sample) as host:
        yield host


def key_of(line):
    return line.partition(": ")[0]


def recorded_replies(sample, shelf="Shelf"):
    """Pairs of a request and the lines of the release's reply, with the songs' top folder named `shelf`."""
    return json.loads((sample / "replies.json").read_text().replace("Shelf", shelf))


def assert_replies(client, replies):
    # A later release may add keys to a reply.
    known_keys = {key_of(line) for _, lines in replies for line in lines} | {"error"}
    for request, expected in replies:
        assert [line for line in lasting_reply(client, request) if key_of(line) in known_keys] == expected, request


def assert_whole(client, sample):
    assert_replies(client, recorded_replies(sample))


def move_the_shelf(sample):
    """This must come before any scan, which would store today's hashes in place of the release's."""
    (sample / "disks/music/Shelf").rename(sample / "disks/music/Stand")


def restore(server, sample):
    """As on a new machine, which has the music and the backup but no data folder."""
    shutil.rmtree(server.data)
    run(*server.command("restore", sample / "backup", server.config), env=server.environment)


def test_the_present_release_has_a_sample():
    version = run(PROGRAM, "--version").split()[1]
    assert FORMATS / f"{version}.tar.xz" in ARCHIVES


def test_the_data_folder_opens_whole_and_its_songs_are_read_again_once(server, sample, host):
    assert_whole(server.start(host=host), sample)
    server.stop()
    was_read_again = bool(re.search(r"Scan finished: [1-9]\d* read, 0 removed, 0 skipped", server.log))
    assert was_read_again == (sample.name in READ_IN_ANOTHER_WAY)
    assert "warning" not in server.log and "update: added" not in server.log
    assert_whole(server.start(host=host, scanned=False), sample)
    server.stop()
    assert "Scan" not in server.log


def test_the_queue_and_the_player_are_as_the_sample_was_made(server, host):
    client = server.start(host=host)
    queue = client("playlistinfo").records()
    assert (queue[1]["file"], queue[2]["Prio"], queue[3]["Title"]) == (LONG, "9", "Night radio")
    assert queue[4]["Range"] == "5.000-20.000"
    assert {"state": "pause", "song": "1", "elapsed": "12.000", "volume": "42"}.items() <= client.status().items()
    client("play")
    wait_for(lambda: float(client.status()["elapsed"]) > 12, "the song to go on")


def test_an_update_finds_every_file_unchanged(server, sample, host):
    client = server.start(host=host)
    server.update(client)
    server.wait_for_log("Scan finished: 0 read, 0 removed, 0 skipped")
    assert_whole(client, sample)


def test_songs_keep_their_identities_over_a_rescan(server, sample, host):
    client = server.start(host=host)
    client("rescan")
    server.wait_for_scan(client)
    assert_whole(client, sample)


def test_moved_songs_are_recognised_by_the_hashes_in_the_data_folder(server, sample, host):
    move_the_shelf(sample)
    client = server.start(host=host)
    server.update(client)
    assert_replies(client, recorded_replies(sample, shelf="Stand"))


def test_moved_songs_are_recognised_by_the_hashes_in_the_backup(server, sample, host):
    restore(server, sample)
    move_the_shelf(sample)
    assert_replies(server.start(host=host), recorded_replies(sample, shelf="Stand"))


@pytest.mark.parametrize("origin", ["data folder", "backup"])
def test_a_vanished_song_returns_with_its_sticker_and_date(server, sample, host, origin):
    if origin == "backup":
        restore(server, sample)
    (sample / "vanished.flac").rename(sample / "disks/music/returned.flac")
    client = server.start(host=host)
    server.update(client)
    assert client("sticker", "list", "song", "returned.flac") == [("sticker", "origin=vanished.flac")]
    assert client("lsinfo", "returned.flac").values("Added") == [(sample / "vanished-added.txt").read_text()]


def test_the_offline_copy_stands_in_for_its_source(server, sample, host):
    shutil.rmtree(sample / "disks/nas")
    client = server.start(host=host)
    assert client("readcomments", "nas/copied.flac").values("title") == ["copied"]


def test_the_backup_restores_whole(server, sample, host):
    restore(server, sample)
    assert_whole(server.start(host=host), sample)


def test_a_releases_songs_get_albums(server, host):
    client = server.start(host=host)
    ids = client("listalbums").values("albumid")
    in_albums = [file for id in ids for file in client("find", f"(albumid == '{id}')").values("file")]
    assert sorted(in_albums) == sorted(client("listall").values("file")) != []


def test_apps_see_the_sizes_of_a_releases_songs(server, sample, host):
    shutil.rmtree(sample / "disks/nas")
    secret = server.start(host=host, web_port=6680)("keyadd", "phone").values("key")[0]
    reply = host.run("curl", "-s", f"127.0.0.1:6680/rest/search3?apiKey={secret}&f=json&songCount=99")
    sizes = {song["path"]: song["size"] for song in json.loads(reply)["subsonic-response"]["searchResult3"]["song"]}
    assert sizes[LONG] == (sample / "disks/music" / LONG).stat().st_size
    # Its source is away, so it could not be read again. Amperfy hides a song of no size.
    assert sizes["nas/copied.flac"] > 0
