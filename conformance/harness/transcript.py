"""Replies as a scenario file spells them: lines of text, with stand-ins for binary data and a closed connection."""

import contextlib
import hashlib

from Tests.testbed import Client

CLOSED = "<closed>"


def send(client: Client, request: str) -> None:
    # The next read reports a closed connection.
    with contextlib.suppress(ConnectionError):
        client.send(request)


def ask(client: Client, request: str) -> list[str]:
    send(client, request)
    return read_reply(client)


def read_line(client: Client) -> str:
    """A byte that is not UTF-8 becomes an escape such as \\xff."""
    try:
        return client.read_line().encode(errors="surrogateescape").decode(errors="backslashreplace")
    except ConnectionError:
        return CLOSED


def read_reply(client: Client) -> list[str]:
    """Everything up to OK, ACK or the end of the connection. Binary data becomes one line with its digest."""
    lines: list[str] = []
    while True:
        line = read_line(client)
        lines.append(line)
        if line in ("OK", CLOSED) or line.startswith("ACK "):
            return lines
        if line.startswith("binary: "):
            data = client.stream.read(int(line.removeprefix("binary: ")))
            lines.append(f"<bytes {hashlib.sha256(data).hexdigest()[:12]}>")
            if excess := read_line(client):
                lines.append(f"<no newline after the bytes: {excess[:40]!r}>")
