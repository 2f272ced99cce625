"""Time a first scan of a simulated network share, on which each open and each stat takes 2 ms."""

import shlex
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from Tests.testbed import run

from ..servers import scan_first, temporary_server

SONGS = 3000


def scan_milliseconds(program: Sequence[object]) -> float:
    with tempfile.TemporaryDirectory(prefix="nightjar-share-") as folder:
        music, library = Path(folder) / "music", Path(folder) / "slow_share.so"
        run(Path(__file__).parents[1] / "make-library", music, SONGS)
        run("cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("slow_share.c"))
        with temporary_server(shlex.join(map(str, program)), music) as server:
            server.environment |= {"LD_PRELOAD": str(library), "SHARE": str(music)}
            began = time.perf_counter()
            client = scan_first(server)
            milliseconds = (time.perf_counter() - began) * 1e3
            if int(dict(client("stats"))["songs"]) != SONGS:
                raise RuntimeError(f"{program[0]} has missed some songs")
            return milliseconds
