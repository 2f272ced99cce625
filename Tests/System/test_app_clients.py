"""Programs that were not written here, as Subsonic clients."""

import json
from pathlib import Path

import pytest
from rig import encode, run, samples

from Tests.testbed import ROOT

pytestmark = pytest.mark.quick


def test_py_opensonic_syncs_plays_and_edits(server, songs, scratch, pair):
    client, app = pair()
    session = Path(__file__).parent / "rig/opensonic_session.py"
    seen = json.loads(run(ROOT / ".build/venv/bin/python", "-I", session, app.port, app.name, app.secret, scratch))
    titles = client("listallinfo").values("Title")
    assert seen == {
        "library": {"Björk/Post": titles[:2], "Low/Trust": titles[2:]},
        "playing": titles[:1],
        "starred": titles[:1],
        "playlist": titles[::-1],
        "bookmarks": [7000],
        "queue": 3000,
        "jukebox": True,
    }
    assert (scratch / "raw").read_bytes() == (server.music / songs[0]).read_bytes()
    run("opusdec", "--rate", 44100, scratch / "opus", scratch / "opus.raw")
    assert (scratch / "opus.raw").stat().st_size == pytest.approx(40 * 176_400, abs=400)
    assert {"like=2", "rating=10", "playCount=1"} < set(client("sticker", "list", "song", songs[0]).values("sticker"))
    assert (client.queue(), client.status()["state"]) == (songs, "play")


def test_a_player_seeks_in_a_stream(server, pair):
    song = encode(server.music / "a.flac", 60, title="a")
    _, app = pair(log_level="verbose")
    address = f"http://127.0.0.1:{app.port}{app.target('stream', id=app.ids()['a'])}"
    heard = run("ffmpeg", "-v", "error", "-ss", 50, "-i", address, "-f", "s16le", "-", text=False)
    assert heard == samples(song)[50 * 176_400 :] and server.log.count("asks for stream") > 1
