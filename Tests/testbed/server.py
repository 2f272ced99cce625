"""Starts and stops a server: Nightjar, or MPD itself."""

import os
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from .client import Address, Client, quote
from .ports import free_port, release_port
from .processes import PATIENCE, Process, ProgramError, end, run, spawn, wait_for
from .programs import PROGRAM

# Settings of mpd.conf by name. A list repeats a setting, a dictionary is a block, and None leaves the setting out.
Settings = dict[str, Any]

# The seconds between tries to reach a server that is starting. It is short because benchmarks time the start.
CONNECT_INTERVAL = 0.002


class Host(Protocol):
    """Another place to run the server, such as a network namespace."""

    # The words that make a command run there.
    prefix: list[str]


def output(type: str, name: str | None = None, **options: object) -> Settings:
    """An audio_output block."""
    return {"type": type, "name": name or type, **options}


def render(name: str, value: object) -> str:
    """One setting as mpd.conf spells it."""
    if isinstance(value, list):
        return "".join(render(name, item) for item in value)
    if isinstance(value, dict):
        return name + " {\n" + "".join(render(*option) for option in value.items()) + "}\n"
    return "" if value is None else f"{name} {quote(value)}\n"


class Server:
    """A server with a home folder of its own, on a free loopback port and a Unix socket.

    Change `settings` and `environment` as needed, call `start`, and call `close` at the end.
    """

    def __init__(self, home: Path, program: Sequence[object] = (PROGRAM,), patience: float = PATIENCE) -> None:
        """`program` is the start of the command line. `patience` bounds each wait for this server, in seconds."""
        self.home = home
        self.program = program
        self.patience = patience
        # The bound for a whole scan, which depends on the size of the library.
        self.scan_patience = patience
        self.music = home / "music"
        self.playlists = home / "playlists"
        # Where Nightjar keeps its data by default: beside db_file.
        self.data = home / "nightjar"
        self.config = home / "mpd.conf"
        self.log_file = home / "log"
        self.socket = home / "socket"
        self.port = free_port()
        self.music.mkdir(parents=True, exist_ok=True)
        self.playlists.mkdir(exist_ok=True)
        self.settings: Settings = {
            "music_directory": self.music,
            "playlist_directory": self.playlists,
            "db_file": home / "mpd.db",
            "state_file": home / "mpd.state",
            "bind_to_address": ["127.0.0.1", self.socket],
            "port": self.port,
            "zeroconf_enabled": "no",
            "audio_output": output("null", mixer_type="software"),
        }
        # Lines that follow the settings in the configuration file, as they are.
        self.config_lines: list[str] = []
        # Nothing of the desktop's is in reach: not its sound server, its bus or its XDG folders.
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(home),
            "LC_ALL": "C.UTF-8",
            "PULSE_SERVER": f"unix:{home}/no-sound-server",
            "ALSA_CONFIG_PATH": str(home / "asound.conf"),
        }
        # The connections that `close` will close.
        self.clients: list[Client] = []
        self._process: Process | None = None

    # Starting

    def command(self, *arguments: object) -> list[object]:
        """Writes the configuration file and returns a command line, which serves that file unless given arguments."""
        settings = [render(name, value) for name, value in self.settings.items()]
        lines = [line + "\n" for line in self.config_lines]
        self.config.write_text("".join(settings + lines), encoding="utf-8")
        return [*self.program, *(arguments or ["--no-daemon", "--stderr", self.config])]

    def launch(
        self, *arguments: object, host: Host | None = None, wrapper: Sequence[object] = (), **settings: Any
    ) -> None:
        """Starts the process and waits for nothing. `wrapper` is a command that is given the server's to run."""
        if self._process and self._process.poll() is None:
            raise ProgramError("the server is running already")
        self.settings |= settings
        prefix = host.prefix if host else []
        self._process = spawn(*prefix, *wrapper, *self.command(*arguments), log=self.log_file, env=self.environment)

    def start(self, *arguments: object, scanned: bool = True, host: Host | None = None, **settings: Any) -> Client:
        """Starts the process and returns a client, by default once the first scan is over."""
        self.launch(*arguments, host=host, **settings)
        # Another host has a loopback of its own, but it shares the files.
        client = self.wait_for_client(self.socket if host else self.port)
        if scanned:
            self.wait_for_scan(client)
        return client

    def refusal(self, *arguments: object, **settings: Any) -> str:
        """Returns the one error line of a start that must fail."""
        self.launch(*arguments, **settings)
        self._expect(self.process.wait(self.patience) > 0, "the server did not refuse to start")
        lines = self.log.splitlines()
        errors = [line for line in lines if "error" in line.lower()] or lines
        self._expect(len(errors) == 1, "the refusal is not one line")
        return errors[0]

    # Stopping

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        """Sends a signal, and checks that the server ends as that signal should end it."""
        self.process.send_signal(how)
        status = self.process.wait(self.patience)
        expected = -how if how == signal.SIGKILL else 0
        self._expect(status == expected, f"the server ended with status {status}")

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def restart(self, **settings: Any) -> Client:
        self.stop()
        return self.start(**settings)

    def close(self) -> None:
        """Ends the clients and the process. Raises ProgramError if the server had crashed."""
        for client in self.clients:
            client.close()
        status = None
        if self._process:
            status = self._process.poll()
            end(self._process)
        release_port(self.port)
        # A negative status is the signal that ended the process.
        has_crashed = status is not None and status < 0 and status != -signal.SIGKILL
        self._expect(not has_crashed, "the server crashed")

    # Talking to it

    def connect(self, address: Address | None = None) -> Client:
        """A new client, by default over TCP."""
        client = Client(address or self.port, self.patience)
        self.clients.append(client)
        return client

    def mpc(self, *arguments: object) -> list[str]:
        """Returns the lines that the real mpc prints."""
        printed: str = run("mpc", "--host=127.0.0.1", f"--port={self.port}", *arguments, env=self.environment)
        return printed.splitlines()

    # Watching it

    @property
    def process(self) -> Process:
        """The process of the latest start."""
        if self._process is None:
            raise ProgramError("the server has not been started")
        return self._process

    @property
    def log(self) -> str:
        """What the latest start has printed."""
        return self.log_file.read_bytes().decode(errors="replace") if self._process else ""

    def wait_for_client(self, address: Address) -> Client:
        """Returns a new client as soon as the server listens."""

        def try_to_connect() -> Client | None:
            self._expect(self.process.poll() is None, "the server exited")
            try:
                return self.connect(address)
            except (ConnectionError, FileNotFoundError):
                return None

        return wait_for(try_to_connect, lambda: f"the server to listen:\n{self.log}", self.patience, CONNECT_INTERVAL)

    def wait_for_log(self, text: str) -> None:
        wait_for(lambda: text in self.log, lambda: f"{text!r} in:\n{self.log}", self.patience)

    def wait_for_scan(self, client: Client) -> None:
        wait_for(lambda: "updating_db" not in client.status(), "the scan to end", self.scan_patience)

    def update(self, client: Client, *uri: str) -> None:
        """Scans for changes, and waits until that is done."""
        client("update", *uri)
        self.wait_for_scan(client)

    def _expect(self, holds: bool, problem: str) -> None:
        if not holds:
            raise ProgramError(f"{problem}:\n{self.log}")
