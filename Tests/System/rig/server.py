import os
import signal
from pathlib import Path

from .client import Client, quote
from .processes import PATIENCE, end, free_port, run, spawn, wait_for

PROGRAM = Path(os.environ.get("NIGHTJAR") or Path(__file__).parents[3] / ".build/release/nightjar").absolute()


def output(type, name=None, **options):
    """An audio_output block, for Server.settings."""
    return {"type": type, "name": name or type} | options


def render(name, value):
    if isinstance(value, list):
        return "".join(render(name, item) for item in value)
    if isinstance(value, dict):
        return name + " {\n" + "".join(render(*option) for option in value.items()) + "}\n"
    return "" if value is None else f"{name} {quote(value)}\n"


class Server:
    """Nightjar with a home folder of its own, on a free loopback port and a Unix socket.

    In `settings`, a list repeats a setting, a dictionary is a block and None leaves the setting out.
    """

    def __init__(self, home):
        self.home = home
        self.music, self.playlists, self.data = home / "music", home / "playlists", home / "nightjar"
        self.config, self.socket, self.port = home / "mpd.conf", home / "socket", free_port()
        self.music.mkdir(parents=True)
        self.playlists.mkdir()
        self.settings = {
            "music_directory": self.music,
            "playlist_directory": self.playlists,
            "db_file": home / "mpd.db",
            "state_file": home / "mpd.state",
            "bind_to_address": ["127.0.0.1", self.socket],
            "port": self.port,
            "web_port": 0,
            "zeroconf_enabled": "no",
            "audio_output": output("null", mixer_type="software"),
        }
        # Nothing of the desktop's is in reach: not its sound server, its bus or its XDG folders.
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(home),
            "LC_ALL": "C.UTF-8",
            "PULSE_SERVER": f"unix:{home}/no-sound-server",
            "ALSA_CONFIG_PATH": str(home / "asound.conf"),
        }
        self.process = None
        self.clients = []

    def command(self, *arguments):
        """Writes the configuration file, which is served unless there are arguments."""
        self.config.write_text("".join(render(*setting) for setting in self.settings.items()))
        return [PROGRAM, *(arguments or ["--no-daemon", "--stderr", self.config])]

    def launch(self, *arguments, host=None, **settings):
        """Starts the process, on a Host if one is given, and waits for nothing."""
        assert not self.process or self.process.poll() is not None, "the server is running already"
        self.settings |= settings
        command = [*(host.prefix if host else []), *self.command(*arguments)]
        self.process = spawn(*command, log=self.home / "log", env=self.environment)

    def start(self, *arguments, scanned=True, host=None, **settings):
        """Returns a client, by default once the first scan is over."""
        self.launch(*arguments, host=host, **settings)
        client = wait_for(lambda: self._try_to_connect(host), lambda: f"the server to listen:\n{self.log}")
        if scanned:
            self.wait_for_scan(client)
        return client

    def refusal(self, *arguments, **settings):
        """Returns the one error line of a start that must fail."""
        self.launch(*arguments, **settings)
        assert self.process.wait(PATIENCE) > 0, self.log
        errors = [line for line in self.log.splitlines() if "error" in line.lower()] or self.log.splitlines()
        assert len(errors) == 1, self.log
        return errors[0]

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        assert self.process.wait(PATIENCE) == (-how if how == signal.SIGKILL else 0), self.log

    def kill(self):
        self.stop(signal.SIGKILL)

    def restart(self, **settings):
        self.stop()
        return self.start(**settings)

    def connect(self, address=None):
        self.clients.append(Client(address or self.port))
        return self.clients[-1]

    def mpc(self, *arguments):
        """Returns the lines that the real mpc prints."""
        return run("mpc", "--host=127.0.0.1", f"--port={self.port}", *arguments, env=self.environment).splitlines()

    @property
    def log(self):
        """Of the latest start."""
        return (self.home / "log").read_bytes().decode(errors="replace")

    def wait_for_log(self, text):
        wait_for(lambda: text in self.log, lambda: f"{text!r} in:\n{self.log}")

    def wait_for_scan(self, client):
        wait_for(lambda: "updating_db" not in client.status(), "the scan to end")

    def close(self):
        for client in self.clients:
            client.close()
        if self.process:
            status = self.process.poll()
            end(self.process)
            print(self.log)
            assert status is None or status >= 0 or status == -signal.SIGKILL, f"the server crashed:\n{self.log}"

    def _try_to_connect(self, host):
        assert self.process.poll() is None, f"the server exited:\n{self.log}"
        try:
            return self.connect(self.socket if host else None)
        except (ConnectionError, FileNotFoundError):
            return None
