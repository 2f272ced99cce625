"""What becomes of a request whose client leaves before the reply."""

import socket

import pytest
from rig import make_song, wait_for

pytestmark = pytest.mark.quick


def connect(server):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(server.socket))
    assert connection.recv(100).startswith(b"OK MPD")
    return connection


def test_a_query_is_cancelled(server):
    # Each value takes the pattern almost as many steps as one value may.
    for number in range(8):
        make_song(server.music / f"{number}.flac", title=[f"{'a' * 15}-{number}-{copy}" for copy in range(400)])
    client = server.start(log_level="verbose")
    with connect(server) as leaver:
        leaver.sendall(b"find " + b" ".join([b"\"(title !~ '^(a+)+$')\""] * 200) + b"\n")
        server.wait_for_log("the Unix socket: find")
    server.wait_for_log("the Unix socket: the request was cancelled, since its client has left")
    assert len(client("find", "(title =~ '^a+-1-')").values("file")) == 1


def test_a_client_that_only_stops_sending_gets_its_reply(server, client, songs):
    with connect(server) as quiet:
        quiet.sendall(b"listall\n")
        quiet.shutdown(socket.SHUT_WR)
        assert f"file: {songs[2]}\nOK\n".encode() in quiet.makefile("rb").read()


def test_a_change_is_made_although_nobody_waits_for_it(server, client, songs):
    with connect(server) as leaver:
        leaver.sendall(b'searchadd any "a"\n')
    wait_for(lambda: client.queue() == songs)
