"""Loopback ports that stay free until a server listens on them, whatever else runs on the machine.

A port is held by a socket that is bound to it but does not listen. The kernel then refuses connections to it.
A server that names the port and sets SO_REUSEADDR can still listen on it.
"""

import errno
import random
import socket

# Below those that the kernel hands out. WebKit's driver takes one of those, lets it go, and names it later.
PORTS = range(20000, 32768)

_holders: dict[int, socket.socket] = {}


def free_port() -> int:
    """Returns a port that is held until `release_port`, or until this process ends."""
    holder = socket.socket()
    for port in random.SystemRandom().sample(PORTS, 100):
        try:
            holder.bind(("127.0.0.1", port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            continue
        # Only now, since with it the bind would have shared the port of another holder.
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        _holders[port] = holder
        return port
    raise OSError(errno.EADDRINUSE, "no port is free")


def release_port(port: int) -> None:
    _holders.pop(port).close()
