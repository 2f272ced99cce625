"""A trial beside a real MPD that runs on the same configuration, and the switch after it."""

import contextlib
import signal

import pytest
from rig import Server, free_port, output, retag, run, wait_for
from rig.mpd import mpd_root
from rig.storage import execute

FIRST, SECOND, THIRD = "Björk/Post/1.flac", "Björk/Post/2.flac", "Low/1.mp3"


class Household:
    """MPD runs on the server's configuration, and `mpd` is a client of it."""

    def __init__(self, server):
        self.server = server
        self.daemon = Server(server.home / "real-mpd", [mpd_root("0.24") / "usr/bin/mpd"])
        server.settings["port"] = self.daemon.port
        self.daemon.settings = server.settings
        self.start_mpd()

    def start_mpd(self):
        self.daemon.command()
        self.mpd = self.daemon.start("--no-daemon", self.daemon.config)

    def begin_trial(self):
        return self.server.start("--port", self.server.port, self.server.config)

    @contextlib.contextmanager
    def trial(self, ending=signal.SIGTERM):
        yield self.begin_trial()
        self.server.stop(ending)

    def switch(self):
        self.daemon.stop()
        return self.serve()

    def serve(self):
        self.server.settings = self.daemon.settings
        self.server.launch()
        client = self.server.wait_for_client(self.daemon.port)
        self.server.wait_for_scan(client)
        return client


@pytest.fixture
def home(server, songs, house):
    server.settings |= {name: server.home / f"mpd.{name}" for name in ["sticker_file", "pid_file", "log_file"]}
    server.settings["audio_output"] = [
        output("null", "main", mixer_type="software"),
        output("fifo", "pipe", path=server.home / "fifo"),
        output("httpd", "radio", port=free_port(), bind_to_address="127.0.0.1", encoder="wave"),
        house.output(format="44100:16:2", mixer_type="none"),
    ]
    household = Household(server)
    with contextlib.closing(household.daemon):
        yield household


def rate(client, first=None, second=None, third=None):
    for uri, rating in {FIRST: first, SECOND: second, THIRD: third}.items():
        if rating:
            client("sticker", "set", "song", uri, "rating", rating)


def ratings(client):
    found = client("sticker", "find", "song", "", "rating").records("file")
    return {record["file"]: int(record["sticker"].removeprefix("rating=")) for record in found}


@pytest.mark.quick
@pytest.mark.parametrize("is_copy", [False, True], ids=["with --port", "on a copy of the file"])
def test_it_touches_none_of_mpds_files(server, home, is_copy):
    def files():
        paths = [*server.home.glob("mpd.*"), server.socket, server.home / "fifo", *server.playlists.iterdir()]
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths if path != server.config}

    home.mpd("playlistadd", "mine", THIRD)
    home.mpd("add", FIRST)
    home.mpd("play")
    home.daemon.stop()
    home.start_mpd()
    home.mpd("pause", 1)
    before = files()
    if is_copy:
        server.settings = server.settings | {"port": server.port}
        client = server.start(server.config)
    else:
        client = home.begin_trial()
    assert (client.status()["state"], client.queue()) == ("pause", [FIRST])
    assert client("outputs").values("outputname") == ["main"]
    client("play")
    (server.music / THIRD).rename(server.music / "moved.mp3")
    server.update(client)
    assert client("listplaylist", "mine").values("file") == ["moved.mp3"]
    server.stop()
    assert "this is a trial" in server.log
    assert files() == before
    assert server.connect(server.socket).queue() == [FIRST]

    home.switch()
    assert (server.playlists / "mine.m3u").read_text() == "moved.mp3\n"


@pytest.mark.quick
def test_what_changes_in_mpd_afterwards_carries_over(server, home):
    rate(home.mpd, first=1, second=1)
    with home.trial() as client:
        rate(client, first=2, third=2)
        client("setvol", 90)
        client("random", 1)
        client("add", THIRD)
    rate(home.mpd, first=3)
    home.mpd("sticker", "delete", "song", SECOND, "rating")
    (server.music / "new.mp3").write_bytes((server.music / THIRD).read_bytes())
    home.daemon.update(home.mpd)
    for command in [("add", "new.mp3"), ("add", SECOND), ("repeat", 1), ("setvol", 20), ("seek", 1, 9), ("pause", 1)]:
        home.mpd(*command)

    client = home.switch()
    assert ratings(client) == {FIRST: 3, THIRD: 2}
    assert client.queue() == ["new.mp3", SECOND] and client("lsinfo", "new.mp3").values("duration")
    status = {"repeat": "1", "random": "1", "volume": "20", "song": "1", "state": "pause"}
    assert status.items() <= client.status().items()
    rate(client, first=4)
    client("clear")
    server.stop()
    client = home.serve()
    assert (ratings(client)[FIRST], client.queue()) == (4, [])


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_what_is_newer_in_nightjar_stays(home, ending):
    rate(home.mpd, first=1)
    home.mpd("add", FIRST)
    with home.trial(ending) as client:
        rate(home.mpd, first=2, second=2)
        home.mpd("add", SECOND)
        rate(client, first=3)
        client("add", THIRD)
        client("random", 1)
    client = home.switch()
    assert ratings(client) == {FIRST: 3, SECOND: 2}
    assert (client.queue(), client.status()["random"]) == ([THIRD], "1")


def test_the_later_change_counts_while_both_run(server, home):
    def notes():
        return execute(server.data / "user-data.sqlite", "SELECT value FROM facts WHERE name = 'trial_queue'")

    with home.trial() as client:
        home.mpd("setvol", 20)
        before = notes()
        client("setvol", 50)
        client("add", FIRST)
        rate(client, first=3)
        wait_for(lambda: notes() != before, "the trial to note its change")
        home.mpd("add", SECOND)
        rate(home.mpd, first=9, second=5)
        client("sticker", "inc", "song", SECOND, "rating", 1)
    client = home.switch()
    assert (ratings(client), client.queue(), client.status()["volume"]) == ({FIRST: 9, SECOND: 6}, [SECOND], "50")


def test_songs_that_move_after_the_trial_get_what_mpd_then_has(server, home):
    with home.trial() as client:
        rate(client, first=2, second=2)
    (server.music / "Björk/Post").rename(server.music / "Post")
    retag(server.music / "Post/1.flac", "Tidied")
    home.daemon.update(home.mpd)
    home.mpd("sticker", "set", "song", "Post/1.flac", "rating", 10)
    home.mpd("add", "Post")
    client = home.switch()
    for _ in range(2):
        assert ratings(client) == {"Post/1.flac": 10, "Post/2.flac": 2}
        assert client.queue() == ["Post/1.flac", "Post/2.flac"]
        server.stop()
        client = home.serve()
        client("rescan")
        server.wait_for_scan(client)


def test_going_back_and_switching_again(server, home):
    rate(home.mpd, first=1, third=1)
    client = home.switch()
    rate(client, second=2)
    client("add", SECOND)
    server.stop()
    home.start_mpd()
    assert ratings(home.mpd) == {FIRST: 1, THIRD: 1}
    rate(home.mpd, first=3)
    # MPD forgets the rating of a song that has moved.
    (server.music / THIRD).rename(server.music / "moved.mp3")
    home.daemon.update(home.mpd)
    client = home.switch()
    assert ratings(client) == {FIRST: 3, SECOND: 2, "moved.mp3": 1}
    assert client.queue() == [SECOND]


def test_a_lost_sticker_file_takes_no_stickers_with_it(server, home):
    for number in range(20):
        home.mpd("sticker", "set", "song", FIRST, f"note{number}", "x")
    home.switch()
    server.stop()
    server.settings["sticker_file"].unlink()
    home.start_mpd()
    assert len(home.switch()("sticker", "list", "song", FIRST)) == 20


@pytest.mark.quick
def test_kill_stops_the_trial_and_never_mpd(server, home):
    home.begin_trial()
    kill = server.command("--kill", server.config)
    run(*kill, env=server.environment)
    assert server.process.wait(server.patience) == 0
    assert "no Nightjar is running" in run("sh", "-c", '! "$@" 2>&1', "sh", *kill, env=server.environment)
    assert home.mpd.status()["state"] == "stop"
