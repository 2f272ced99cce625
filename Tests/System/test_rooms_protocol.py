"""What a snapcast output puts on the wire, and how MPD clients see its rooms."""

import contextlib
import socket
import struct

import pytest
from rig import PATIENCE, Ack, make_song, output, samples, wait_for
from rig.rooms import CLIENT_INFO, CODEC, HELLO, SETTINGS, TIME, document, listed, message

pytestmark = pytest.mark.quick


def test_a_hello_is_answered_with_settings_and_then_the_codec(house):
    house.start()
    room = house.join_bare("hall")
    replies = [room.read() for _ in range(3)]
    assert [reply[:2] for reply in replies] == [(SETTINGS, 1), (CODEC, 0), (TIME, 2)]
    assert replies[1][2].startswith(b"\4\0\0\0flac") and b"fLaC" in replies[1][2]
    seconds, microseconds = struct.unpack("<ii", replies[2][2])
    assert 0 <= seconds < PATIENCE and 0 <= microseconds < 1e6


@pytest.mark.realtime
def test_the_times_of_chunks_follow_from_their_frames_across_songs(server, house):
    album = b"".join(samples(make_song(server.music / f"{n}.flac", 0.77)) for n in range(3))
    client = house.start(codec="pcm")
    room = house.join_bare("hall")
    room.next(TIME)
    client("add", "")
    client("play")
    start, sound = room.chunk()
    while len(sound) < len(album):
        moment, more = room.chunk()
        assert moment - start == pytest.approx(len(sound) / 176400, abs=3e-6)
        sound += more
    assert sound.startswith(album)


def test_the_main_volume_scales_the_rooms_and_keeps_their_balance(house):
    client = house.start()
    room = house.join_bare("hall")
    assert room.settings() == {"bufferMs": 2500, "latency": 0, "muted": False, "volume": 100}
    client("setvol", 50)
    client("outputset", house.id_of("hall"), "volume", 80)
    # The client's gains for 50 and 80 are 0.24 and 0.59, and that for 36 is their product.
    assert room.settings()["volume"] == 36
    client("outputset", house.id_of("hall"), "delay", 25)
    assert room.settings()["latency"] == -25
    room.socket.sendall(document(CLIENT_INFO, volume=20, muted=False))
    wait_for(lambda: listed(client)["hall"]["volume"] == "54", "the room's own mixer to count")
    assert client.status()["volume"] == "50"


def test_rooms_are_named_by_their_ids_or_else_by_their_machines(house):
    client = house.start()
    hellos = [
        ("b8:27:eb:00:00:01", {"HostName": "raspberrypi"}, "raspberrypi"),
        ("b8:27:eb:00:00:02", {"HostName": "raspberrypi"}, "raspberrypi 2"),
        ("cafe", {"HostName": "x", "Instance": 2}, "cafe#2"),
        ("Küche\nOK", {"Instance": 1}, "Küche OK"),
    ]
    for id, hello, _ in hellos:
        house.join_bare(id, **hello).next(TIME)
    assert client("outputs").values("outputname") == ["House"] + [name for *_, name in hellos]


def test_a_room_can_be_renamed_and_forgotten(server, house):
    client = house.start()
    watcher = server.connect()
    room = house.join_bare("hall")
    assert watcher("idle", "output") == [("changed", "output")]
    house.join_bare("den").next(TIME)
    client("outputset", house.id_of("hall"), "room", "Front hall")
    for name, value, complaint in [
        ("room", "den", "another room"), ("room", " ", "one line"), ("volume", "101", "0 to 100"),
        ("delay", "1.5", "-500 to 1000"), ("connected", "0", "Unsupported"), ("forget", "1", "is connected"),
        ("equalizer", "/a", "of its output"),
    ]:  # fmt: skip
        with pytest.raises(Ack, match=complaint):
            client("outputset", 1, name, value)
    room.close()
    wait_for(lambda: listed(client)["Front hall"]["connected"] == "0")
    client = server.restart()
    assert list(listed(client)) == ["Front hall", "den"]
    client("outputset", 1, "forget", 1)
    assert list(listed(client)) == list(listed(server.restart())) == ["den"]


def test_rooms_move_to_another_partition_with_their_output(house):
    client = house.start()
    house.join_bare("hall").next(TIME)
    client("newpartition", "up")
    client("partition", "up")
    with pytest.raises(Ack, match="moves with its output"):
        client("moveoutput", "hall")
    client("moveoutput", "House")
    client("disableoutput", 1)
    assert listed(client)["hall"]["outputenabled"] == "0"
    client("partition", "default")
    assert client("outputs").values("plugin") == ["dummy", "dummy"]


@pytest.mark.parametrize(
    "rubbish",
    [
        b"GET / HTTP/1.1\r\nHost: music.test\r\n\r\n",
        message(TIME, bytes(8)),
        message(HELLO, b"\xff\xff\xff\xff" + b"[" * 8000),
        document(HELLO, HostName="nameless"),
        document(HELLO, ID="a") * 2,
        document(HELLO, ID="a") + message(TIME, bytes(8)) * 200_000,
    ],
    ids=["http", "no hello", "no JSON", "no ID", "two hellos", "flood"],
)
def test_a_peer_that_breaks_the_protocol_is_dropped(house, rubbish):
    house.start()
    with socket.create_connection(("127.0.0.1", house.port), PATIENCE) as peer, contextlib.suppress(ConnectionError):
        peer.sendall(rubbish)
        while peer.recv(1 << 20):
            pass
    assert house.join_bare("hall").settings()["volume"] == 100


def test_strangers_cannot_push_out_a_room_that_was_set_up(house):
    client = house.start()
    room = house.join_bare("hall")
    client("outputset", house.id_of("hall"), "volume", 10)
    room.close()
    for number in range(80):
        stranger = house.join_bare(f"stranger {number}")
        stranger.next(TIME)
        stranger.close()
    assert len(listed(client)) == 64 and listed(client)["hall"]["volume"] == "10"


def test_a_disabled_output_closes_its_port(house):
    client = house.start()
    house.join_bare("hall").next(TIME)
    client("disableoutput", 0)
    assert listed(client)["hall"]["connected"] == "0"
    with pytest.raises(ConnectionRefusedError):
        house.join_bare("hall")
    client("enableoutput", 0)
    assert house.join_bare("hall").settings()["volume"] == 100


def test_an_unknown_codec_is_named(server):
    assert 'codec must be flac or pcm, not "ogg"' in server.refusal(audio_output=output("snapcast", codec="ogg"))
