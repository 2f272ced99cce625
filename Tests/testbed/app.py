"""A Subsonic app, as far as the tests and the benchmarks need one."""

import contextlib
import hashlib
import http.client
import json
import secrets
from dataclasses import dataclass
from email.message import Message
from typing import Any
from urllib.parse import urlencode
from xml.etree import ElementTree

from .client import Client
from .processes import PATIENCE

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Refusal(Exception):
    """A reply whose status is `failed`."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(f"error {code}: {message}")
        self.code = code


@dataclass
class Answer:
    status: int
    headers: Message
    body: bytes

    @property
    def type(self) -> str:
        return self.headers.get_content_type()


class App:
    """An app with a key of its own. It sends a salted token, unless a request names another `login`."""

    def __init__(self, client: Client, port: int, name: str = "phone") -> None:
        self.port = port
        self.name = name
        self.secret: str = client("keyadd", name).values("key")[0]

    def token(self, secret: str | None = None) -> dict[str, str]:
        salt = secrets.token_hex(6)
        return {"u": self.name, "s": salt, "t": hashlib.md5(((secret or self.secret) + salt).encode()).hexdigest()}

    def query(self, login: dict[str, str] | None = None, **parameters: Any) -> str:
        """A list repeats its parameter."""
        return urlencode((self.token() if login is None else login) | {"v": "1.16.1", "c": "Tests"} | parameters, True)

    def target(self, method: str, **parameters: Any) -> str:
        return f"/rest/{method}.view?{self.query(**parameters)}"

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def http(self, verb: str, target: str, body: str | None = None, headers: dict[str, str] | None = None) -> Answer:
        with contextlib.closing(self.connect()) as connection:
            connection.request(verb, target, body, headers or {})
            reply = connection.getresponse()
            return Answer(reply.status, reply.headers, reply.read())

    def get(self, method: str, headers: dict[str, str] | None = None, **parameters: Any) -> Answer:
        return self.http("GET", self.target(method, **parameters), headers=headers)

    def __call__(self, method: str, **parameters: Any) -> Any:
        """Posts a form, and returns the payload of the JSON reply, if it has one."""
        answer = self.http("POST", f"/rest/{method}", self.query(f="json", **parameters), FORM)
        envelope = json.loads(answer.body)["subsonic-response"]
        if envelope["status"] != "ok":
            raise Refusal(**envelope["error"])
        return next((value for value in envelope.values() if isinstance(value, dict | list)), None)

    def xml(self, method: str, **parameters: Any) -> ElementTree.Element:
        return ElementTree.fromstring(self.get(method, **parameters).body)

    def refusal(self, method: str, **parameters: Any) -> int | None:
        """The code of the error in the XML reply."""
        error = self.xml(method, **parameters).find("{*}error")
        return None if error is None else int(error.attrib["code"])

    def search(self, query: str = "") -> Any:
        return self("search3", query=query, artistCount=10_000, albumCount=10_000, songCount=10_000)

    def songs(self) -> dict[str, Any]:
        """All songs, by their titles."""
        return {song["title"]: song for song in self.search()["song"]}

    def ids(self) -> dict[str, str]:
        return {title: song["id"] for title, song in self.songs().items()}
