"""What Subsonic apps see of the library."""

import json
import random
import re
import shutil
from xml.etree import ElementTree

import pytest
from rig import encode, make_song, make_tiny_song, run

pytestmark = pytest.mark.quick

METHODS = """getIndexes getMusicDirectory getArtist getAlbum getSong getArtistInfo2 search2 search3 getAlbumList
    getAlbumList2 getRandomSongs getSongsByGenre getSimilarSongs getTopSongs stream download getCoverArt getLyrics
    getLyricsBySongId star unstar setRating getStarred scrobble getNowPlaying createBookmark deleteBookmark getBookmarks
    savePlayQueue getPlayQueue jukeboxControl createPlaylist updatePlaylist getPlaylist getPlaylists deletePlaylist"""
PARAMETERS = """id albumId playlistId songId songIdToAdd songIndexToRemove name comment query songCount songOffset
    albumCount artistOffset type size count offset fromYear toYear genre artist title format maxBitRate timeOffset
    estimateContentLength rating time submission position current action index gain ifModifiedSince"""


def names(items):
    return [item.get("name") or item["title"] for item in items]


@pytest.fixture
def records(server):
    """Three albums, a compilation, and a song without tags."""
    albums = [
        ("Post", {"artist": "Björk", "date": "1995-06-13", "genre": "Pop"}),
        ("Debut", {"artist": "Björk", "date": "1993", "genre": "Pop"}),
        (
            "Abbey Road",
            {"albumartist": "The Beatles", "albumartistsort": "Beatles, The", "date": "1969", "genre": "Rock"},
        ),
    ]
    for name, tags in albums:
        for track in 2, 1:
            title = f"{name} {track}"
            make_tiny_song(
                server.music / f"{name}/{3 - track}.flac", title, 60, title=title, album=name, tracknumber=track, **tags
            )
    for track, artist in enumerate(["!!!", "Ólafur Arnalds", "東京事変"], 1):
        tags = {
            "album": "Late Night",
            "artist": artist,
            "compilation": 1,
            "tracknumber": track,
            "genre": ("Pop", "Jazz")[track % 2],
        }
        make_tiny_song(server.music / f"Mixes/Late/{track}.flac", track, title=f"Night {track}", **tags)
    make_tiny_song(server.music / "loose.flac", 9, title=None)


def test_every_song_has_an_album_and_an_artist_that_can_be_opened(records, pair):
    _, app = pair()
    index = {group["name"]: names(group["artist"]) for group in app("getArtists")["index"]}
    assert index == {"#": ["Unknown Artist"], "B": ["The Beatles", "Björk"], "V": ["Various Artists"]}
    songs = app.songs()
    assert len(songs) == 10
    for song in songs.values():
        album = app("getAlbum", id=song["albumId"])
        assert song in album["song"] and song == app("getSong", id=song["id"])
        artist = app("getArtist", id=song["artistId"])
        assert artist["name"] == song["artist"] and album["id"] in [entry["id"] for entry in artist["album"]]
        assert artist["albumCount"] == len(artist["album"])
    assert (songs["loose"]["album"], songs["loose"]["artist"]) == ("Unknown Album", "Unknown Artist")
    assert names(app("getArtist", id=songs["Post 1"]["artistId"])["album"]) == ["Debut", "Post"]
    post = app("getAlbum", id=songs["Post 1"]["albumId"])
    assert (names(post["song"]), post["year"], post["duration"], post["genre"]) == (
        ["Post 1", "Post 2"],
        1995,
        120,
        "Pop",
    )
    genres = [(genre["value"], genre["songCount"], genre["albumCount"]) for genre in app("getGenres")["genre"]]
    assert genres == [("Jazz", 2, 1), ("Pop", 5, 3), ("Rock", 2, 1)]


def test_folders_open_down_to_the_songs_as_do_albums_and_artists(records, pair):
    _, app = pair()
    top = app("getIndexes")
    folders = {folder["name"]: folder["id"] for group in top["index"] for folder in group["artist"]}
    assert (list(folders), names(top["child"])) == (["Abbey Road", "Debut", "Mixes", "Post"], ["loose"])
    [late] = app("getMusicDirectory", id=folders["Mixes"])["child"]
    inner = app("getMusicDirectory", id=late["id"])
    assert (late["isDir"], inner["parent"], names(inner["child"])) == (
        True,
        folders["Mixes"],
        ["Night 1", "Night 2", "Night 3"],
    )
    assert {song["parent"] for song in inner["child"]} == {late["id"]}
    assert "index" not in app("getIndexes", ifModifiedSince=top["lastModified"])
    assert "index" in app("getIndexes", ifModifiedSince=top["lastModified"] - 1000)

    [album] = app("search2", query="debut")["album"]
    assert names(app("getMusicDirectory", id=album["id"])["child"]) == ["Debut 1", "Debut 2"]
    assert names(app("getMusicDirectory", id=album["parent"])["child"]) == ["Debut", "Post"]


def test_album_lists_of_every_type(server, records, faults, pair):
    faults.set("clock", 1_700_000_000)
    client, app = pair()
    faults.set("clock", 1_700_000_100)
    make_tiny_song(server.music / "New/1.flac", 20, album="Zero", artist="Abel", date="2020")
    server.update(client)
    ids = app.ids()
    albums = {album["name"]: album["id"] for album in app.search()["album"]}
    app(
        "scrobble",
        id=[ids["Post 1"], ids["Post 2"], ids["Debut 1"]],
        time=[1_600_000_000_000, 1_600_000_500_000, 1_650_000_000_000],
    )
    app("setRating", id=albums["Debut"], rating=3), client("sticker", "set", "song", "Post/1.flac", "rating", 9)
    app("star", albumId=albums["Abbey Road"])
    faults.set("clock", 1_700_000_200)
    app("star", albumId=albums["Post"])

    def listed(type, **more):
        by_tags = names(app("getAlbumList2", type=type, **more)["album"])
        assert type == "random" or by_tags == names(app("getAlbumList", type=type, **more)["album"])
        return by_tags

    by_name = ["Abbey Road", "Debut", "Late Night", "Post", "Zero", "Unknown Album"]
    assert listed("alphabeticalByName") == by_name and listed("alphabeticalByName", size=2, offset=3) == by_name[3:5]
    assert listed("alphabeticalByArtist") == ["Zero", "Abbey Road", "Debut", "Post", "Late Night", "Unknown Album"]
    assert sorted(listed("random")) == sorted(by_name)
    assert listed("newest", size=2) == ["Zero", "Abbey Road"]
    assert listed("highest") == listed("frequent") == ["Post", "Debut"]
    assert listed("recent") == ["Debut", "Post"]
    assert listed("starred") == ["Post", "Abbey Road"]
    assert listed("byGenre", genre="Pop") == ["Debut", "Late Night", "Post"]
    assert listed("byYear", fromYear=1960, toYear=1993) == ["Abbey Road", "Debut"]
    assert listed("byYear", fromYear=3000, toYear=1990) == ["Zero", "Post", "Debut"]
    assert names(app("getTopSongs", artist="Björk")["song"]) == ["Debut 1", "Post 1", "Post 2"]


def test_search_is_ranked_and_forgiving(server, records, pair):
    for n, name in enumerate(["Postcards", "The Last Post", "Lamp"]):
        make_tiny_song(server.music / f"{n}/a.flac", 30 + n, album=name, artist="Post Malone")
    _, app = pair()

    def found(query):
        result = app.search(query)
        return names(result["artist"]), names(result["album"]), names(result["song"])

    assert found("post")[:2] == (["Post Malone"], ["Post", "The Last Post", "Postcards", "Lamp"])
    assert found("bjork deb*") == ([], ["Debut"], ["Debut 1", "Debut 2"])
    assert found("olafur") == found("olafr arnalds") == (["Ólafur Arnalds"], [], ["Night 2"])
    assert found("東京") == (["東京事変"], [], ["Night 3"])
    assert found("!!!") == (["!!!"], [], ["Night 1"])
    assert found("loose") == ([], [], ["loose"])
    assert found("nothing") == ([], [], [])
    assert found('""') == found("") and len(found("")[2]) == 13


def test_pages_add_up_to_the_library_and_a_long_reply_arrives_whole(server, pair):
    for n in range(2100):
        make_tiny_song(server.music / f"{n // 3}/{n}.flac", n, artist=f"Artist {n // 3}", album=f"Hits {n // 3 % 7}")
    _, app = pair()
    whole = app.search()
    assert [len(whole[kind]) for kind in ("artist", "album", "song")] == [700, 700, 2100]
    for kind, items in whole.items():
        pages = [
            app("search3", query="", **{f"{kind}Count": 500, f"{kind}Offset": at})[kind] for at in range(0, 2600, 500)
        ]
        assert sum(pages, []) == items and len({item["id"] for item in items}) == len(items)
    in_xml = app.xml("search3", query="", songCount=2**40).findall(".//{*}song")
    assert [song.get("id") for song in in_xml] == [song["id"] for song in whole["song"]]
    assert app("getScanStatus") == {"scanning": False, "count": 2100}

    # Amperfy and DSub reorder with one query that takes every song out and adds it again.
    ids = [song["id"] for song in whole["song"]] * 3
    playlist = app("createPlaylist", name="Long", songId=ids[:5000])["id"]
    assert (
        app.refusal("updatePlaylist", playlistId=playlist, songIndexToRemove=range(5000), songIdToAdd=ids[-5000:])
        is None
    )
    assert [song["id"] for song in app("getPlaylist", id=playlist)["entry"]] == ids[-5000:]


def shape(node):
    """One form for XML and JSON, without empty lists, which XML cannot show."""
    if isinstance(node, ElementTree.Element):
        fields = dict(node.attrib) | ({"value": node.text} if node.text else {})
        for child in node:
            fields.setdefault(child.tag.partition("}")[2], []).append(shape(child))
        return fields
    if not isinstance(node, dict):
        return {"value": json.dumps(node)}
    fields = {}
    for name, value in node.items():
        if isinstance(value, list | dict):
            fields[name] = [shape(item) for item in (value if isinstance(value, list) else [value])]
        else:
            fields[name] = value if isinstance(value, str) else json.dumps(value)
    return {name: value for name, value in fields.items() if value != [] and (name, value) != ("value", "")}


def test_xml_and_json_agree_and_text_stays_text(server, pair):
    texts = ['"/><song id="x', "<b>Tom & 'Jerry'</b> &amp; ]]>", 'a\\", "id": "x', "Björk 東京 🎵 %41+", "1984"]
    for n, text in enumerate(texts):
        make_tiny_song(server.music / f"{n}/a&b.flac", n, title=text, artist=text, album=text, genre=text)
    make_tiny_song(server.music / "odd/a.flac", 9, title="not\x01XML\uffff", tracknumber=2**33)
    (server.music / "0/a&b.lrc").write_text("[00:00.50]<one> & two\n")
    client, app = pair()
    songs = app.songs()
    assert sorted((title, song["artist"], song["album"]) for title, song in songs.items() if title in texts) == sorted(
        (t, t, t) for t in texts
    )
    assert "track" not in songs["not XML\ufffd"]

    song = songs[texts[0]]
    playlist = app("createPlaylist", name=texts[2], songId=song["id"])["id"]
    app("createBookmark", id=song["id"], position=1, comment=b"two\nlines \x00\xff")
    assert app("getBookmarks")["bookmark"][0]["comment"] == "two\nlines \ufffd\ufffd"
    app("star", id=[song["id"], song["parent"]], albumId=song["albumId"], artistId=song["artistId"])
    app("savePlayQueue", id=song["id"], current=song["id"]), app("scrobble", id=song["id"], submission="false")
    client("add", ""), client("add", "http://127.0.0.1:1/a?b&c")
    plain = """getLicense getUser getMusicFolders getIndexes getArtists getGenres getStarred getStarred2 getPlaylists
        getBookmarks getPlayQueue getNowPlaying getScanStatus getOpenSubsonicExtensions getShares getPodcasts ping"""
    requests = [(method, {}) for method in plain.split()] + [
        ("search2", {"query": ""}), ("search3", {"query": ""}), ("getAlbum", {"id": song["albumId"]}),
        ("getArtist", {"id": song["artistId"]}), ("getMusicDirectory", {"id": song["parent"]}),
        ("getPlaylist", {"id": playlist}), ("jukeboxControl", {"action": "get"}), ("getSong", {"id": "s999"}),
        ("getLyricsBySongId", {"id": song["id"]}), ("getLyrics", {"title": texts[0]}),
    ]  # fmt: skip
    for method, parameters in requests:
        in_json = json.loads(app.get(method, f="json", **parameters).body)["subsonic-response"]
        assert shape(app.xml(method, **parameters)) == shape(in_json), method


def test_a_song_has_its_files_size_and_the_bitrate_of_its_sound(server, pair):
    cover = encode(server.home / "cover.png", 0.04, "-frames:v", 1, source="testsrc2=s=600x600")
    song = server.music / "a.mp3"
    plain = make_song(server.home / "plain.mp3", seconds=3, title="a")
    run("ffmpeg", "-v", "error", "-i", plain, "-i", cover, "-map", 0, "-map", 1, "-c", "copy", song)
    _, app = pair()
    shown = app.songs()["a"]
    assert (shown["size"], shown["suffix"], shown["contentType"]) == (song.stat().st_size, "mp3", "audio/mpeg")
    assert 127 <= shown["bitRate"] <= 131 < shown["size"] * 8 / 3000
    assert app.get("stream", id=shown["id"], format="mp3", maxBitRate=128).body == song.read_bytes()
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.000Z", shown["created"])


def test_random_and_similar_songs(records, pair):
    _, app = pair()
    assert len(app("getRandomSongs", size=4)["song"]) == 4
    assert sorted(names(app("getRandomSongs", genre="Pop", fromYear=1994, toYear=99999)["song"])) == [
        "Post 1",
        "Post 2",
    ]
    assert names(app("getSongsByGenre", genre="Pop", count=2, offset=1)["song"]) == ["Debut 2", "Night 2"]
    song = app.songs()["Post 1"]
    assert sorted(names(app("getSimilarSongs", id=song["id"], count=3)["song"])) == ["Debut 1", "Debut 2", "Post 2"]
    assert "Post 1" not in names(app("getSimilarSongs", id=song["id"])["song"])
    assert {entry["artist"] for entry in app("getSimilarSongs2", id=song["artistId"], count=4)["song"]} == {"Björk"}


def test_lyrics_by_id_and_by_name(server, records, pair):
    (server.music / "Post/2.lrc").write_text("[00:01.50]Stand up\n[00:03.00]You've got to manage\n")
    _, app = pair()
    ids = app.ids()
    [lyrics] = app("getLyricsBySongId", id=ids["Post 1"])["structuredLyrics"]
    assert lyrics["synced"] and lyrics["line"] == [
        {"start": 1500, "value": "Stand up"},
        {"start": 3000, "value": "You've got to manage"},
    ]
    assert app("getLyricsBySongId", id=ids["Post 2"]) == {"structuredLyrics": []}
    assert app("getLyrics", artist="bjork", title="post 1")["value"] == "Stand up\nYou've got to manage"
    assert app("getLyrics", artist="Low", title="Post 1") == {"value": ""}


def test_covers_come_in_the_size_that_is_asked_for(server, records, pair):
    cover = encode(server.music / "Debut/cover.jpg", 0.04, "-frames:v", 1, source="color=red:s=800x800")
    _, app = pair()
    song = app.songs()["Debut 1"]
    playlist = app("createPlaylist", name="Mix", songId=song["id"])
    for id in song["coverArt"], song["id"], song["artistId"], song["parent"], playlist["coverArt"]:
        picture = app.get("getCoverArt", id=id, size=137)
        probe = run(
            "ffprobe",
            "-v",
            "error",
            "-show_entries",
            "stream=width",
            "-of",
            "csv=p=0",
            "-",
            input=picture.body,
            text=False,
        )
        assert (picture.type, int(probe)) == ("image/jpeg", 137)
    assert app.get("getCoverArt", id=song["coverArt"]).body == cover.read_bytes()
    assert app.refusal("getCoverArt", id=app.songs()["Post 1"]["coverArt"]) == 70


def test_ids_outlast_a_restart_a_new_index_a_move_and_a_copy(server, records, pair):
    client, app = pair()

    def known():
        return {title: (song["id"], song["albumId"], song["artistId"]) for title, song in app.songs().items()}

    before = known()
    server.stop()
    for path in server.data.glob("index.sqlite*"):
        path.unlink()
    client = server.start()
    (server.music / "Post").rename(server.music / "Moved")
    server.update(client)
    assert known() == before

    # A move to another disk makes new files, and a scan may see both.
    shutil.copytree(server.music / "Debut", server.music / "Copied")
    server.update(client)
    shutil.rmtree(server.music / "Debut")
    server.update(client)
    assert known() == before
    assert app.get("download", id=before["Debut 1"][0]).body == (server.music / "Copied/2.flac").read_bytes()


def test_a_scan_can_be_started(server, pair):
    client, app = pair()
    assert app.search() == {"artist": [], "album": [], "song": []}
    make_tiny_song(server.music / "a.flac", 1)
    assert app("startScan")["scanning"]
    server.wait_for_scan(client)
    assert app("getScanStatus") == {"scanning": False, "count": 1}


def test_no_parameter_traps_the_server_or_leads_outside_the_library(server, records, pair):
    private = make_tiny_song(server.home / "private/diary.flac", 50, title="Diary")
    (server.playlists / "Sly.m3u").write_text(f"{private}\n../private/diary.flac\n")
    client, app = pair()
    server.connect(server.socket)("add", private)
    song = app.songs()["Post 1"]
    ids = [song[key] for key in ("id", "id", "id", "albumId", "artistId", "parent")] + ["p1", "p2", "q1", "s0", "ar0"]
    numbers = ["0", "1", "2", "-1", "0.5", "1e308", str(2**31), str(2**63 - 1), str(-(2**63))]
    odd = ["s2147483647", "s2147483648", "al2147483647", "f9223372036854775808", "s-1", "", "\0", b"\xff", "é" * 3000]
    odd += ["nan", str(private), "../private/diary.flac"]
    rng = random.Random(1)
    fitting = {"type": ["byYear", "random", "highest"], "action": ["skip", "set", "add", "remove", "setGain", "get"]}
    fitting |= {"estimateContentLength": ["true"], "submission": ["false", "true"], "format": ["mp3", "opus", "raw"]}

    def pick(name):
        usual = fitting.get(name, ids if "id" in name.lower() or name == "current" else numbers)
        return rng.choices(usual if rng.random() < 0.9 else odd, k=rng.choice([1, 1, 2]))

    for _ in range(25):
        for method in METHODS.split():
            parameters = {name: pick(name) for name in PARAMETERS.split() if rng.random() < 0.7}
            answer = app.get(method, **parameters)
            if method not in ("createPlaylist", "updatePlaylist", "getPlaylist", "getPlaylists", "getBookmarks"):
                assert bytes(server.home) not in answer.body, (method, parameters)
            assert answer.status == 200 and answer.body != private.read_bytes()
            if answer.type == "text/xml":
                ElementTree.fromstring(answer.body)
    assert list(server.home.rglob("*.m3u")) == list(server.playlists.glob("*.m3u"))
