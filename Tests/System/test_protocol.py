"""The wire protocol, over real sockets."""

import pytest
from rig import Ack, run


def test_tcp_and_the_unix_socket_reach_one_server(server, client, songs):
    local = server.connect(server.socket)
    assert client.greeting == local.greeting == "OK MPD 0.24.0"
    local("add", songs[0])
    assert client.queue() == songs[:1]


@pytest.mark.parametrize("line", [b"status\n", b"status\r\n"])
def test_netcat_and_telnet_lines(server, client, line):
    reply = run("nc", "-N", "127.0.0.1", server.port, input=line, text=False)
    assert b"\nstate: stop\n" in reply and reply.endswith(b"\nOK\n")


def test_quotes_and_backslashes(client, songs):
    assert client("find", "title", 'The "Lamb" \\ Live').values("file") == songs[2:]
    assert client("find", r'(title == "The \"Lamb\" \\ Live")').values("file") == songs[2:]


@pytest.mark.parametrize(
    ("line", "code"),
    [("nonsense", 5), ('find "open', 5), ("play x", 2), ("play 9", 2), ("status 1", 2), ('find "(a"', 2)]
    + [("setvol 99999999999999999999", 2), ("add absent", 50), ("load absent", 50)],
)
def test_a_malformed_request_gets_an_ack(client, line, code):
    with pytest.raises(Ack) as ack:
        client(line)
    assert ack.value.code == code
    assert client("ping") == []


@pytest.mark.quick
def test_a_command_list_stops_at_its_first_error(client, songs):
    client.write(f'command_list_ok_begin\nadd "{songs[0]}"\nplay 5\nclear\ncommand_list_end\n')
    assert client.read_line() == "list_OK"
    with pytest.raises(Ack) as ack:
        client.read_reply()
    assert (ack.value.index, ack.value.command) == (1, "play")
    assert client.queue() == songs[:1]


@pytest.mark.quick
def test_idle_and_noidle(server, client, songs):
    client.send("idle", "playlist")
    assert client("noidle") == []
    client.send("idle", "playlist")
    server.connect()("add", songs[0])
    assert client.read_reply() == [("changed", "playlist")]


def test_a_client_that_stops_reading_holds_up_nobody(server, many_songs):
    slow = server.start()
    slow.write("command_list_begin\n" + "listallinfo\n" * 4 + "command_list_end\n")
    slow.read_line()
    other = server.connect()
    other("add", "0/0.flac")
    assert other.queue() == ["0/0.flac"]
    assert len(slow.read_reply().values("file")) == 4 * many_songs


def test_a_listing_in_a_command_list_has_the_tags_of_its_turn(client, songs):
    client("add", songs[0])
    for listing in "playlistinfo", 'playlistfind title "Army of Me"':
        client.write(f"command_list_begin\ntagtypes all\n{listing}\ntagtypes clear\ncommand_list_end\n")
        assert client.read_reply().values("Title") == ["Army of Me"]
