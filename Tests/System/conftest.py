import contextlib
import fcntl
import functools
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from rig import App, Faults, Network, Pulse, Server, Terminal, free_port, make_song
from rig.browser import DESKTOP, PHONE, Chromium, WebKit
from rig.card import Card
from rig.card import build_library as build_card_library
from rig.faults import build_library
from rig.pipewire import PipeWire
from rig.rooms import House
from rig.station import Station
from rig.tap import Tap

SONGS = {
    "Björk/Post/1.flac": {"artist": "Björk", "album": "Post", "title": "Army of Me", "tracknumber": "1"},
    "Björk/Post/2.flac": {"artist": "Björk", "album": "Post", "title": "Hyperballad", "tracknumber": "2"},
    "Low/1.mp3": {"artist": "Low", "album": "Trust", "title": 'The "Lamb" \\ Live', "tracknumber": "1"},
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks every test that records a sound server or a card as `realtime`, before `-m` selects by the marks."""
    for item in items:
        if {"pulse", "pipewire", "make_card"} & set(item.fixturenames):
            item.add_marker(pytest.mark.realtime)


@pytest.fixture
def scratch():
    """Like tmp_path, but short enough for socket paths."""
    with tempfile.TemporaryDirectory(prefix="nightjar-") as folder:
        yield Path(folder)


@pytest.fixture
def make_server(scratch):
    """A function that makes a server with the given name. Its log is shown if the test fails."""
    with contextlib.ExitStack() as stack:

        def make(name):
            server = Server(scratch / name)
            stack.callback(lambda: print(server.log))
            stack.callback(server.close)
            return server

        yield make


@pytest.fixture
def server(make_server):
    """Not started yet, and with an empty music folder."""
    return make_server("home")


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory, worker_id):
    """A function that gives a folder of the given name, which `fill` fills once for all workers. Tests only read it."""
    own = tmp_path_factory.getbasetemp()
    # Each worker's folder is inside that of the run. Without workers, the id is "master".
    run_folder = own if worker_id == "master" else own.parent

    def get(name, fill):
        folder = run_folder / name
        with open(run_folder / f"{name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                # It gets its name last, so that a failure leaves no half-filled folder for the next worker.
                draft = tmp_path_factory.mktemp("draft")
                fill(draft)
                draft.rename(folder)
        return folder

    return get


@pytest.fixture(scope="session")
def sample_music(shared_folder):
    def fill(folder):
        for uri, tags in SONGS.items():
            make_song(folder / uri, seconds=40, **tags)

    return shared_folder("music", fill)


@pytest.fixture
def songs(server, sample_music):
    """Puts SONGS, which last 40 seconds each, into the server's music folder, and gives their URIs."""
    shutil.copytree(sample_music, server.music, dirs_exist_ok=True)
    return list(SONGS)


@pytest.fixture
def many_songs(server, scratch):
    """Gives the number of songs in a music folder whose scan lasts long enough to be watched."""
    # A scan has a low priority, so beside other tests this one takes many times its usual seconds.
    server.scan_patience = 600
    song = make_song(scratch / "song.flac", seconds=5, artist="Many", title="Again")
    for album in range(300):
        (server.music / str(album)).mkdir()
        for track in range(100):
            os.link(song, server.music / f"{album}/{track}.flac")
    return 30_000


@pytest.fixture
def client(server, songs):
    """A connection to the server, which has scanned SONGS."""
    return server.start()


@pytest.fixture
def faults(server, shared_folder):
    """Name it before any fixture that starts the server."""
    return Faults(server, shared_folder("faults", build_library))


@pytest.fixture
def pulse(server, scratch):
    """A running PulseAudio, which is the server's default one."""
    daemon = Pulse(scratch / "pulse")
    server.environment["PULSE_SERVER"] = daemon.address
    try:
        yield daemon.start()
    finally:
        daemon.stop()


@pytest.fixture
def pipewire(server, scratch):
    """A PipeWire that is not started yet, and is the server's default one."""
    daemon = PipeWire(scratch / "pipewire")
    server.environment |= {"PULSE_SERVER": daemon.address, "XDG_RUNTIME_DIR": str(daemon.folder)}
    try:
        yield daemon
    finally:
        daemon.stop()


@pytest.fixture
def make_card(server, shared_folder):
    """A function that gives the server a sound card. It takes what `Card` does after the library."""
    return functools.partial(Card, server, shared_folder("card", build_card_library))


@pytest.fixture
def house(server):
    with contextlib.closing(House(server)) as rooms:
        yield rooms


@pytest.fixture
def tap(server):
    return Tap(server)


@pytest.fixture
def station():
    with contextlib.closing(Station()) as web:
        yield web


@pytest.fixture
def terminal(server, scratch):
    with contextlib.closing(Terminal(scratch / "tmux")) as screen:
        yield screen


@pytest.fixture
def network(scratch):
    with contextlib.closing(Network(scratch / "network")) as hosts:
        yield hosts


@pytest.fixture
def web(server):
    """Turns the web player on, and gives its address."""
    server.settings["web_port"] = free_port()
    return f"http://127.0.0.1:{server.settings['web_port']}"


@pytest.fixture
def pair(server, web):
    """A function that starts the server with the given settings, and returns a client and a Subsonic app."""

    def start(**settings):
        client = server.start(**settings)
        return client, App(client, server.settings["web_port"])

    return start


@pytest.fixture
def chromium(web):
    """A function that starts Chromium. It takes what that class does after the address."""
    with contextlib.ExitStack() as stack:
        yield lambda *options, **more: stack.enter_context(contextlib.closing(Chromium(web, *options, **more)))


@pytest.fixture(params=["chromium", "webkit"])
def make_browser(request, web, chromium, scratch):
    """A function that starts a browser of the given size. The test runs once with each engine."""
    if request.param == "chromium":
        yield chromium
        return
    with contextlib.ExitStack() as stack:
        yield lambda size: stack.enter_context(contextlib.closing(WebKit(web, size, scratch / "webkit")))


@pytest.fixture
def phone(make_browser):
    return make_browser(PHONE)


@pytest.fixture
def desktop(make_browser):
    return make_browser(DESKTOP)
