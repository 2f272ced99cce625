"""A fresh server on loopback, with its own copy of the library."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .connection import Connection
from .library import SONGS

START_PATIENCE = 30.0
SETTINGS = """\
music_directory "{home}/music"
playlist_directory "{home}/playlists"
db_file "{home}/database"
state_file "{home}/state"
sticker_file "{home}/stickers"
bind_to_address "127.0.0.1"
bind_to_address "{home}/socket"
port "{port}"
zeroconf_enabled "no"
"""
DEFAULT_OUTPUT = 'audio_output {\ntype "null"\nname "silence"\nmixer_type "software"\n}'
# A port is given out once, so that servers started side by side never choose the same one.
port_lock = threading.Lock()
ports_given: set[int] = set()


class ServerError(Exception):
    pass


@dataclass(frozen=True)
class Program:
    command: list[str]
    is_mpd: bool

    @staticmethod
    def identify(command: list[str]) -> "Program":
        version = subprocess.run([*command, "--version"], capture_output=True, check=True).stdout
        return Program(command, version.startswith(b"Music Player Daemon"))


@dataclass(frozen=True)
class Server:
    home: Path
    port: int
    process: subprocess.Popen[bytes]

    def log_tail(self) -> str:
        return (self.home / "log").read_text(errors="replace")[-1000:]


def unused_port() -> int:
    with port_lock:
        while True:
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", 0))
                port: int = probe.getsockname()[1]
            if port not in ports_given:
                ports_given.add(port)
                return port


def has_scanned(address: Path, passwords: list[str]) -> bool:
    with contextlib.suppress(ConnectionError, FileNotFoundError), contextlib.closing(Connection(address)) as client:
        for password in passwords[:1]:
            client.ask(f"password {password}")
        complete = f"songs: {len(SONGS)}" in client.ask("stats")
        return complete and not any(line.startswith("updating_db") for line in client.ask("status"))
    return False


@contextlib.contextmanager
def serve(program: Program, library: Path, settings: list[str]) -> Iterator[Server]:
    """Yields once the first scan has ended. The first password in `settings`, if any, must allow reading."""
    with tempfile.TemporaryDirectory(prefix="conformance-") as folder:
        home, port = Path(folder).resolve(), unused_port()
        shutil.copytree(library, home, dirs_exist_ok=True)
        extra = "\n".join(settings if any("audio_output" in line for line in settings) else [*settings, DEFAULT_OUTPUT])
        (home / "mpd.conf").write_text(SETTINGS.format(home=home, port=port) + extra + "\n", encoding="utf-8")
        options = [] if program.is_mpd else ["--set", "search_style=mpd"]
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "DBUS_"))}
        with open(home / "log", "wb") as log:
            process = subprocess.Popen(
                [*program.command, *options, "--no-daemon", "--stderr", str(home / "mpd.conf")],
                env=environment | {"HOME": str(home), "LC_ALL": "C.UTF-8"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            server = Server(home, port, process)
            deadline = time.monotonic() + START_PATIENCE
            while not has_scanned(home / "socket", re.findall(r'^password "(\w+)@', extra, re.MULTILINE)):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise ServerError(f"the server did not start and scan the library:\n{server.log_tail()}")
                time.sleep(0.02)
            yield server
        finally:
            process.kill()
            process.wait()
