"""Submitting listens, against a stand-in for ListenBrainz."""

import contextlib
import time

import pytest
from rig import encode, free_port, output, wait_for
from rig.listenbrainz import TOKEN, ListenBrainz

pytestmark = pytest.mark.quick

RECORDING = "0f2a7d3c-1111-4222-8333-444455556666"


@pytest.fixture
def start_service(server):
    """Configures the scrobbler, and gives a function that starts the service."""
    port = free_port()
    server.settings |= {
        "scrobbler": {"url": f"http://127.0.0.1:{port}", "token": TOKEN},
        "audio_output": output("null", sync="no"),
        "log_level": "verbose",
    }
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(contextlib.closing(ListenBrainz(port)))
    assert TOKEN not in server.log


def write(server, *titles, **tags):
    for title in titles:
        number = len(list(server.music.iterdir()))
        tags = {"artist": "Vela"} | tags | {"title": title}
        encode(server.music / f"{number}.flac", 11 + number, source="anullsrc=r=8000:cl=mono", **tags)


def play_all(server):
    client = server.start()
    client("add", "")
    client("play")
    wait_for(lambda: client.status()["state"] == "stop", "the queue to end")
    wait_for(lambda: len(client("history").values("file")) == len(client.queue()), "the plays")
    client("clear")


def wait_for_titles(service, *titles):
    wait_for(lambda: service.titles == list(titles), lambda: f"{titles}, not {service.titles}")


def test_a_listen_has_the_songs_tags_and_its_start(server, start_service):
    service = start_service()
    title = 'Say "Yes" \\ é 🎵'
    write(server, title, album="Tide", track="3/9", MUSICBRAINZ_TRACKID=RECORDING, MUSICBRAINZ_ALBUMID="unknown")
    start = int(time.time())
    play_all(server)
    wait_for_titles(service, title)
    [listen] = service.listens
    assert start <= listen["listened_at"] <= time.time()
    metadata = listen["track_metadata"]
    assert (metadata["artist_name"], metadata["release_name"]) == ("Vela", "Tide")
    expected = {"duration_ms": 11000, "tracknumber": 3, "recording_mbid": RECORDING, "submission_client": "Nightjar"}
    assert expected.items() <= metadata["additional_info"].items()
    assert service.playing_now == [{"track_metadata": metadata}]


def test_songs_that_the_service_would_refuse_are_trimmed_or_left_out(server, start_service):
    service = start_service()
    write(server, "nameless", artist=" ")
    write(server, "long", artist='"' * 3999, album='"' * 3999, genre="g" * 100)
    play_all(server)
    wait_for_titles(service, "long")
    assert [status for _, status in service.replies] == [200]


def test_listens_wait_through_an_outage_and_a_kill_and_go_once(server, start_service):
    write(server, "a", "b", "c")
    play_all(server)
    server.wait_for_log("listens are kept")
    server.kill()
    server.start()
    server.wait_for_log("listens are kept")
    service = start_service()
    server.wait_for_log("takes listens again")
    client = server.restart()
    client("playnow", "uri", "2.flac")
    wait_for_titles(service, "a", "b", "c", "c")


@pytest.mark.parametrize("status", [400, 409, 500])
def test_one_listen_that_is_refused_does_not_block_the_rest(server, start_service, status):
    write(server, "a", "bad", "c")
    play_all(server)
    server.stop()
    service = start_service()
    service.interfere = lambda listens: "'bad'" in str(listens) and (status, {}, '{"error": "no"}')
    server.start()
    wait_for_titles(service, "a", "c")
    if status != 500:
        assert "refuses the listen of Vela - bad" in server.log
    else:
        service.interfere = lambda listens: None
        wait_for_titles(service, "a", "c", "bad")


def test_a_wrong_token_loses_nothing_and_is_not_logged(server, start_service):
    service = start_service()
    write(server, "a")
    server.settings["scrobbler"]["token"] = "wrong-token"
    play_all(server)
    server.wait_for_log("does not accept the token")
    assert "wrong-token" not in server.log
    server.settings["scrobbler"]["token"] = TOKEN
    server.restart()
    wait_for_titles(service, "a")


@pytest.mark.parametrize(
    "reply, wait",
    [
        ((429, {"X-RateLimit-Reset-In": 2}, "{}"), 2),
        ((503, {}, ""), 1),
        ((200, {}, "<html>Welcome to our hotel</html>"), 1),
        ((302, {"Location": "/login"}, ""), 1),
    ],
    ids=["limit", "unavailable", "login page", "redirect"],
)
def test_a_listen_is_sent_again_after_the_time_that_is_asked_for(server, start_service, reply, wait):
    service = start_service()
    service.interfere = lambda listens: not service.replies and reply
    write(server, "a")
    play_all(server)
    wait_for(lambda: len(service.replies) == 2, "a second try")
    [(first, _), (second, _)] = service.replies
    assert (service.titles, second - first >= wait) == (["a"], True)


@pytest.mark.parametrize(
    "block", [{"url": TOKEN, "token": "x"}, {"token": f"Token {TOKEN}"}, {"url": "http://127.0.0.1:1"}]
)
def test_a_faulty_block_stops_the_start_and_shows_no_token(server, block):
    assert "scrobbler" in server.refusal(scrobbler=block)
    assert TOKEN not in server.log
