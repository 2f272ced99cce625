"""What becomes of a request whose client leaves before the reply."""

import socket
import urllib.request
from pathlib import Path

import pytest
from rig import make_song, make_tiny_song, wait_for

pytestmark = pytest.mark.quick

COSTLY_QUERY = b"find " + b" ".join([b"\"(title !~ '^(a+)+$')\""] * 200) + b"\n"


def connect(server):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(server.socket))
    assert connection.recv(100).startswith(b"OK MPD")
    return connection


def connect_to_web(server):
    return socket.create_connection(("127.0.0.1", server.settings["web_port"]))


def start_with_costly_songs(server):
    # Each value takes the pattern almost as many steps as one value may.
    for number in range(8):
        make_song(server.music / f"{number}.flac", title=[f"{'a' * 15}-{number}-{copy}" for copy in range(400)])
    return server.start(log_level="verbose")


@pytest.mark.parametrize(
    "lines",
    [COSTLY_QUERY, b"command_list_begin\nsetvol 7\nping\n" + COSTLY_QUERY * 3 + b"command_list_end\n"],
    ids=["alone", "list"],
)
def test_a_query_is_cancelled(server, lines):
    client = start_with_costly_songs(server)
    with connect(server) as leaver:
        leaver.sendall(lines)
        server.wait_for_log("the Unix socket: find")
    server.wait_for_log("the Unix socket: the request was cancelled, since its client has left")
    assert len(client("find", "(title =~ '^a+-1-')").values("file")) == 1


def test_a_query_from_the_web_is_cancelled(server, web):
    start_with_costly_songs(server)
    with connect_to_web(server) as leaver:
        leaver.sendall(b"POST /api/mpd HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(COSTLY_QUERY))
        leaver.sendall(COSTLY_QUERY)
        server.wait_for_log("127.0.0.1: find")
    server.wait_for_log("127.0.0.1: the request was cancelled, since its client has left")


def test_a_request_that_waits_for_a_hung_disk_ends_with_its_client(server, faults, songs):
    server.start(log_level="verbose")
    faults.set("hang", server.music)
    with connect(server) as leaver:
        leaver.sendall(b"albumart Low/1.mp3 0\n")
        faults.wait_until_held()
    server.wait_for_log("the request was cancelled, since its client has left")


def test_no_thumbnail_is_made_for_a_browser_that_has_left(server, faults, web):
    def sockets():
        # Unlike reading its link, this does not fail on a descriptor that has just been closed.
        return sum(link.is_socket() for link in Path(f"/proc/{server.process.pid}/fd").iterdir())

    for number in range(21):
        make_tiny_song(server.music / f"{number}/1.flac", number).with_name("cover.jpg").write_bytes(b"\xff\xd8 cover")
    server.start()
    before = sockets()
    faults.set("hang_open", server.music)
    leavers = [connect_to_web(server) for _ in range(20)]
    for number, leaver in enumerate(leavers):
        leaver.sendall(b"GET /api/cover?uri=%d/1.flac HTTP/1.1\r\nHost: localhost\r\n\r\n" % number)
    faults.wait_until_held(20)
    for leaver in leavers:
        leaver.close()
    wait_for(lambda: sockets() == before, "the requests to end")
    faults.clear("hang_open")
    assert urllib.request.urlopen(f"{web}/api/cover?uri=20/1.flac").status == 200
    assert len(list(server.data.glob("thumbnails/*"))) == 1


def test_a_client_that_only_stops_sending_gets_its_reply(server, client, songs):
    with connect(server) as quiet:
        quiet.sendall(b"listall\n")
        quiet.shutdown(socket.SHUT_WR)
        assert f"file: {songs[2]}\nOK\n".encode() in quiet.makefile("rb").read()


def test_a_change_is_made_although_nobody_waits_for_it(server, client, songs):
    with connect(server) as leaver:
        leaver.sendall(b'searchadd any "a"\n')
    wait_for(lambda: client.queue() == songs)
