"""The recipes of docs/listening.md, run as they stand with mpc and nc."""

import re
from pathlib import Path

import pytest
from rig import run

pytestmark = pytest.mark.quick

PAGE = Path(__file__).parents[2] / "docs/listening.md"


def test_every_recipe_works(server, client):
    (server.music / "Low/1.lrc").write_text("[00:01.00]Words of the song")
    client("playnow", "uri", "Low/1.mp3")
    script = "".join(re.findall(r"(?s)```sh\n(.*?)```", PAGE.read_text()))
    environment = server.environment | {"MPD_HOST": "127.0.0.1", "MPD_PORT": str(server.port)}
    printed = run("sh", "-e", input=script, env=environment).splitlines()
    assert [line for line in printed if line.startswith("ACK")] == []
    assert {"Words of the song", "autoplay: albums", "playlist: Forgotten"} <= set(printed)
    assert server.mpc("lsplaylists") == ["Best", "New"]
