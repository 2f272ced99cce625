"""What the other tests rely on to run side by side, and to notice a crash."""

import errno
import signal
import socket

import pytest
from rig import Server, free_port

from Tests.testbed import ProgramError


def test_a_free_port_is_held_for_the_server_that_names_it():
    address = ("127.0.0.1", free_port())
    with socket.socket() as other, pytest.raises(OSError) as refusal:
        other.bind(address)
    assert refusal.value.errno == errno.EADDRINUSE
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(address)
    with socket.create_server(address), socket.create_connection(address) as client:
        assert client.getpeername() == address


def test_closing_a_server_reports_that_it_had_crashed(scratch):
    server = Server(scratch / "home", program=["sh", "-c", "echo last words; kill -USR1 $$"])
    server.launch()
    assert server.process.wait() == -signal.SIGUSR1
    with pytest.raises(ProgramError, match="crashed:\nlast words"):
        server.close()
