"""python-mpd2, the library behind Home Assistant and most scripts."""

import asyncio

import mpd
import mpd.asyncio
import pytest
from mutagen.flac import FLAC, Picture
from rig import PATIENCE

pytestmark = pytest.mark.quick

# Several chunks each, with bytes that look like the end of a reply.
COVER = b"\x89PNG\r\n\x1a\n" + (bytes(range(256)) + b"\nOK\n") * 100
EMBEDDED = COVER[:20_000]


@pytest.fixture
def connect(server, songs):
    (server.music / "Björk/Post/cover.png").write_bytes(COVER)
    song, picture = FLAC(server.music / songs[0]), Picture()
    picture.type, picture.mime, picture.data = 3, "image/png", EMBEDDED
    song.add_picture(picture)
    song["genre"] = ["Pop", "Electronic"]
    song.save()
    server.start(sticker_file=server.home / "stickers")
    clients = []

    def new_client():
        client = mpd.MPDClient()
        client.timeout = client.idletimeout = PATIENCE
        client.connect("127.0.0.1", server.port)
        clients.append(client)
        return client

    yield new_client
    for client in clients:
        client.disconnect()


def files(records):
    return [record["file"] for record in records]


def test_queries(connect, songs):
    client = connect()
    assert client.mpd_version == "0.24.0"
    assert client.stats()["songs"] == "3"
    assert [entry["directory"] for entry in client.lsinfo()] == ["Björk", "Low"]
    assert client.find("title", "Army of Me")[0]["genre"] == ["Pop", "Electronic"]
    assert files(client.find("title", 'The "Lamb" \\ Live')) == songs[2:]
    assert files(client.search("(artist contains 'BJÖRK')", "sort", "-Track", "window", (0, 1))) == songs[1:2]
    assert client.list("album") == [{"album": "Post"}, {"album": "Trust"}]
    assert client.count("artist", "Björk") == {"songs": "2", "playtime": "80"}


def test_queue_playlists_and_playback(connect, songs):
    client = connect()
    ids = [client.addid(uri) for uri in songs]
    client.moveid(ids[2], 0)
    client.save("mine")
    assert client.listplaylist("mine") == [songs[2], *songs[:2]]
    client.playid(ids[1])
    client.pause(1)
    assert client.currentsong()["title"] == "Hyperballad"
    assert client.status().items() >= {"state": "pause", "song": "2", "songid": ids[1]}.items()
    with pytest.raises(mpd.CommandError) as failure:
        client.save("mine")
    assert failure.value.errno == mpd.FailureResponseCode.EXIST


def test_command_lists(connect, songs):
    client = connect()
    client.command_list_ok_begin()
    client.add(songs[0])
    client.playlistinfo()
    client.status()
    nothing, queue, status = client.command_list_end()
    assert (nothing, files(queue), status["playlistlength"]) == (None, songs[:1], "1")

    client.command_list_ok_begin()
    client.add(songs[1])
    client.add("absent.flac")
    client.add(songs[2])
    with pytest.raises(mpd.CommandError) as failure:
        client.command_list_end()
    assert (failure.value.errno, failure.value.offset) == (mpd.FailureResponseCode.NO_EXIST, 1)
    assert files(client.playlistinfo()) == songs[:2]


def test_art(connect, songs):
    client = connect()
    assert client.albumart(songs[0])["binary"] == COVER
    assert client.readpicture(songs[0]).items() >= {"type": "image/png", "binary": EMBEDDED}.items()
    assert client.readpicture(songs[2]) == {}
    with pytest.raises(mpd.CommandError, match=r"\[50@0\]"):
        client.albumart(songs[2])


def test_stickers(connect, songs):
    client = connect()
    client.sticker_set("song", songs[0], "rating", 8)
    client.sticker_set("song", songs[0], "note", "a=b")
    assert client.sticker_get("song", songs[0], "rating") == "8"
    assert client.sticker_list("song", songs[0]) == {"note": "a=b", "rating": "8"}
    assert client.sticker_find("song", "", "rating") == [{"file": songs[0], "sticker": "rating=8"}]
    client.sticker_delete("song", songs[0], "rating")
    assert client.sticker_find("song", "", "rating") == []


def test_idle_and_messages(connect):
    listener, actor = connect(), connect()
    listener.subscribe("news")
    actor.setvol(30)
    assert listener.idle("mixer") == ["mixer"]
    actor.sendmessage("news", "hello")
    assert listener.idle("message") == ["message"]
    assert listener.readmessages() == [{"channel": "news", "message": "hello"}]


def test_asyncio_client_mixes_commands_with_idle(connect, server, songs):
    actor = connect()

    async def session():
        client = mpd.asyncio.MPDClient()
        await client.connect("127.0.0.1", server.port)
        events = client.idle(["playlist"])
        for count, uri in enumerate(songs, 1):
            event = asyncio.ensure_future(anext(events))
            assert (await client.stats())["songs"] == "3"
            actor.add(uri)
            assert "playlist" in await event
            assert [song["file"] async for song in client.playlistinfo()] == songs[:count]
        assert (await client.albumart(songs[0]))["binary"] == COVER
        assert (await client.readpicture(songs[0]))["binary"] == EMBEDDED
        await client.sticker_set("song", songs[1], "like", "2")
        assert await client.sticker_get("song", songs[1], "like") == "2"
        with pytest.raises(mpd.CommandError):
            await client.play(99)
        assert (await client.status())["playlistlength"] == "3"
        client.disconnect()

    asyncio.run(asyncio.wait_for(session(), PATIENCE))
