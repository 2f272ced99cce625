"""Real parts for system tests: the server, clients, audio files, PulseAudio, a terminal and a network.

conftest.py offers most of them as fixtures. Everything that a test starts is stopped when it ends.
"""

from .audio import make_song, samples
from .client import Ack, Client
from .network import Host, Network
from .processes import free_port, run, wait_for
from .pulse import Pulse
from .server import Server, output
from .terminal import Terminal
from .watch import opened_files

__all__ = [
    "Ack", "Client", "Host", "Network", "Pulse", "Server", "Terminal",
    "free_port", "make_song", "opened_files", "output", "run", "samples", "wait_for",
]  # fmt: skip
