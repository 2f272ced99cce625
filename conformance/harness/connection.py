"""One client's socket, with replies read as lines of text."""

import contextlib
import hashlib
import socket
from pathlib import Path

PATIENCE = 10.0
CLOSED = "<closed>"


class Connection:
    def __init__(self, address: int | Path) -> None:
        """Connects to a port on loopback or to a Unix socket."""
        if isinstance(address, int):
            self.socket = socket.create_connection(("127.0.0.1", address), PATIENCE)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        else:
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.settimeout(PATIENCE)
            self.socket.connect(str(address))
        self.input = self.socket.makefile("rb")
        self.greeting = self.read_line()

    def close(self) -> None:
        self.input.close()
        self.socket.close()

    def send(self, request: str) -> None:
        # The next read reports a closed connection.
        with contextlib.suppress(ConnectionError):
            self.socket.sendall(request.encode(errors="surrogateescape") + b"\n")

    def ask(self, request: str) -> list[str]:
        self.send(request)
        return self.read_reply()

    def read_line(self) -> str:
        try:
            line = self.input.readline()
        except ConnectionError:
            return CLOSED
        return line[:-1].decode(errors="backslashreplace") if line.endswith(b"\n") else CLOSED

    def read_reply(self) -> list[str]:
        """Everything up to OK, ACK or the end of the connection. Binary data becomes one line with its digest."""
        lines: list[str] = []
        while True:
            line = self.read_line()
            lines.append(line)
            if line in ("OK", CLOSED) or line.startswith("ACK "):
                return lines
            if line.startswith("binary: "):
                data = self.input.read(int(line.removeprefix("binary: ")))
                lines.append(f"<bytes {hashlib.sha256(data).hexdigest()[:12]}>")
                if excess := self.read_line():
                    lines.append(f"<no newline after the bytes: {excess[:40]!r}>")
