"""Rooms for a snapcast output: the real snapclient, and a bare socket that shows what is on the wire."""

import json
import socket
import struct
import time

from Tests.testbed import PATIENCE, end, free_port, output, spawn, wait_for
from Tests.testbed.client import Reply

HEADER = struct.Struct("<HHHiiiiI")
CODEC, CHUNK, SETTINGS, TIME, HELLO, CLIENT_INFO = 1, 2, 3, 4, 5, 7


def message(kind, body=b"", id=0):
    seconds, microseconds = divmod(time.monotonic_ns() // 1000, 1_000_000)
    return HEADER.pack(kind, id, 0, seconds, microseconds, 0, 0, len(body)) + body


def document(kind, id=0, **members):
    text = json.dumps(members).encode()
    return message(kind, struct.pack("<I", len(text)) + text, id)


def listed(client):
    """Each room of `outputs` by its name, with its attributes as fields."""
    lines = [tuple(value.split("=", 1)) if key == "attribute" else (key, value) for key, value in client("outputs")]
    return {record["room"]: record for record in Reply(lines).records("outputid") if "room" in record}


class Snapclient:
    """It plays into a file, where silence is zeros."""

    def __init__(self, house, name):
        self.file = house.folder / f"{name}.raw"
        self.file.touch()
        player = f"file:filename={self.file},mode=a"
        self.log = house.folder / f"{name}.log"
        address = ["-h", "127.0.0.1", "-p", house.port]
        self.process = spawn("snapclient", *address, "--hostID", name, "--player", player, log=self.log)

    def sound(self):
        return self.file.read_bytes()

    def wait_for_silence(self):
        """Returns all that it has played, once another half-second has been silent."""
        start, length = len(self.sound()), 88200

        def has_gone_silent():
            sound = self.sound()
            return len(sound) > start + length and not any(sound[-length:]) and sound

        return wait_for(has_gone_silent, "silence")

    def position_in(self, song):
        """The seconds of a song of 16-bit stereo noise that it has played. None while it is silent."""
        latest = self.sound()[-64:]
        found = song.find(latest) if any(latest) else -1
        return None if found < 0 else (found + 64) / 176400

    def close(self):
        end(self.process)


class BareRoom:
    """It says hello and asks for the time once."""

    def __init__(self, house, name, **hello):
        self.socket = socket.create_connection(("127.0.0.1", house.port), PATIENCE)
        self.file = self.socket.makefile("rb")
        self.socket.sendall(document(HELLO, 1, **{"ID": name} | hello) + message(TIME, bytes(8), 2))

    def read(self):
        """The next message's kind, the id that it answers, and its body."""
        kind, _, answers, *_, size = HEADER.unpack(self.file.read(HEADER.size))
        return kind, answers, self.file.read(size)

    def next(self, wanted):
        while (found := self.read())[0] != wanted:
            pass
        return found[2]

    def settings(self):
        return json.loads(self.next(SETTINGS)[4:])

    def chunk(self):
        """When the next chunk is to be heard, by `time.monotonic`, and its sound."""
        body = self.next(CHUNK)
        seconds, microseconds = struct.unpack_from("<ii", body)
        return seconds + microseconds / 1e6 + 2.5, body[12:]

    def close(self):
        self.file.close()
        self.socket.close()


class House:
    """A server's snapcast output, and the rooms that have been started for it."""

    def __init__(self, server):
        self.server = server
        self.folder = server.home
        self.port = free_port()
        self.rooms = []

    def output(self, **options):
        return output("snapcast", "House", bind_to_address="127.0.0.1", port=self.port, zeroconf="no", **options)

    def start(self, **options):
        self.client = self.server.start(audio_output=self.output(**options))
        return self.client

    def join(self, name):
        """Returns a snapclient once it has set its clock."""
        room = Snapclient(self, name)
        self.rooms.append(room)
        wait_for(lambda: "diff to server" in room.log.read_text(), room.log.read_text)
        return room

    def join_bare(self, name, **hello):
        self.rooms.append(BareRoom(self, name, **hello))
        return self.rooms[-1]

    def id_of(self, name):
        return wait_for(lambda: listed(self.client).get(name), f"the room {name}")["outputid"]

    def close(self):
        for room in self.rooms:
            room.close()
