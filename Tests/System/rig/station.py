import contextlib
import http.server
import itertools
import re
import ssl
import threading

from Tests.testbed import run

ICY_INTERVAL = 4000


class Station:
    """A web server on loopback. `routes` maps a path to a function of the request, as the methods below give."""

    def __init__(self, certificate=None):
        self.routes = {}
        self.requests = []
        self.closing = threading.Event()
        station = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                station.requests.append(self.path)
                with contextlib.suppress(OSError):
                    station.routes.get(self.path, lambda request: request.send_error(404))(self)

            def begin(self, status, headers):
                self.send_response(status)
                for header in headers.items():
                    self.send_header(*header)
                self.end_headers()

            def log_message(self, *arguments):
                pass

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        self.address = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    def route(self, path, respond):
        self.routes[path] = respond
        return self.address + path

    def file(self, path, content, ranges=True, breaks_at=None):
        """A transfer that starts before `breaks_at` is cut there."""

        def respond(request):
            wanted = re.match(r"bytes=(\d+)-", request.headers.get("Range", "")) if ranges else None
            start = int(wanted[1]) if wanted else 0
            headers = {"Content-Length": len(content) - start}
            if wanted:
                headers["Content-Range"] = f"bytes {start}-{len(content) - 1}/{len(content)}"
            request.begin(206 if wanted else 200, headers)
            request.wfile.write(content[start : breaks_at if breaks_at and start < breaks_at else None])

        return self.route(path, respond)

    def redirect(self, path, target):
        return self.route(path, lambda request: request.begin(302, {"Location": target}))

    def radio(self, path, *shows, name="Test FM"):
        """Each connection gets the next (title, audio) and is dropped, but for the last, which then stalls."""
        turns = itertools.count()

        def respond(request):
            turn = min(next(turns), len(shows) - 1)
            title, audio = shows[turn]
            request.begin(200, {"icy-name": name} | ({"icy-metaint": ICY_INTERVAL} if title else {}))
            text = b"StreamTitle='%s';StreamUrl='';" % (title or b"")
            blocks = len(text) // 16 + 1
            metadata = bytes([blocks]) + text.ljust(16 * blocks, b"\0") if title else b""
            for start in range(0, len(audio), ICY_INTERVAL):
                part = audio[start : start + ICY_INTERVAL]
                request.wfile.write(part + (metadata if len(part) == ICY_INTERVAL else b""))
            if turn == len(shows) - 1:
                self.closing.wait()

        return self.route(path, respond)

    def close(self):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()


def make_certificate(path):
    """A self-signed certificate for 127.0.0.1, with its key in the same file."""
    key = path.with_suffix(".key")
    subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, "-keyout", key, "-out", path)
    path.write_text(path.read_text() + key.read_text())
    return path
