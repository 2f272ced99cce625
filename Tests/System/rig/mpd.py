import contextlib
import functools
import subprocess
from pathlib import Path

from .client import Client
from .processes import end, spawn, wait_for
from .server import render


@functools.cache
def mpd_root(version):
    """The folder under which MPD 0.23 or 0.24 has its usr and etc."""
    if version == "0.23":
        return Path("/")
    program = subprocess.check_output([Path(__file__).parents[3] / "scripts/get-mpd"], text=True)
    return Path(program.strip()).parents[2]


@contextlib.contextmanager
def real_mpd(server, version):
    """Runs MPD on the server's configuration, and gives a client once its database is complete."""
    config, log = server.home / "real-mpd.conf", server.home / "real-mpd.log"
    config.write_text("".join(render(*setting) for setting in server.settings.items() if setting[0] != "web_port"))
    program = mpd_root(version) / "usr/bin/mpd"
    process = spawn(program, "--no-daemon", "--stderr", config, log=log, env=server.environment)

    def connect():
        assert process.poll() is None, log.read_text()
        with contextlib.suppress(ConnectionError):
            return Client(server.port)

    try:
        with contextlib.closing(wait_for(connect, "MPD to listen")) as client:
            wait_for(lambda: "updating_db" not in client.status(), "MPD's scan")
            yield client
    finally:
        end(process)
