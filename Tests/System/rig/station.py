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
        # The offset from which each request for a file has asked.
        self.starts = []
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
            self.starts.append(start)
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


def with_timed_id3(stream, tag):
    """Adds a stream with one short ID3 tag to an MPEG transport stream of FFmpeg's, whose audio has the id 0x100."""

    def packet(identifier, payload):
        stuffing = 183 - len(payload)
        header = bytes([0x47, 0x40 | identifier >> 8, identifier & 0xFF, 0x30, stuffing, 0])
        return header + b"\xff" * (stuffing - 1) + payload

    description = b"\x26\x0d\xff\xffID3 \xffID3 \x00\x0f"
    streams = b"\x0f\xe1\x00\xf0\x00" + b"\x15\xe1\x01\xf0" + bytes([len(description)]) + description
    table = bytes([2, 0xB0, 13 + len(streams)]) + b"\x00\x01\xc1\x00\x00\xe1\x00\xf0\x00" + streams
    checksum = 0xFFFFFFFF
    for byte in table:
        checksum ^= byte << 24
        for _ in range(8):
            checksum = (checksum << 1 ^ (0x04C11DB7 if checksum >> 31 else 0)) & 0xFFFFFFFF
    program = packet(0x1000, b"\0" + table + checksum.to_bytes(4, "big"))
    timed = packet(0x101, b"\0\0\1\xbd" + (len(tag) + 3).to_bytes(2, "big") + b"\x84\0\0" + tag)
    packets = [stream[start : start + 188] for start in range(0, len(stream), 188)]
    return b"".join(program + timed if packet[1:3] == b"\x50\0" else packet for packet in packets)
