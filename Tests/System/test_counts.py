"""The stickers that count plays and skips, and the history."""

import datetime
import shutil
import time

import pytest
from rig import encode, output, wait_for

pytestmark = pytest.mark.quick

UNPACED = output("null", sync="no")


def silence(server, uri, seconds, **tags):
    """Its length makes it a recording of its own."""
    encode(server.music / uri, seconds, source="anullsrc=r=8000:cl=mono", **tags)


def stickers(client, uri):
    return dict(line.split("=", 1) for line in client("sticker", "list", "song", uri).values("sticker"))


def wait_for_sticker(client, uri, name, value):
    wait_for(lambda: stickers(client, uri).get(name) == value, lambda: f"{name}={value} in {stickers(client, uri)}")


def wait_for_elapsed(client, seconds):
    wait_for(lambda: float(client.status().get("elapsed", 0)) > seconds, f"{seconds} seconds of the song")


def play_out(client, *uris):
    client("clear")
    for uri in uris:
        client("add", uri)
    client("play")
    wait_for(lambda: client.status()["state"] == "stop", "the queue to end")


def history(client, *arguments):
    return client("history", *arguments).values("file")


def test_a_play_is_counted_and_a_short_song_is_not(server):
    silence(server, "jingle.flac", 10)
    silence(server, "a.flac", 11, title="A")
    client = server.start(audio_output=UNPACED)
    start = int(time.time())
    play_out(client, "jingle.flac", "a.flac", "a.flac")
    wait_for_sticker(client, "a.flac", "playCount", "2")
    assert stickers(client, "a.flac").keys() == {"playCount", "lastPlayed"}
    assert start <= int(stickers(client, "a.flac")["lastPlayed"]) <= time.time()
    assert stickers(client, "jingle.flac") == {}
    [later, earlier] = client("history").records()
    assert (later["file"], later["Title"]) == ("a.flac", "A")
    assert start <= datetime.datetime.fromisoformat(earlier["Played"]).timestamp() <= time.time()


def test_a_count_wakes_clients_and_adds_to_a_padded_value(server):
    silence(server, "a.flac", 11)
    client = server.start(audio_output=UNPACED)
    client("sticker", "set", "song", "a.flac", "playCount", "000000000041")
    watcher = server.connect()
    play_out(client, "a.flac")
    assert watcher("idle", "sticker") == [("changed", "sticker")]
    assert int(stickers(client, "a.flac")["playCount"]) == 42


def test_only_what_is_heard_counts(server):
    for uri, seconds in ("sought.flac", 100), ("part.flac", 101), ("long.flac", 1000), ("longer.flac", 1001):
        silence(server, uri, seconds)
    client = server.start(audio_output=UNPACED)
    client("add", "sought.flac")
    for uri, part in ("part.flac", "0:50"), ("longer.flac", "100:339"), ("long.flac", "100:341"):
        client("rangeid", client("addid", uri).values("Id")[0], part)
    client("seek", 0, 51)
    wait_for_sticker(client, "long.flac", "playCount", "1")
    assert client("sticker", "find", "song", "", "playCount").values("file") == history(client) == ["long.flac"]


def test_a_skip_is_a_song_left_after_ten_seconds(server):
    for number, uri in enumerate(["soon.flac", "stopped.flac", "left.flac", "next.flac"]):
        silence(server, uri, 100 + number)
    server.settings["partition"] = [{"name": name} for name in ("stopped", "left", "next")]
    outputs = [output("null", name) for name in ("default", "stopped", "left", "next")]
    client = server.start(audio_output=outputs)
    players = {name: server.connect() for name in ("stopped", "left", "next")}
    for name, player in players.items():
        player("partition", name)
        player("moveoutput", name)
        player("add", f"{name}.flac")
        player("add", "soon.flac")
        player("play")
    for player in players.values():
        wait_for_elapsed(player, 10.2)
    players["stopped"]("stop")
    players["left"]("play", 1)
    players["left"]("next")
    players["next"]("next")
    for uri in "left.flac", "next.flac":
        wait_for_sticker(client, uri, "skipCount", "1")
        assert stickers(client, uri).keys() == {"skipCount", "lastSkipped"}
    assert (stickers(client, "stopped.flac"), stickers(client, "soon.flac"), history(client)) == ({}, {}, [])


@pytest.mark.parametrize("moment", ["start", "end"])
@pytest.mark.parametrize("request_", [("inc", 1), ("set", 6)], ids=lambda request: request[0])
def test_a_client_that_counts_too_doubles_nothing(server, moment, request_):
    silence(server, "jingle.flac", 1)
    silence(server, "a.flac", 11)
    client = server.start(audio_output=UNPACED)
    client("sticker", "set", "song", "a.flac", "playCount", 5)
    count = f"sticker {request_[0]} song a.flac playCount {request_[1]}"
    if moment == "start":
        # Single mode holds the song at its start. A `pause` could come after its end, since the output is not paced.
        for request in "add jingle.flac", "add a.flac", "single oneshot", "play":
            client(request)
        wait_for(lambda: client.status()["state"] == "pause", "the song to be held")
        client(count)
        client("play")
    else:
        play_out(client, "a.flac")
        client(count)
    wait_for(lambda: "lastPlayed" in stickers(client, "a.flac"), "the play to be settled")
    assert (stickers(client, "a.flac")["playCount"], history(client)) == ("6", ["a.flac"])
    play_out(client, "a.flac")
    wait_for_sticker(client, "a.flac", "playCount", "7")


def test_without_counts_the_history_is_still_kept(server):
    silence(server, "a.flac", 11)
    client = server.start(audio_output=UNPACED, play_counts="no")
    play_out(client, "a.flac")
    wait_for(lambda: history(client), "the play")
    client = server.restart()
    assert (stickers(client, "a.flac"), history(client)) == ({}, ["a.flac"])
    assert client("find", "(played-since '1h')").values("file") == ["a.flac"]


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_play_is_counted_once_although_the_server_ends_during_it(server, ending):
    silence(server, "a.flac", 10.5)
    client = server.start()
    client("add", "a.flac")
    client("play")
    wait_for(lambda: history(client), "half of the song")
    getattr(server, ending)()
    client = server.start(audio_output=UNPACED)
    wait_for_sticker(client, "a.flac", "playCount", "1")
    client = server.restart()
    assert (stickers(client, "a.flac")["playCount"], history(client)) == ("1", ["a.flac"])


def test_the_time_heard_adds_up_over_a_restart(server):
    silence(server, "a.flac", 10.5)
    client = server.start()
    client("add", "a.flac")
    client("play")
    wait_for_elapsed(client, 1.5)
    client("command_list_begin\npause 1\nseekcur 6\ncommand_list_end")
    client = server.restart(audio_output=UNPACED)
    client("play")
    wait_for_sticker(client, "a.flac", "playCount", "1")


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_a_count_that_is_due_when_the_server_ends_is_not_lost(server, ending):
    silence(server, "a.flac", 11)
    client = server.start(audio_output=UNPACED)
    play_out(client, "a.flac")
    wait_for(lambda: history(client), "the play")
    getattr(server, ending)()
    wait_for_sticker(server.start(), "a.flac", "playCount", "1")


@pytest.fixture
def heard(server):
    """A client, after a, b, a and c have been played."""
    for number, (name, genre) in enumerate({"a": "Jazz", "b": "Rock", "c": "Jazz"}.items()):
        encode(server.music / f"{name}.flac", 11, "-ar", 8000, seed=number, genre=genre, title=name)
    client = server.start(audio_output=UNPACED)
    play_out(client, "a.flac", "b.flac", "a.flac", "c.flac")
    wait_for(lambda: len(history(client)) == 4, "the plays")
    return client


def test_the_history_takes_a_filter_and_a_window(heard):
    assert history(heard) == ["c.flac", "a.flac", "b.flac", "a.flac"]
    assert history(heard, "window", "1:3") == ["a.flac", "b.flac"]
    assert history(heard, "(genre == 'Jazz')", "window", "1:") == ["a.flac", "a.flac"]
    assert history(heard, "genre", "Rock") == ["b.flac"]
    assert history(heard, "window", "9:10") == []


def test_a_kill_right_after_several_plays_repeats_none(server, heard):
    server.kill()
    client = server.start()
    wait_for(lambda: client.status()["state"] == "stop", "the queue to end")
    wait_for_sticker(client, "c.flac", "playCount", "1")
    assert history(client) == ["c.flac", "a.flac", "b.flac", "a.flac"]


def test_the_history_follows_moves_and_outlasts_an_absence(server, heard, scratch):
    (server.music / "a.flac").rename(server.music / "moved.flac")
    shutil.copy(server.music / "b.flac", server.music / "copy.flac")
    server.update(heard)
    (server.music / "b.flac").unlink()
    shutil.move(server.music / "c.flac", scratch / "c.flac")
    server.update(heard)
    assert history(heard) == ["moved.flac", "copy.flac", "moved.flac"]
    assert history(heard, "(file == 'copy.flac')") == ["copy.flac"]
    assert heard("find", "(played-since '1h')").values("file") == ["copy.flac", "moved.flac"]
    shutil.move(scratch / "c.flac", server.music / "back.flac")
    server.update(heard)
    server.kill()
    assert history(server.start()) == ["back.flac", "moved.flac", "copy.flac", "moved.flac"]
