import re
import socket

from .processes import PATIENCE


class Ack(Exception):
    def __init__(self, line):
        super().__init__(line)
        code, index, self.command, self.message = re.fullmatch(r"ACK \[(\d+)@(\d+)\] \{(.*?)\} (.*)", line).groups()
        self.code, self.index = int(code), int(index)


class Reply(list):
    """The (key, value) pairs of a reply, in order."""

    def values(self, key):
        return [value for name, value in self if name == key]

    def records(self, *first_keys):
        records = []
        for key, value in self:
            if key in (first_keys or ("file", "directory", "playlist")):
                records.append({})
            records[-1][key] = value
        return records


def quote(argument):
    return '"' + str(argument).replace("\\", "\\\\").replace('"', '\\"') + '"'


class Client:
    """A protocol connection to a loopback port or a socket path: client("find", "artist", "Low").values("file")."""

    def __init__(self, address):
        is_port = isinstance(address, int)
        self.socket = socket.socket(socket.AF_INET if is_port else socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.stream = self.socket.makefile("rb")
        try:
            self.socket.connect(("127.0.0.1", address) if is_port else str(address))
            self.greeting = self.read_line()
        except OSError:
            self.close()
            raise

    def __call__(self, command, *arguments):
        self.send(command, *arguments)
        return self.read_reply()

    def send(self, command, *arguments):
        self.write(" ".join([command, *map(quote, arguments)]) + "\n")

    def write(self, data):
        self.socket.sendall(data if isinstance(data, bytes) else data.encode(errors="surrogateescape"))

    def read_line(self):
        line = self.stream.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("the server closed the connection")
        return line[:-1].decode(errors="surrogateescape")

    def read_reply(self):
        """Raises Ack on an error. A binary chunk is the value of its `binary` key, as bytes."""
        reply = Reply()
        while (line := self.read_line()) != "OK":
            if line.startswith("ACK "):
                raise Ack(line)
            key, _, value = line.partition(": ")
            reply.append((key, self.stream.read(int(value) + 1)[:-1] if key == "binary" else value))
        return reply

    def status(self):
        return dict(self("status"))

    def queue(self):
        return self("playlistinfo").values("file")

    def close(self):
        self.stream.close()
        self.socket.close()
