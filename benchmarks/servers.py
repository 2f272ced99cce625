"""The testbed's server as the benchmarks set it up, and what the kernel says that it uses."""

import contextlib
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from Tests.testbed import Client, Server

# The seconds after which a wait gives up. A first scan of a million songs takes several minutes.
PATIENCE = 3600


@contextlib.contextmanager
def temporary_server(command: str, music: Path, **settings: object) -> Iterator[Server]:
    """Yields a server that is not started yet. All its state stays in a temporary folder."""
    with (
        tempfile.TemporaryDirectory(prefix="nightjar-benchmark-") as folder,
        contextlib.closing(Server(Path(folder), shlex.split(command), PATIENCE)) as server,
    ):
        server.settings["music_directory"] = music.resolve()
        server.settings["sticker_file"] = server.home / "mpd.stickers"
        server.settings |= settings
        yield server


def read_number(status_file: Path, field: str) -> int:
    """A field of a process's or a thread's `status` or `io` file in /proc."""
    return int(status_file.read_text().split(f"\n{field}:")[1].split()[0])


def memory_mb(server: Server, field: str) -> float:
    """One measure of the server's memory, such as RssAnon or VmHWM."""
    return read_number(Path(f"/proc/{server.process.pid}/status"), field) / 1024


def written_mb(server: Server) -> float:
    """What the server has handed to the kernel for its files and its log."""
    return read_number(Path(f"/proc/{server.process.pid}/io"), "wchar") / 1e6


def read_into_cache(library: Path) -> None:
    """Otherwise the first server to scan would warm the page cache for the next, or wait for others' writes."""
    subprocess.run(["find", library, "-type", "f", "-exec", "cat", "{}", "+"], stdout=subprocess.DEVNULL, check=True)
    os.sync()


def scan_first(server: Server) -> Client:
    """Starts a server that has no database yet, and returns a client once it has scanned its music."""
    client = server.start()
    if dict(client("stats"))["songs"] == "0":
        server.update(client)
    return client


def processor_seconds(pid: int) -> float:
    # The kernel's number for the clock of a process's CPU time, as clock_getcpuclockid(3) gives it.
    return time.clock_gettime(~pid << 3 | 2)


def wake_ups(server: Server) -> int:
    """How often the server's threads have gone to sleep so far."""
    threads = Path(f"/proc/{server.process.pid}/task").iterdir()
    return sum(read_number(thread / "status", "voluntary_ctxt_switches") for thread in threads)
