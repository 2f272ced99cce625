"""Real parts for system tests: audio files, PulseAudio, a terminal and a network, with the testbed's server and client.

conftest.py offers most of them as fixtures. Everything that a test starts is stopped when it ends.
"""

from Tests.testbed import (
    PATIENCE,
    PROGRAM,
    Ack,
    App,
    Client,
    Refusal,
    Server,
    end,
    free_port,
    output,
    quote,
    run,
    spawn,
    wait_for,
)

from .audio import encode, make_song, make_tiny_song, retag, samples, tone_level, tones
from .faults import Faults
from .network import Host, Network
from .pulse import Pulse
from .terminal import Terminal
from .watch import opened_files

__all__ = [
    "PATIENCE", "PROGRAM",
    "Ack", "App", "Client", "Faults", "Host", "Network", "Pulse", "Refusal", "Server", "Terminal",
    "encode", "end", "free_port", "make_song", "make_tiny_song", "opened_files", "output", "quote", "retag", "run",
    "samples", "spawn", "tone_level", "tones", "wait_for",
]  # fmt: skip
