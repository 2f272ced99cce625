"""A stand-in for ListenBrainz, which holds requests to the rules that the service documents."""

import http.server
import json
import threading
import time
import uuid

TOKEN = "s3cret-t0ken"
EARLIEST = 1033430400


def is_valid(listen, kind):
    metadata = listen["track_metadata"]
    info = metadata.get("additional_info", {})
    ids = [value for name, value in info.items() if name.endswith("_mbid")]
    ids += info.get("artist_mbids", []) + info.get("work_mbids", [])
    try:
        for id in ids:
            uuid.UUID(id)
    except ValueError:
        return False
    rules = [
        listen.keys() == ({"track_metadata"} if kind == "playing_now" else {"track_metadata", "listened_at"}),
        EARLIEST <= listen.get("listened_at", EARLIEST) <= time.time() + 3600,
        metadata.get("artist_name", "").strip() and metadata.get("track_name", "").strip(),
        info.get("duration_ms", 1) > 0,
        len(info.get("tags", [])) <= 50 and all(len(tag) <= 64 for tag in info.get("tags", [])),
        len(json.dumps(listen, ensure_ascii=False).encode()) <= 10240,
    ]
    return all(rules)


class ListenBrainz:
    def __init__(self, port):
        self.listens = []
        self.playing_now = []
        # The time and the status of each reply to a submission.
        self.replies = []
        # A function of the listens, which may give a status, headers and a body in place of the usual reply.
        self.interfere = lambda listens: None
        service = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, headers, body = service.answer(self.path, self.headers, request)
                if request["listen_type"] != "playing_now":
                    service.replies.append((time.monotonic(), status))
                self.send_response(status)
                for header in (headers | {"Content-Length": len(body)}).items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *arguments):
                pass

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", port), Handler)
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()

    def answer(self, path, headers, request):
        kind, listens = request["listen_type"], request["payload"]
        if path != "/1/submit-listens" or headers["Content-Type"] != "application/json":
            return 404, {}, "{}"
        if headers["Authorization"] != f"Token {TOKEN}":
            return 401, {}, json.dumps({"code": 401, "error": f"Invalid: {headers['Authorization']}"})
        if not 1 <= len(listens) <= (1000 if kind == "import" else 1) or not all(
            is_valid(one, kind) for one in listens
        ):
            return 400, {}, '{"code": 400, "error": "Invalid listen"}'
        if kind == "playing_now":
            self.playing_now += listens
        elif reply := self.interfere(listens):
            return reply
        else:
            self.listens += listens
        return 200, {}, '{"status": "ok"}'

    @property
    def titles(self):
        return [listen["track_metadata"]["track_name"] for listen in self.listens]

    def close(self):
        self.server.shutdown()
        self.server.server_close()
