"""The protocol clients and the server launcher of the system tests, the conformance replay and the benchmarks."""

from .app import App, Refusal
from .client import Ack, Client, Reply, quote
from .ports import free_port
from .processes import PATIENCE, ProgramError, end, run, spawn, wait_for
from .programs import C_COMPILER, PROGRAM, ROOT, fetch_mpd
from .server import Server, Settings, output

__all__ = [
    "C_COMPILER", "PATIENCE", "PROGRAM", "ROOT",
    "Ack", "App", "Client", "ProgramError", "Refusal", "Reply", "Server", "Settings",
    "end", "fetch_mpd", "free_port", "output", "quote", "run", "spawn", "wait_for",
]  # fmt: skip
