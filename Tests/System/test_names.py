import os
import shutil

import pytest
from rig import make_song


@pytest.fixture
def put(server, scratch):
    song = make_song(scratch / "song.flac", seconds=0.1)

    def put(*uris):
        for uri in uris:
            (server.music / uri).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(song, server.music / uri)

    return put


def songs_of(client):
    return sorted(client("listall").values("file"))


def test_any_printable_name_works_everywhere(server, put):
    names = ["what?", "#1", "100%25", "\"a\" 'b'", "back\\slash", " space ", "東京", "שלום", "🎵", "e\u0301", "x" * 250]
    uris = sorted(f"{name}/{name}.flac" for name in names)
    put(*uris)
    client = server.start()
    assert songs_of(client) == uris
    for uri in uris:
        client("add", uri)
        client("readcomments", uri)
    client("save", "all")
    client("load", "all")
    assert client.queue() == uris * 2


def test_names_that_no_reply_can_carry_are_skipped_with_a_reason(server, put):
    bad = [os.fsdecode(b"caf\xe9"), "two\nOK", "two\rlines"]
    put("good.flac", *(f"{name}.flac" for name in bad), *(f"{name}/a.flac" for name in bad))
    for name in [*bad, "good"]:
        for folder in (server.music, server.playlists):
            (folder / f"{name}.m3u").write_text("good.flac\n")
    client = server.start()
    assert songs_of(client) == ["good.flac"]
    assert client("listplaylists").values("playlist") == ["good"]
    assert sorted(client("lsinfo").values("playlist")) == ["good", "good.m3u"]
    assert sorted(value for key, value in client("listfiles") if key in ("file", "directory")) == [
        "good.flac",
        "good.m3u",
    ]
    assert (server.log.count("is not UTF-8"), server.log.count("has a line break")) == (4, 8)


def test_a_leading_dot_hides_only_housekeeping(server, put):
    music = ["...And Justice/a.flac", ".38 Special/a.flac"]
    others = [".hack/a.flac", "._a.flac", ".Trash-1000/a.flac", ".stversions/a.flac"]
    put(*music, *others, *(f"../usb/{uri}" for uri in music + others))
    client = server.start(source={"name": "usb", "path": server.home / "usb"})
    assert songs_of(client) == [*music, ".hack/a.flac", *(f"usb/{uri}" for uri in music)]


def test_pipes_and_broken_files_cost_only_themselves(server, put):
    put("a/good.flac")
    for name in ("pipe.flac", "pipe.cue", "pipe.m3u", "cover.jpg", ".mpdignore"):
        os.mkfifo(server.music / "a" / name)
    os.mkfifo(server.playlists / "pipe.m3u")
    (server.music / "a/empty.mp3").touch()
    (server.music / "a/headless.flac").write_text("no header")
    client = server.start()
    assert songs_of(client) == ["a/good.flac"]
    assert "skipped a/empty.mp3" in server.log and "skipped a/headless.flac" in server.log
    for request in ("albumart a/good.flac 0", "load pipe", "load a/pipe.m3u", "readcomments a/pipe.flac"):
        client.write(request + "\n")
        assert client.read_line().startswith("ACK [50@0]"), request
    assert client("listplaylists") == []


def test_links_in_circles_end(server, put):
    put(*(f"{n}/a.flac" for n in range(3)))
    for name, target in [("self", "self"), ("0/up", ".."), ("0/here", "."), ("gone.flac", "nowhere")]:
        (server.music / name).symlink_to(target)
    for one in range(12):
        (server.music / f"web/{one}").mkdir(parents=True)
    for one in range(12):
        for step in range(1, 6):
            (server.music / f"web/{one}/{step}").symlink_to(f"../{(one + step) % 12}")
    assert songs_of(server.start()) == ["0/a.flac", "1/a.flac", "2/a.flac"]
    assert "more than 3 links" in server.log


def test_deep_folders_are_read_until_their_path_is_too_long(server, put):
    deep = "d/" * 300 + "a.flac"
    put(deep)
    folder = os.open(server.music, os.O_RDONLY)
    for _ in range(20):
        os.mkdir("x" * 255, dir_fd=folder)
        parent, folder = folder, os.open("x" * 255, os.O_RDONLY, dir_fd=folder)
        os.close(parent)
    os.close(folder)
    assert songs_of(server.start()) == [deep]
    assert "too long" in server.log


def test_a_folder_deleted_during_a_scan_costs_only_itself(server, many_songs):
    client = server.start(scanned=False)
    for album in range(0, 300, 30):
        shutil.rmtree(server.music / str(album))
    server.wait_for_scan(client)
    assert sum(int(uri.split("/")[0]) % 30 > 0 for uri in songs_of(client)) == many_songs - 1000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_mpdignore_holds_for_names_in_and_below_its_folder(server, put, encoding):
    kept = ["99.flac", "a/#kept.flac", "a/b/1.flac", "a/nested/1.flac"]
    put(*kept, "a/99 x.flac", "a/b/99.flac", "a/Démos/1.flac")
    (server.music / "a/.mpdignore").write_bytes("#kept.flac\r\n\r\n99*\r\nDémos \r\nnested/*\r\n".encode(encoding))
    client = server.start()
    assert songs_of(client) == kept
    (server.music / "a/b/.mpdignore").write_text("*")
    client("update", "a/b")
    server.wait_for_scan(client)
    assert songs_of(client) == [uri for uri in kept if uri != "a/b/1.flac"]


@pytest.mark.parametrize("inside", ["yes", "no"])
@pytest.mark.parametrize("outside", ["yes", "no"])
def test_symlink_settings(server, put, inside, outside):
    put("real/a.flac", "../away/a.flac")
    for name, target in [
        ("in", "real"),
        ("in.flac", "real/a.flac"),
        ("out", "../away"),
        ("out.flac", "../away/a.flac"),
    ]:
        (server.music / name).symlink_to(target)
    client = server.start(follow_inside_symlinks=inside, follow_outside_symlinks=outside)
    linked = ["in.flac", "in/a.flac"] * (inside == "yes") + ["out.flac", "out/a.flac"] * (outside == "yes")
    assert songs_of(client) == [*linked, "real/a.flac"]
