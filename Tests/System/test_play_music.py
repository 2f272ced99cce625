"""The commands that play music next, now, or in place of the queue, and the way back."""

import base64
import threading

import pytest
from rig import Ack, make_song, wait_for

pytestmark = pytest.mark.quick

POST = "(album == 'Post')"


def playing(client):
    return dict(client("currentsong")).get("file")


def without_ids(queue):
    return [(key, value) for key, value in queue if key != "Id"]


def test_music_is_named_by_uri_filter_or_playlist(client, songs):
    client("playlistadd", "Mix", songs[2])
    for music, expected in (("uri", "/"), songs), (("filter", POST), songs[:2]), (("playlist", "Mix"), songs[2:]):
        client("replacequeue", *music)
        assert client.queue() == expected
        assert (client.status()["state"], playing(client)) == ("play", expected[0])
    assert client.status()["lastloadedplaylist"] == "Mix"


@pytest.mark.parametrize("random", [0, 1])
def test_what_is_added_or_moved_next_plays_next(client, songs, random):
    for _ in range(10):
        client("add", "Björk")
    client("random", random)
    client("play", 4)
    client("addnext", "uri", songs[2])
    assert client.queue()[5] == songs[2]
    client("next")
    assert playing(client) == songs[2]

    last = client("playlistinfo").values("Id")[-1]
    client("movenext", last)
    assert client.status()["nextsongid"] == last


def test_playnow_keeps_the_rest_of_the_queue(client, songs):
    client("add", "Björk")
    client("play", 0)
    client("playnow", "uri", songs[2])
    assert client.queue() == [songs[0], songs[2], songs[1]]
    assert playing(client) == songs[2]


def test_the_tapped_song_plays_although_missing_ones_have_moved_it_up(server, client, songs):
    server.playlists.mkdir(parents=True, exist_ok=True)
    (server.playlists / "Mix.m3u").write_text("\n".join([songs[1], "gone.flac", songs[0], songs[1], songs[1]]))
    client("replacequeue", "playlist", "Mix", "song", songs[0], "position", 2)
    assert client.status()["song"] == "1"
    client("replacequeue", "playlist", "Mix", "song", songs[1], "position", 0)
    assert client.status()["song"] == "0"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("filter", "(album == 'None')"), "nothing to play"), (("uri", "gone"), "No such directory"),
        (("album", "Post"), "Expected uri, filter or playlist"), (("uri",), "Expected"),
        (("uri", "/", "song", "x"), "Expected"), (("uri", "/", "shuffle", 2), "Boolean"),
    ],
)  # fmt: skip
def test_a_refused_replacement_leaves_the_queue_as_it_was(client, songs, arguments, message):
    client("add", songs[2])
    version = client.status()["playlist"]
    with pytest.raises(Ack, match=message):
        client("replacequeue", *arguments)
    assert client.status()["playlist"] == version


def test_another_client_never_comes_between_the_steps_of_a_replacement(server, client, songs):
    done = threading.Event()

    def disturb(other):
        while not done.is_set():
            other("add", songs[2], 0)

    rival = threading.Thread(target=disturb, args=[server.connect()])
    rival.start()
    try:
        for _ in range(100):
            client("replacequeue", "filter", POST, "song", songs[1], "position", 1)
            assert [uri for uri in client.queue() if uri != songs[2]] == songs[:2]
            assert playing(client) == songs[1]
    finally:
        done.set()
        rival.join()


def test_undo_brings_back_priorities_ranges_tags_and_passwords(client, songs, station, scratch):
    content = make_song(scratch / "remote.flac", seconds=30).read_bytes()
    credentials = []

    def guard(request):
        credentials.append(request.headers.get("Authorization"))
        if not credentials[-1]:
            return request.begin(401, {"WWW-Authenticate": 'Basic realm="x"', "Content-Length": 0})
        request.begin(200, {"Content-Length": len(content)})
        request.wfile.write(content)

    url = station.route("/private.flac", guard).replace("://", "://me:secret@")
    client("add", "")
    client("addtagid", dict(client("addid", url))["Id"], "Title", "Mine")
    client("rangeid", client("playlistinfo").values("Id")[2], "3:9")
    client("seek", 0, 12)
    client("pause", 1)
    client("prio", 9, "1:3")
    before, elapsed = without_ids(client("playlistinfo")), client.status()["elapsed"]

    undo = dict(client("replacequeue", "uri", songs[2]))["undo"]
    assert client("restorequeue", undo) == [("dropped", "0")]
    assert without_ids(client("playlistinfo")) == before
    assert {"state": "pause", "song": "0", "elapsed": elapsed}.items() <= client.status().items()
    client("play", 3)
    wait_for(lambda: "Basic " + base64.b64encode(b"me:secret").decode() in credentials)


def test_one_undo_takes_back_a_row_of_replacements_and_is_then_spent(client, songs):
    assert client("replacequeue", "uri", songs[0]) == []
    undo = dict(client("replacequeue"))["undo"]
    for _ in range(20):
        assert client("replacequeue", "uri", songs[2], "undo", undo) == [("undo", undo)]
    client("restorequeue", undo)
    assert client.queue() == songs[:1]
    with pytest.raises(Ack, match="no longer kept"):
        client("restorequeue", undo)


def test_only_the_last_sixteen_queues_are_kept_each_for_its_own_partition(client, songs):
    client("add", songs[0])
    undos = [dict(client("replacequeue", "uri", songs[1]))["undo"] for _ in range(17)]
    with pytest.raises(Ack, match="no longer kept"):
        client("restorequeue", undos[0])
    client("newpartition", "kitchen")
    client("partition", "kitchen")
    with pytest.raises(Ack, match="no longer kept"):
        client("restorequeue", undos[1])
    client("partition", "default")
    assert client("restorequeue", undos[1]) == [("dropped", "0")]


def test_undo_in_a_command_list_goes_by_the_partition_of_its_turn(client, songs):
    client("newpartition", "kitchen")
    client("add", songs[0])
    undo = dict(client("replacequeue"))["undo"]
    in_list = "command_list_begin\npartition {}\nrestorequeue " + undo + "\ncommand_list_end"
    assert b"no longer kept" in client.raw(in_list.format("kitchen"))
    assert client.queue() == []
    assert client.raw(in_list.format("default")) == b"dropped: 0\nOK\n"
    assert client.queue() == songs[:1]


def test_undo_leaves_out_a_song_that_has_left_the_library(server, client, songs):
    client("add", "")
    undo = dict(client("replacequeue"))["undo"]
    (server.music / songs[1]).unlink()
    server.update(client)
    assert client("restorequeue", undo) == [("dropped", "1")]
    assert client.queue() == [songs[0], songs[2]]


def test_a_replacement_and_its_undo_survive_a_kill(server, client, songs):
    client("add", songs[2])
    undo = dict(client("replacequeue", "filter", POST))["undo"]
    client("restorequeue", undo)
    server.kill()
    assert server.start().queue() == songs[2:]


def test_playing_music_takes_the_permissions_to_add_and_to_play(server, songs):
    client = server.start(default_permissions="read,add", password="sesame@read,player")
    client("addnext", "uri", songs[0])
    for command in "playnow", "replacequeue":
        with pytest.raises(Ack, match="permission"):
            client(command, "uri", songs[1])
    client("password", "sesame")
    for command in "addnext", "playnow", "replacequeue":
        with pytest.raises(Ack, match="permission"):
            client(command, "uri", songs[1])
    client("restorequeue", dict(client("replacequeue"))["undo"])
    assert client.queue() == songs[:1]
