import unicodedata
from urllib.parse import quote

import pytest
from rig import make_song

pytestmark = pytest.mark.quick

FIRST = "Björk/Début/01 Human.flac"
SECOND = unicodedata.normalize("NFD", "Rós/Ágætis/02 Svefn.flac")
TOP = "top.flac"


@pytest.fixture
def client(server):
    for uri in (FIRST, SECOND, TOP):
        make_song(server.music / uri, seconds=0.1)
    (server.music / "lists").mkdir()
    return server.start()


def loaded(client, name):
    client("clear")
    client("load", name)
    return client.queue()


def document(suffix, entries):
    if suffix == "pls":
        return "[playlist]\n\n" + "".join(f"File{n}={e}\nTitle{n}=É\n" for n, e in enumerate(entries, 1))
    if suffix == "asx":
        return "<ASX>\n" + "".join(f'<Entry>\n<REF HREF="{entry}" />\n</ENTRY>\n' for entry in entries) + "</ASX>\n"
    if suffix == "rss":
        items = "".join(f'<item>\n<enclosure url="{entry}"/>\n</item>\n' for entry in entries)
        return f"<rss><channel>\n{items}</channel></rss>\n"
    if suffix == "xspf":
        tracks = "".join(f"<track>\n<location>{entry}</location>\n</track>\n" for entry in entries)
        gone = "<!-- <track><location>top.flac</location></track> -->"
        return f'<?xml version="1.0"?>\n<playlist><trackList>{gone}\n{tracks}</trackList></playlist>\n'
    return "#EXTM3U\n\n" + "".join(f"#EXTINF:1,É\n{entry}\n\n" for entry in entries)


@pytest.mark.parametrize("suffix", ["m3u", "M3U8", "pls", "xspf", "asx", "rss"])
def test_each_format_in_each_encoding(server, client, suffix):
    entries = ["../" + unicodedata.normalize("NFC", uri) for uri in (FIRST, SECOND, TOP)]
    for encoding in ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"):
        for ending in ("\n", "\r\n", "\r"):
            content = document(suffix, entries).replace("\n", ending).encode(encoding)
            (server.music / f"lists/a.{suffix}").write_bytes(content)
            assert loaded(client, f"lists/a.{suffix}") == [FIRST, SECOND, TOP], (encoding, ending)


def test_a_fault_in_xml_costs_only_its_entry_and_is_logged_with_its_line(server, client):
    (server.music / "a.xspf").write_text("\n" + document("xspf", [TOP, "<b>.flac", FIRST]))
    assert loaded(client, "a.xspf") == [TOP, FIRST]
    assert "Malformed XSPF playlist: line 8: mismatched tag" in server.log


def test_add_takes_a_playlist_file(server, client):
    (server.music / "lists/a.pls").write_text(document("pls", [f"../{FIRST}", "http://127.0.0.1:1/"]))
    server.update(client)
    client("add", "lists/a.pls")
    assert client.queue() == [FIRST, "http://127.0.0.1:1/"]
    assert client("playlistinfo").values("Title") == ["É"]


@pytest.mark.parametrize("mode", ["create", "append"])
def test_save_keeps_a_stations_name(server, client, mode):
    (server.playlists / "radio.m3u").write_text("#EXTM3U\n#EXTINF:-1,Late Jazz\nhttp://127.0.0.1:1/\n")
    client("load", "radio")
    if mode == "append":
        client("playlistadd", "mine", TOP)
    client("save", "mine", mode)
    before = f"{TOP}\n" if mode == "append" else ""
    assert (
        server.playlists / "mine.m3u"
    ).read_text() == f"#EXTM3U\n{before}#EXTINF:-1,Late Jazz\nhttp://127.0.0.1:1/\n"


def test_stored_playlists_name_the_new_path_of_a_song_that_has_moved(server, client):
    def lines(uri):
        path = server.music / uri
        styles = [uri, path, path.as_uri(), f"../music/{uri}", uri.replace("/", "\\")]
        return "#EXTM3U\r\n" + "".join(f"#EXTINF:1,É\r\n{line}\r\n" for line in [*styles, "gone.flac", TOP])

    playlist, other = server.playlists / "a.m3u", server.playlists / "other.m3u"
    playlist.write_bytes(lines(FIRST).encode())
    other.write_text(TOP)
    untouched = other.stat().st_mtime_ns
    (server.music / "Björk/Début").rename(server.music / "New é")
    server.update(client)
    assert playlist.read_bytes().decode() == lines("New é/01 Human.flac")
    assert other.stat().st_mtime_ns == untouched


def test_a_line_that_has_gone_to_a_copy_returns_with_its_own_song(server, client, scratch):
    (server.music / "copy.flac").write_bytes((server.music / TOP).read_bytes())
    client("playlistadd", "a", TOP)
    server.update(client)
    (server.music / TOP).rename(scratch / TOP)
    server.update(client)
    assert (server.playlists / "a.m3u").read_text().endswith("\ncopy.flac\n")
    (scratch / TOP).rename(server.music / TOP)
    server.update(client)
    assert (server.playlists / "a.m3u").read_text() == f"{TOP}\n"


def test_entries_as_other_players_spell_them(server, client):
    for uri in (FIRST, SECOND, TOP):
        windows = uri.replace("/", "\\")
        for entry in [
            unicodedata.normalize("NFC", uri),
            unicodedata.normalize("NFD", uri),
            uri.upper(),
            quote(uri),
            windows,
            f"{server.music}/{uri}",
            f"file://{quote(f'{server.music}/{uri}')}",
            f"file://localhost{quote(f'{server.music}/{uri}')}",
            f"D:\\{windows}",
            f'"C:\\Users\\Ann\\Music\\{windows.lower()}"',
            f"\\Music\\{windows}",
            f"\\\\nas\\music\\{windows}",
            f"file:///C:/My%20Files/Music/{quote(uri)}",
            f"file://nas/music/{quote(uri)}",
        ]:
            for path, name in [(server.playlists / "a.m3u", "a"), (server.music / "lists/a.m3u", "lists/a.m3u")]:
                path.write_text(entry + "\n")
                assert loaded(client, name) == [uri], entry


def test_an_entry_is_never_guessed(server):
    for uri in ("a/song.flac", "a/Song.flac", "01.flac", "Rós.flac"):
        make_song(server.music / uri, seconds=0.1)
    (server.playlists / "a.m3u").write_text("a/SONG.flac\nD:\\Other\\01.flac\nRos.flac\na/Song.flac\nA/song.flac\n")
    assert loaded(server.start(), "a") == ["a/Song.flac"]
    assert server.log.count("left out") == 4


def test_quoted_pls_entries(server, client):
    url = f"http://127.0.0.1:{server.port}/a"
    (server.music / "a.pls").write_text(f'[playlist]\nFile1 = "{TOP}"\nFile2 = "{url}"\n')
    assert loaded(client, "a.pls") == [TOP, url]


def test_joined_files_load_in_full(server, client):
    (server.playlists / "a.m3u").write_text(f"\ufeff{TOP}\n\ufeff#EXTM3U\n{FIRST}\n")
    assert client("listplaylist", "a").values("file") == [TOP, FIRST]


def test_entries_outside_the_sources_are_refused_over_tcp(server, client):
    outside = make_song(server.home / "private/a.flac", title="Private")
    entries = [str(outside), f"file://{outside}", "../../private/a.flac", "..\\private\\a.flac"]
    for path, name in [(server.playlists / "a.m3u", "a"), (server.music / "lists/a.m3u", "lists/a.m3u")]:
        path.write_text("\n".join([*entries, TOP]))
        assert loaded(client, name) == [TOP]
        assert client("listplaylistinfo", name).values("Title") == []
        for entry in entries:
            assert f"playlist {name}: left out {entry}" in server.log
    assert loaded(server.connect(server.socket), "a")[0] == str(outside)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_edits_keep_the_lines_that_they_do_not_touch(server, client, encoding, ending):
    first = ["#EXTINF:61,Björk – Human", FIRST.replace("/", "\\")]
    missing = ["#EXTINF:5,Gone", "gone é.mp3"]
    top = ["# a note", TOP]
    path = server.playlists / "a.m3u"
    path.write_bytes(ending.join(["#EXTM3U", *first, *missing, *top, ""]).encode(encoding))
    client("playlistadd", "a", SECOND)
    assert loaded(client, "a") == [FIRST, TOP, SECOND]
    client("playlistmove", "a", 0, 2)
    client("playlistdelete", "a", 1)
    assert loaded(client, "a") == [FIRST, SECOND]
    kept = ending.join(["#EXTM3U", *missing, *first, ""]).encode("utf-8-sig" if "16" in encoding else encoding)
    assert path.read_bytes() == kept + (SECOND + ending).encode()


def test_adding_to_utf16_whose_last_byte_looks_like_a_line_feed(server, client):
    (server.playlists / "a.m3u").write_bytes(f"\ufeff{TOP}\n# 上".encode("utf-16-be"))
    client("playlistadd", "a", FIRST)
    assert loaded(client, "a") == [TOP, FIRST]
