"""A client of the MPD protocol."""

import re
import socket
from pathlib import Path
from typing import Any

from .processes import PATIENCE

ACK_LINE = re.compile(r"ACK \[(?P<code>\d+)@(?P<index>\d+)\] \{(?P<command>.*?)\} (?P<message>.*)")

# A port on loopback, or the path of a Unix socket.
Address = int | Path


class Ack(Exception):
    """The server's refusal of a request."""

    def __init__(self, line: str) -> None:
        super().__init__(line)
        parts = ACK_LINE.fullmatch(line)
        if parts is None:
            raise ValueError(f"malformed ACK: {line}")
        self.code = int(parts["code"])
        # The place of the refused command in its command list.
        self.index = int(parts["index"])
        self.command = parts["command"]
        self.message = parts["message"]


class Reply(list[tuple[str, Any]]):
    """The (key, value) pairs of a reply, in order. Each value is a string, but that of `binary` is the bytes."""

    def values(self, key: str) -> list[Any]:
        return [value for name, value in self if name == key]

    def records(self, *first_keys: str) -> list[dict[str, Any]]:
        """Splits the reply before each of `first_keys`: by default, into songs, folders and playlists."""
        records: list[dict[str, Any]] = []
        for key, value in self:
            if key in (first_keys or ("file", "directory", "playlist")):
                records.append({})
            records[-1][key] = value
        return records


def quote(argument: object) -> str:
    return '"' + str(argument).replace("\\", "\\\\").replace('"', '\\"') + '"'


class Client:
    """One connection. Call it to make a request: client("find", "artist", "Low").values("file").

    Bytes that are not UTF-8 appear in strings as surrogates, both ways.
    """

    def __init__(self, address: Address, patience: float = PATIENCE) -> None:
        target: tuple[str, int] | str
        if isinstance(address, int):
            target = ("127.0.0.1", address)
            self.socket = socket.socket(socket.AF_INET)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        else:
            target = str(address)
            self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(patience)
        self.stream = self.socket.makefile("rb")
        try:
            self.socket.connect(target)
            self.greeting = self.read_line()
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        self.stream.close()
        self.socket.close()

    def __call__(self, command: str, *arguments: object) -> Reply:
        self.send(command, *arguments)
        return self.read_reply()

    def status(self) -> dict[str, str]:
        return dict(self("status"))

    def queue(self) -> list[str]:
        """The URIs in the queue."""
        return self("playlistinfo").values("file")

    def send(self, command: str, *arguments: object) -> None:
        """Sends a request and reads nothing. The arguments are quoted; the command goes as it is."""
        self.write(" ".join([command, *map(quote, arguments)]) + "\n")

    def write(self, data: str | bytes) -> None:
        self.socket.sendall(data if isinstance(data, bytes) else data.encode(errors="surrogateescape"))

    def read_line(self) -> str:
        line = self.stream.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("the server closed the connection")
        return line[:-1].decode(errors="surrogateescape")

    def read_reply(self) -> Reply:
        """Reads up to the OK. Raises Ack if the server refuses."""
        reply = Reply()
        while (line := self.read_line()) != "OK":
            if line.startswith("ACK "):
                raise Ack(line)
            key, _, value = line.partition(": ")
            if key == "binary":
                data_and_newline = self.stream.read(int(value) + 1)
                reply.append((key, data_and_newline[:-1]))
            else:
                reply.append((key, value))
        return reply

    def raw(self, request: str) -> bytes:
        """Returns the unparsed reply to a request, with its OK or ACK line. This is the fast way, for timing a server.

        It reads past `stream`, so every earlier reply must have been read to its end.
        The connection must be TCP, and the reply must hold no binary data.
        """
        self.socket.sendall(request.encode() + b"\n")
        parts: list[bytes] = []
        # The end of what has arrived so far, which is enough to hold the last line.
        tail = b"\n"
        while True:
            if parts:
                # TCP's delayed acknowledgement would add 40 ms to some of MPD's replies.
                self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
            part = self.socket.recv(1 << 18)
            if not part:
                raise ConnectionError(f"the server closed the connection during {request[:80]!r}")
            parts.append(part)
            tail = (tail + part[-2048:])[-4096:]
            last_line = tail[tail.rfind(b"\n", 0, -1) + 1 :]
            if last_line == b"OK\n" or (last_line.startswith(b"ACK [") and last_line.endswith(b"\n")):
                return b"".join(parts)
