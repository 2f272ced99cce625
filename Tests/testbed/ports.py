"""Loopback ports that stay free until a server listens on them, whatever else runs on the machine.

A port is held by a socket that is bound to it but does not listen. The kernel then gives the port to nobody who asks
for any port, and refuses connections to it. A server that names the port and sets SO_REUSEADDR can still listen on it.
"""

import socket

_holders: dict[int, socket.socket] = {}


def free_port() -> int:
    """Returns a port that is held until `release_port`, or until this process ends."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    port: int = holder.getsockname()[1]
    _holders[port] = holder
    return port


def release_port(port: int) -> None:
    _holders.pop(port).close()
