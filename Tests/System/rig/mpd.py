"""Real MPD, for tests of switching from it."""

import contextlib
import functools
from pathlib import Path

from Tests.testbed import Server, fetch_mpd


@functools.cache
def mpd_root(version):
    """The folder under which MPD 0.23 or 0.24 has its usr and etc."""
    return Path("/") if version == "0.23" else fetch_mpd().parents[2]


@contextlib.contextmanager
def real_mpd(server, version):
    """Runs MPD on the server's music and files, and gives a client once its database is complete."""
    with contextlib.closing(Server(server.home / "real-mpd", [mpd_root(version) / "usr/bin/mpd"])) as mpd:
        mpd.settings = server.settings | {"port": mpd.port}
        yield mpd.start()
        # MPD writes its state as it stops.
        mpd.stop()
