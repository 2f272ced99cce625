"""The testbed's server as a scenario needs it: fresh, and with its own copy of the library."""

import contextlib
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from Tests.testbed import Server, output, wait_for

from .library import SONGS


@dataclass(frozen=True)
class Program:
    command: list[str]
    is_mpd: bool
    # Whether Nightjar keeps its default search style. Otherwise it is given search_style "mpd".
    is_forgiving: bool = False

    @staticmethod
    def identify(command: list[str]) -> "Program":
        version = subprocess.run([*command, "--version"], capture_output=True, check=True).stdout
        return Program(command, version.startswith(b"Music Player Daemon"))

    def in_each_style(self) -> list["Program"]:
        """This program with each search style that it has."""
        return [self] if self.is_mpd else [self, replace(self, is_forgiving=True)]


@contextlib.contextmanager
def serve(program: Program, library: Path, config_lines: list[str]) -> Iterator[Server]:
    """Yields once the first scan has ended. The first password in `config_lines`, if any, must allow reading."""
    with (
        tempfile.TemporaryDirectory(prefix="conformance-") as folder,
        contextlib.closing(Server(Path(folder).resolve(), program.command)) as server,
    ):
        shutil.copytree(library, server.home, dirs_exist_ok=True)
        server.config_lines = config_lines
        has_own_outputs = any("audio_output" in line for line in config_lines)
        server.launch(
            sticker_file=server.home / "mpd.stickers",
            audio_output=None if has_own_outputs else output("null", "silence", mixer_type="software"),
            search_style=None if program.is_mpd or program.is_forgiving else "mpd",
        )
        wait_for_library(server)
        yield server


def wait_for_library(server: Server) -> None:
    passwords = re.findall(r'^password "(\w+)@', "\n".join(server.config_lines), re.MULTILINE)
    with contextlib.closing(server.wait_for_client(server.socket)) as client:
        if passwords:
            client("password", passwords[0])

        def has_every_song() -> bool:
            return int(dict(client("stats"))["songs"]) == len(SONGS)

        wait_for(has_every_song, lambda: f"the songs:\n{server.log}")
        server.wait_for_scan(client)
