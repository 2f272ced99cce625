"""A relay in front of the web port that takes the content security policy away.

axe-core compiles its messages with `new Function`, which WebKit forbids even to its driver.
"""

import contextlib
import socket
import socketserver
import threading


def pump(source, sink):
    with contextlib.suppress(OSError):
        while piece := source.recv(1 << 16):
            sink.sendall(piece.replace(b"Content-Security-Policy:", b"Ignored-Security-Policy:"))
        sink.shutdown(socket.SHUT_WR)


@contextlib.contextmanager
def relay_without_policy(port):
    """Gives the relay's address."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as server:
                threading.Thread(target=pump, args=(self.request, server), daemon=True).start()
                pump(server, self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{relay.server_address[1]}"
        finally:
            relay.shutdown()
