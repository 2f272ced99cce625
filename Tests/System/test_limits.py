"""Many, slow and excessive clients. The server runs under a cap on memory, and the rig's patience caps the time."""

import os
import resource
import socket
import struct
from pathlib import Path

import pytest
from mutagen.flac import FLAC
from rig import Ack, make_song, run, wait_for

MEMORY_CAP = 1 << 30


@pytest.fixture
def capped(server, songs):
    client = server.start()
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    return client


def descriptors(server):
    return len(os.listdir(f"/proc/{server.process.pid}/fd"))


def refusal(client, *request):
    with pytest.raises(Ack) as caught:
        client(*request)
    return caught.value.message


def test_a_thousand_idle_clients_all_hear_an_event(server, client):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    idlers = [server.connect() for _ in range(1000)]
    for idler in idlers:
        idler.send("idle", "options")
    client("repeat", 1)
    assert all(idler.read_reply() == [("changed", "options")] for idler in idlers)


def test_clients_that_never_read_trickle_or_vanish_delay_nobody(server, many_songs):
    client = server.start()
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    client("add", "")
    before = descriptors(server)
    deaf = [server.connect() for _ in range(100)]
    for other in deaf:
        # Together these replies would be ten times the cap.
        other.write("command_list_begin\n" + "playlistinfo\nlistallinfo\n" * 10 + "command_list_end\n")
    slow = server.connect()
    for byte in b'find "file" "0/0.flac"\n':
        slow.write(bytes([byte]))
        assert client.status()["playlistlength"] == str(many_songs)
    assert slow.read_reply().values("file") == ["0/0.flac"]
    for other in [*deaf, slow]:
        other.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        other.close()
    # Each query thread may have opened the index meanwhile.
    wait_for(lambda: descriptors(server) <= before + 2 * (os.cpu_count() + 2), "the sockets to be closed")


def test_a_silent_client_is_dropped_but_an_idling_one_is_not(server, songs):
    server.start(connection_timeout=1, scanned=False)
    idler, silent = server.connect(), server.connect()
    idler.send("idle", "mixer")
    with pytest.raises(ConnectionError):
        silent.read_line()
    server.connect()("setvol", 5)
    assert idler.read_reply() == [("changed", "mixer")]


def test_running_out_of_descriptors_neither_spins_nor_ends_the_server(server, client):
    def sleeps():
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return int(status.split("\nvoluntary_ctxt_switches:")[1].split()[0])

    most = max(map(int, os.listdir(f"/proc/{server.process.pid}/fd"))) + 3
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (most, most))
    waiting = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(20)]
    server.wait_for_log("Too many open files")
    # A loop that spun on the listener would never go to sleep.
    before = sleeps()
    wait_for(lambda: sleeps() >= before + 2, "the loop to sleep between tries")
    assert client.status()["state"] == "stop"
    for other in waiting:
        other.close()
    assert server.connect()("ping") == []


def test_past_max_connections_a_client_is_told_so(server, songs):
    client = server.start(max_connections=2)
    server.connect()
    assert server.connect().greeting == "ACK [52@0] {} Too many connections"
    assert client("ping") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("find " + "x" * 70_000, "Line is longer"),
        ("command_list_begin\n" + "ping\n" * 420_000, "max_command_list_size"),
    ],
    ids=["line", "list"],
)
def test_an_endless_request_is_refused(server, capped, text, message):
    other = server.connect(server.socket)
    other.write(text)
    assert message in other.read_line()
    assert capped("ping") == []


def test_excessive_filters_are_refused(capped):
    assert "nested" in refusal(capped, "find", "(" * 20_000 + "artist == 'x'" + ")" * 20_000)
    assert "conditions" in refusal(capped, "find", "(" + " AND ".join(["(artist != 'x')"] * 300) + ")")
    costly = "(any =~ '^(.*)*(.*)*(.*)*(.*)*(.*)*(.*)*[#%]$')"
    assert "too costly" in refusal(capped, "find", costly)
    assert "too costly" in refusal(capped, "find", f"((album == 'Post') AND {costly})")


def test_groups_that_multiply_are_refused(server):
    tags = ["artist", "genre", "composer", "performer", "mood", "label"]
    make_song(server.music / "1.flac", **{tag: [str(number) for number in range(40)] for tag in tags})
    groups = [word for tag in tags for word in ("group", tag)]
    assert "Too many groups" in refusal(server.start(), "list", "title", *groups)


def test_messages_and_stickers_are_bounded(capped, songs):
    for number in range(16):
        capped("subscribe", number)
    assert "full" in refusal(capped, "subscribe", "more")
    assert "longer" in refusal(capped, "sendmessage", "0", "x" * 5000)
    for _ in range(64):
        capped("sendmessage", "0", "x")
    refusal(capped, "sendmessage", "0", "x")
    assert len(capped("readmessages").values("message")) == 64
    assert "shorter" in refusal(capped, "sticker", "set", "song", songs[0], "name", "x" * 5000)


def test_huge_tags_pictures_and_playlists_are_bounded(server, capped, songs):
    song = FLAC(make_song(server.music / "big/1.flac"))
    song["genre"] = [f"{number} " + "x" * 100 for number in range(100_000)]
    song.save()
    for path in (server.music / "big/cover.jpg", server.playlists / "huge.m3u"):
        path.write_bytes(b"\xff\xd8\xff")
        os.truncate(path, 2 * MEMORY_CAP)
    capped("update")
    server.wait_for_scan(capped)
    assert 0 < sum(map(len, capped("lsinfo", "big/1.flac").values("Genre"))) < 140_000
    refusal(capped, "albumart", "big/1.flac", 0)
    assert "limit" in refusal(capped, "load", "huge")


def test_the_queue_and_playlists_end_at_max_playlist_length(server, songs):
    client = server.start(max_playlist_length=4)
    client("add", "")
    assert "max_playlist_length" in refusal(client, "add", "")
    client("save", "mix")
    assert "too large" in refusal(client, "save", "mix", "append")
    assert client.queue() == client("listplaylist", "mix").values("file") == songs


def test_songs_with_huge_tags_are_listed_whole_and_a_reader_that_stalls_holds_few_of_them(server, capped):
    uris = [f"big/{number:02}.flac" for number in range(12)]
    for uri in uris:
        make_song(server.music / uri, genre=[f"{number} " + "x" * 3000 for number in range(30)])
    server.update(capped)
    capped("add", "big")
    capped("save", "mix")
    for request in ["listallinfo big", "lsinfo big", "find base big", "playlistinfo", "listplaylistinfo mix"]:
        reply = capped(request)
        assert (reply.values("file"), len(reply.values("Genre"))) == (uris, 30 * len(uris)), request
    for _ in range(100):
        capped("add", "big")
    # A thousand songs for each of them would be several times the cap.
    stalled = [server.connect() for _ in range(40)]
    for other in stalled:
        other.send("playlistinfo")
    assert [other.read_line() for other in stalled] == [f"file: {uris[0]}"] * 40


def test_clients_that_stop_in_the_middle_of_a_large_cover_hold_none_of_it(server, capped):
    cover = server.music / "Low/cover.jpg"
    cover.write_bytes(b"\xff\xd8\xff")
    os.truncate(cover, 60 << 20)
    for _ in range(40):
        assert server.connect()("albumart", "Low/1.mp3", 0).values("size") == [str(60 << 20)]


def test_a_playlist_costs_its_entries_and_not_its_lines(server, capped, songs):
    (server.playlists / "airy.m3u").write_bytes(b"#\n" * (20 << 20) + b"Low/1.mp3\n")
    assert capped("listplaylist", "airy").values("file") == [songs[2]]
    capped("playlistadd", "airy", songs[0], 0)
    assert capped("listplaylist", "airy").values("file") == [songs[0], songs[2]]
    (server.playlists / "long.m3u").write_bytes(b"Low/1.mp3\n" * 3_000_000)
    assert capped("listplaylist", "long", "5:7").values("file") == [songs[2]] * 2
    assert "limit of 1000000 entries" in refusal(capped, "load", "long")


@pytest.mark.parametrize("kind", ["mp3", "ogg", "hls"])
def test_a_stream_that_turns_into_endless_zeros_ends_with_an_error(server, capped, station, scratch, kind):
    start = scratch / ("a.ogg" if kind == "ogg" else "a.mp3")
    run("ffmpeg", "-v", "error", "-i", make_song(scratch / "a.flac", 2), "-write_xing", 0, start)

    def respond(request):
        request.begin(200, {})
        request.wfile.write(start.read_bytes())
        while True:
            request.wfile.write(bytes(1 << 20))

    url = station.route("/zeros.mp3", respond)
    if kind == "hls":
        url = station.file("/a.m3u8", b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nzeros.mp3\n#EXT-X-ENDLIST\n")
    capped("add", url)
    capped("play")
    assert "in a row hold no audio" in wait_for(lambda: capped.status().get("error"), "the stream to fail")
