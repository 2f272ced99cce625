"""User data of every released format opens whole. Each new format adds a file to formats/."""

import contextlib
import sqlite3
from pathlib import Path

import pytest
from rig import App, encode, free_port, output, tones, wait_for
from rig.listenbrainz import TOKEN, ListenBrainz
from rig.rooms import listed
from rig.storage import execute

pytestmark = pytest.mark.quick

FORMATS = Path(__file__).parent / "formats"
SAMPLES = sorted(FORMATS.glob("user-data-*.sql"), key=lambda path: int(path.stem.rpartition("-")[2]))


def test_the_present_format_has_a_sample(server):
    server.start()
    [(version,)] = execute(server.data / "user-data.sqlite", "PRAGMA user_version")
    assert (FORMATS / f"user-data-{version}.sql").exists()


def install(sample, server):
    server.data.mkdir()
    with contextlib.closing(sqlite3.connect(server.data / "user-data.sqlite")) as database:
        database.executescript(sample.read_text())


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_user_data_opens_whole(server, songs, sample):
    install(sample, server)
    (server.playlists / "moved.m3u").write_text("Low/old.mp3\n")
    client = server.start(audio_output=[output("null", name, mixer_type="software") for name in ("one", "two")])

    queue = client("playlistinfo").records()
    assert [entry["file"] for entry in queue] == [*songs, "http://127.0.0.1:1/radio"]
    assert (queue[0]["Range"], queue[2]["Prio"], queue[3]["Title"]) == ("5.000-20.000", "9", "Night radio")
    status = {"state": "pause", "song": "1", "elapsed": "12.000", "volume": "42", "lastloadedplaylist": "evening"}
    status |= {"repeat": "1", "random": "0", "single": "oneshot", "consume": "1"}
    status |= {"xfade": "3", "mixrampdb": "-17", "mixrampdelay": "2"}
    assert {name: client.status()[name] for name in status} == status
    assert client("replay_gain_status") == [("replay_gain_mode", "album")]

    assert client("sticker", "list", "song", songs[0]).values("sticker") == ["rating=7"]
    assert client("sticker", "list", "Album", "Post").values("sticker") == ["note=Très bien"]
    assert client("lsinfo", songs[0]).values("Added") == ["2023-11-14T22:13:21Z"]
    mount = client("sources").records("source")[1]
    assert (mount["source"], mount["path"], mount["import"]) == ("usb", "/nonexistent/usb", "selected")
    assert execute(server.data / "user-data.sqlite", "SELECT uri, is_imported FROM picks") == [(b"usb/1.mp3", 1)]

    client("partition", "kitchen")
    assert (client.queue(), client.status()["random"]) == (songs[2:], "1")
    outputs = client("outputs")
    assert (outputs.values("outputname"), outputs.values("outputenabled")) == (["two"], ["0"])
    client("load", "moved")
    assert client.queue() == songs[2:] * 2


@pytest.mark.parametrize("sample", SAMPLES[3:], ids=lambda path: path.stem)
def test_what_listening_has_made_opens_whole(server, songs, sample):
    install(sample, server)
    port = free_port()
    with contextlib.closing(ListenBrainz(port)) as service:
        client = server.start(scrobbler={"url": f"http://127.0.0.1:{port}", "token": TOKEN}, resume_playback="all")
        wait_for(lambda: service.titles == ["Tide"], "the listen that was waiting")
    assert client("listalbums").values("albumid") == ["71", "72"]
    assert client("listartists").values("artistid") == ["81", "82"]
    assert client("lsinfo", songs[1]).values("Genre") == ["Électro"]
    history = client("history")
    assert history.values("file") == [songs[1], songs[2], songs[0]]
    assert history.values("Played")[0] == "2023-11-14T22:15:00Z"
    assert [value for _, value in client("smartinfo")] == ["Best", "(sticker:rating > '5')", "-sticker:rating", "0:9"]
    assert [value for _, value in client("playoptions")] == ["album", "similar", "(genre == 'Jazz')", "off"]
    client("playnow", "uri", songs[2])
    assert float(client.status()["elapsed"]) >= 25
    wait_for(lambda: ("sticker", "playCount=1") in client("sticker", "list", "song", songs[1]), "the open play")


@pytest.mark.parametrize("sample", SAMPLES[4:], ids=lambda path: path.stem)
def test_what_apps_have_made_opens_whole(server, songs, web, sample):
    install(sample, server)
    (server.playlists / "evening.m3u").write_text("Low/1.mp3\n")
    app = App(server.start(), server.settings["web_port"], "new")
    app.name, app.secret = "phone", "abcdefghjkmnpqrstuvwxyz234"
    playlist = app("getPlaylist", id="p9")
    assert (playlist["name"], playlist["created"]) == ("evening", "2023-11-14T22:20:00.000Z")
    starred = app("getStarred2")
    assert [(item["id"], item["starred"]) for item in starred["album"] + starred["song"]] == [
        ("al71", "2023-11-14T22:21:40.000Z"),
        ("s2", "2023-11-14T22:21:40.000Z"),
    ]
    [bookmark] = app("getBookmarks")["bookmark"]
    assert (bookmark["entry"]["id"], bookmark["position"], bookmark["comment"]) == ("s3", 25000, "Verse")


@pytest.mark.parametrize("sample", SAMPLES[5:], ids=lambda path: path.stem)
def test_rooms_equalizers_and_loudness_open_whole(server, songs, house, sample):
    install(sample, server)
    for number in 1, 2:
        encode(server.music / f"Tones/{number}.flac", source=tones("stereo", 440 * number, 0), album="Tones")
    server.settings["replaygain_analysis"] = "yes"
    client = house.start()
    rooms = [[room[name] for name in ("room", "outputenabled", "volume", "delay")] for room in listed(client).values()]
    assert (rooms, client.status()["volume"]) == ([["Küche", "1", "35", "-120"], ["attic", "0", "100", "0"]], "80")
    assert "its last equaliser: cannot open /nonexistent/hd650.txt" in server.log
    gains = [
        [client("loudness", f"Tones/{n}.flac").values(name) for name in ("track_gain", "album_gain")] for n in (1, 2)
    ]
    assert gains == [[["-6.5"], ["-5.75"]], [["0"], ["-5.75"]]]


def test_a_bookmark_from_before_apps_is_as_old_as_its_last_change(server, songs, pair):
    install(SAMPLES[3], server)
    [bookmark] = pair()[1]("getBookmarks")["bookmark"]
    assert (bookmark["created"], bookmark["changed"]) == ("2023-11-14T22:16:40.000Z",) * 2
