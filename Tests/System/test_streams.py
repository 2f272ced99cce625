"""Remote files, internet radio and HLS, from a station on loopback."""

import contextlib
import io
import itertools
import re
from pathlib import Path

import pytest
from mutagen.id3 import ID3, TIT2
from rig import Ack, make_song, output, run, samples, tone_level, wait_for
from rig.station import Station, make_certificate, with_timed_id3


@pytest.fixture
def song(scratch):
    return make_song(scratch / "song.flac", 1.5, title="Far Away", replaygain_track_gain="-3 dB")


def play(client, url):
    client("add", url)
    client("play")
    return client


def error_of(client):
    return wait_for(lambda: client.status().get("error"), "an error")


def wait_for_song(client, **tags):
    wait_for(lambda: tags.items() <= dict(client("currentsong")).items(), lambda: f"{tags}: {client('currentsong')}")


def encode(song, suffix, *options):
    run("ffmpeg", "-v", "error", "-y", "-i", song, *options, song.with_suffix(suffix))
    return song.with_suffix(suffix).read_bytes()


def test_the_schemes_are_http_and_https(server):
    assert server.start()("urlhandlers").values("handler") == ["http://", "https://"]


@pytest.mark.parametrize("options", [{}, {"ranges": False}, {"breaks_at": 100_000}], ids=str)
def test_a_remote_file_plays_bit_for_bit_after_a_redirect(server, pulse, station, song, options):
    url = station.redirect("/old", station.file("/new", song.read_bytes(), **options))
    play(server.start(audio_output=output("pulse")), url)
    assert samples(song) in pulse.sound()


@pytest.mark.parametrize("ranges", [True, False])
def test_a_seek_in_a_remote_file_is_exact(server, pulse, station, song, ranges):
    client = server.start(audio_output=output("pulse"))
    client("add", station.file("/a.flac", song.read_bytes(), ranges=ranges))
    client("seek", 0, 1)
    assert pulse.sound().strip(b"\0") == samples(song)[4 * 44100 :].strip(b"\0")


@pytest.mark.quick
@pytest.mark.parametrize("ranges", [True, False])
def test_comments_of_a_remote_file(server, station, song, ranges):
    comments = server.start()("readcomments", station.file("/a.flac", song.read_bytes(), ranges=ranges))
    assert ("title", "Far Away") in comments


@pytest.mark.parametrize("suffix", [".mp3", ".aac"])
def test_radio_has_titles_and_reconnects(server, station, scratch, suffix):
    audio = encode(make_song(scratch / "show.flac", 3), suffix)[1000:]
    url = station.radio("/live", (b"It's One", audio), (b"Bj\xf6rk - Two", audio))
    client = play(server.start(), url)
    wait_for_song(client, Name="Test FM", Title="It's One")
    wait_for_song(client, Name="Test FM", Title="Björk - Two")
    assert client.status()["state"] == "play"


@pytest.mark.parametrize("suffix", [".ogg", ".opus"])
def test_ogg_radio_has_the_comments_of_each_song(server, station, scratch, suffix):
    audio = b"".join(encode(make_song(scratch / f"{title}.flac", 3, title=title), suffix) for title in ["One", "Two"])
    client = play(server.start(), station.radio("/live", (None, audio)))
    wait_for_song(client, Name="Test FM", Title="One")
    wait_for_song(client, Name="Test FM", Title="Two")


@pytest.mark.quick
def test_a_stalled_stream_delays_nothing_and_is_hung_up_on(server, client, songs, station):
    hung_up = []
    client("add", station.route("/stall", lambda request: hung_up.append(request.rfile.read())))
    play(client, songs[0])
    wait_for(lambda: station.requests, "the request")
    client("next")
    wait_for(lambda: float(client.status().get("elapsed", 0)) > 0 and hung_up, "the next song")
    assert client.status()["song"] == "1"


@pytest.mark.parametrize("segments", ["mpegts", "fmp4"])
def test_hls_plays_to_its_end(server, pulse, station, song, segments):
    folder = song.parent / "hls"
    folder.mkdir()
    codec = "alac" if segments == "fmp4" else "aac"
    options = ["-c:a", codec, "-hls_time", 0.5, "-hls_list_size", 0, "-hls_segment_type", segments]
    run("ffmpeg", "-v", "error", "-i", song, *options, folder / "list.m3u8")
    for part in folder.iterdir():
        station.file(f"/hls/{part.name}", part.read_bytes())
    url = station.redirect("/radio", station.file("/hls/live?x=1", (folder / "list.m3u8").read_bytes()))
    play(server.start(audio_output=output("pulse")), url)
    heard = pulse.sound()
    assert samples(song) in heard if codec == "alac" else len(heard.strip(b"\0")) >= len(samples(song))


def test_an_hls_stations_cookie_goes_to_its_own_host_only(server, station, scratch):
    segment = encode(make_song(scratch / "show.flac", 0.3), ".ts", "-c:a", "aac")
    cookies = {}

    def part(request):
        cookies[request.path] = request.headers.get("Cookie")
        request.begin(200, {"Content-Length": len(segment)})
        request.wfile.write(segment)

    with contextlib.closing(Station()) as other:
        parts = "".join(f"#EXTINF:1,\n{url}\n" for url in (station.route("/a", part), other.route("/b", part)))

        def playlist(request):
            request.begin(200, {"Set-Cookie": "pass=1; Path=/"})
            request.wfile.write(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{parts}#EXT-X-ENDLIST\n".encode())

        play(server.start(), station.route("/live", playlist))
        wait_for(lambda: "/b" in cookies)
    assert cookies == {"/a": "pass=1", "/b": None}


def test_live_hls_outlasts_a_missing_playlist(server, station, scratch):
    segment = encode(make_song(scratch / "show.flac", 1), ".ts", "-c:a", "aac")
    turns = itertools.count()

    def playlist(request):
        turn = next(turns)
        if turn == 2:
            return request.send_error(404)
        url = station.file(f"/part/{turn}", segment, ranges=False)
        request.begin(200, {})
        request.wfile.write(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:{turn}\n".encode())
        request.wfile.write(f"#EXTINF:1,\n{url}\n".encode())

    client = play(server.start(), station.route("/live", playlist))
    wait_for(lambda: "/part/4" in station.requests, lambda: f"a later segment: {station.requests}")
    assert client.status()["state"] == "play"


def test_https_needs_a_trusted_certificate(server, pulse, scratch, song):
    certificate = make_certificate(scratch / "station.pem")
    with contextlib.closing(Station(certificate)) as station:
        url = station.file("/a.flac", song.read_bytes())
        assert url in error_of(play(server.start(audio_output=output("pulse")), url))
        assert not station.requests
        server.environment["SSL_CERT_FILE"] = str(certificate)
        server.restart()("play")
        assert samples(song) in pulse.sound()


@pytest.mark.parametrize("text", ["#EXTM3U\nfile://{0}\n{1}/gone\na.flac\n", "[playlist]\nFile1={0}\nFile2={1}/a.flac"])
def test_a_playlist_as_a_station_plays_its_first_working_stream(server, pulse, station, scratch, song, text):
    station.file("/a.flac", song.read_bytes())
    playlist = text.format(make_song(scratch / "private.flac"), station.address)
    play(server.start(audio_output=output("pulse")), station.file("/listen", playlist.encode()))
    assert pulse.sound().strip(b"\0") == samples(song).strip(b"\0")


@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\nfile://{0}\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nfile://{0}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile {1}\n",
    ],
)
def test_no_playlist_or_script_leads_to_a_local_file(server, station, text):
    private = make_song(server.music / "private.mp3")
    script = text.format(private, private.name).encode()
    (server.music / "script.m4a").write_bytes(script)
    client = server.start()
    assert client("listall").values("file") == ["private.mp3"]
    for url in [station.file("/a.m3u8", script, ranges=False), station.redirect("/b", f"file://{private}")]:
        with pytest.raises(Ack):
            client("getfingerprint", url)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u", "#EXTM3U\nfile://{0}\n{0}\n#EXTINF:-1,One\n{1}/one\ntwo\nprivate.flac\n"),
        ("list.pls", "[playlist]\nFile1={0}\nFile2={1}/one\nTitle2=One\nFile3=two\nFile4=private.flac\n"),
    ],
)
def test_a_remote_playlist_loads_only_remote_entries(server, station, name, text):
    private = make_song(server.music / "private.flac")
    server.start()
    client = server.connect(server.socket)
    client("load", station.file(f"/{name}", text.format(private, station.address).encode()))
    assert client.queue() == [station.address + path for path in (str(private), "/one", "/two", "/private.flac")]
    assert "One" in client("playlistinfo").records()[1].values()


PLAYLIST_FORMS = {
    "m3u": ("#EXTM3U\n{}", "{1}\n"),
    "pls": ("[playlist]\n{}", "File{0}={1}\n"),
    "xspf": ("<playlist><trackList>{}</trackList></playlist>", "<track><location>{1}</location></track>"),
    "asx": ('<ASX version="3.0">{}</ASX>', '<Entry><Ref href="{1}"/></Entry>'),
    "rss": ("<rss><channel>{}</channel></rss>", '<item><enclosure url="{1}"/></item>'),
}


def playlist_of(form, entries):
    whole, line = PLAYLIST_FORMS[form]
    return whole.format("".join(line.format(*entry) for entry in enumerate(entries, 1))).encode()


@pytest.mark.quick
@pytest.mark.parametrize("form", PLAYLIST_FORMS)
def test_remote_entries_are_resolved_against_the_address_after_a_redirect(server, station, form):
    address = station.address
    expected = {
        "a.mp3": f"{address}/new/lists/a.mp3",
        "../b.mp3": f"{address}/new/b.mp3",
        "?id=2": f"{address}/new/lists/all?id=2",
        "/c.mp3": f"{address}/c.mp3",
        address.removeprefix("http:") + "/d.mp3": f"{address}/d.mp3",
        "Björk/100% é.mp3": f"{address}/new/lists/Björk/100% é.mp3",
        "e%3F%20.mp3": f"{address}/new/lists/e%3F%20.mp3",
        f"{address}/Sigur Rós.mp3": f"{address}/Sigur Rós.mp3",
    }
    client = server.start()
    client("load", station.redirect("/old/list", station.file("/new/lists/all?id=1", playlist_of(form, expected))))
    assert client.queue() == list(expected.values())


@pytest.mark.quick
@pytest.mark.parametrize("form", PLAYLIST_FORMS)
@pytest.mark.parametrize(
    ("entry", "path"),
    [("../a b.flac", "/new/a%20b.flac"), ("?id=2", "/new/lists/all?id=2"), ("//{}/a.flac", "/a.flac")],
)
def test_a_playlist_as_a_station_is_resolved_in_the_same_way(server, station, song, form, entry, path):
    station.file(path, song.read_bytes())
    playlist = playlist_of(form, [entry.format(station.address.removeprefix("http://"))])
    url = station.redirect("/old/list", station.file("/new/lists/all?id=1", playlist))
    assert ("title", "Far Away") in server.start()("readcomments", url)


def test_no_reply_or_log_line_has_a_streams_password(server, station, scratch):
    audio = encode(make_song(scratch / "show.flac", 1), ".mp3")
    station.file("/list.m3u", b"#EXTM3U\ngone\n")
    station.file("/hls.m3u8", b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\ngone\n#EXT-X-ENDLIST\n")
    station.file("/bad.xspf", b"<playlist><track></playlist>")
    station.redirect("/moved", "/gone")
    address = station.address.replace("://", "://ann:secret@")
    client = server.start(log_level="verbose")
    replies = []
    failing = [("getfingerprint", path) for path in ["/list.m3u", "/hls.m3u8", "/bad.xspf", "/moved"]]
    for command, path in [*failing, ("load", "/bad.xspf"), ("load", "/moved")]:
        with pytest.raises(Ack) as refusal:
            client(command, address + path)
        replies.append(refusal.value)
    client("load", address + "/list.m3u")
    client("play")
    replies += [error_of(client), client("playlistinfo")]
    client("clear")
    station.radio("/live", (b"One", audio), (b"Two", audio))
    play(client, address + "/live")
    wait_for(lambda: f"Reconnected to {station.address}/live" in server.log, "a second connection")
    assert "secret" not in f"{replies} {server.log}"


@pytest.mark.quick
def test_what_is_no_playlist_is_refused_by_name(server, station, song):
    client = server.start()
    pages = [b"<!doctype html>\n<p>Listen\n", b"<title>Off air</title>", b"Warning: no database<br />\n<html>"]
    refused = dict.fromkeys(pages, "a web page") | {b"Invalid resource\r\n": "other text"}
    refused |= {padding + encode(song, ".mp3"): "audio" for padding in (b"", bytes(2000))}
    for content, kind in refused.items():
        with pytest.raises(Ack, match=f"Not a playlist: this is {kind}"):
            client("load", station.file("/listen", content))
    assert client.queue() == []
    assert "a web page" in error_of(play(client, station.file("/listen", b"<html>")))


@pytest.mark.parametrize("text", ["#EXTM3U\n#EXTINF:-1,Mine\n{}\n", "[playlist]\nTitle1=Mine\nFile1={}\n"])
def test_a_station_keeps_the_name_that_its_playlist_gives(server, station, scratch, text):
    live = station.radio("/live", (b"On air", encode(make_song(scratch / "show.flac", 8), ".mp3")))
    client = server.start()
    client("load", station.file("/list", text.format(live).encode()))
    client("play")
    wait_for_song(client, Name="Mine", Title="On air")


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("suffix", [".mp3", ".fla.flac", ".ogg", ".m4a", ".wav"])
def test_a_remote_file_shows_its_tags(server, station, song, suffix, ranges):
    client = server.start()
    client("repeat", 1)
    wait_for_song(play(client, station.file("/a", encode(song, suffix), ranges=ranges)), Title="Far Away")


@pytest.mark.parametrize("options", [[".mp3"], [".mp3", "-q:a", 0], [".mp3", "-write_xing", 0], [".aac"]], ids=str)
def test_a_seek_in_a_long_remote_file_asks_for_a_range(server, pulse, station, scratch, options):
    """The file is 240 s of noise and then 3 s of a tone."""
    source = "aevalsrc='if(lt(t,240),random(0)/4,0.5*sin(2*PI*440*t))':c=stereo:d=243"
    path = scratch / f"long{options[0]}"
    fast = ["-compression_level", 9] if options[0] == ".mp3" else ["-aac_coder", "fast"]
    run("ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, *fast, *options[1:], path)
    client = server.start(audio_output=output("pulse"))
    client("add", station.file("/a", path.read_bytes()))
    client("seek", 0, 200)
    wait_for(lambda: float(client.status().get("elapsed", 0)) > 200)
    assert any(0.8 < start / path.stat().st_size < 0.84 for start in station.starts)
    assert float(client.status()["duration"]) == pytest.approx(243, rel=0.03)
    if options == [".mp3"]:
        client("seek", 0, 241.5)
        assert tone_level(pulse.sound().rstrip(b"\0")[-4 * 55125 :], 440) > -1


def id3_tag(title):
    tag, file = ID3(), io.BytesIO()
    tag.add(TIT2(text=title))
    tag.save(file, padding=lambda _: 0)
    return file.getvalue()


@pytest.mark.parametrize("suffix", [".aac", ".mp3", ".ts"])
def test_an_hls_stations_title_follows_the_song(server, station, scratch, suffix):
    show = make_song(scratch / "show.flac", 2)
    lines = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n"
    for number, title in enumerate(["One", "One", "Two"]):
        if suffix == ".ts":
            part = with_timed_id3(encode(show, suffix, "-c:a", "aac", "-output_ts_offset", 2 * number), id3_tag(title))
        else:
            part = id3_tag(title) + encode(show, suffix, "-id3v2_version", 0, "-write_xing", 0)
        lines += f"#EXTINF:2,\n{station.file(f'/{number}{suffix}', part)}\n"
    client = play(server.start(), station.file("/live.m3u8", lines.encode()))
    wait_for_song(client, Title="One")
    wait_for_song(client, Title="Two")
    assert float(client.status()["elapsed"]) > 3.5


def test_a_missing_remote_file_is_reported(server, station):
    assert "404" in error_of(play(server.start(), station.address + "/gone"))


def test_the_fingerprint_is_chromaprints(server):
    song = server.music / "a.flac"
    run("sox", "-R", "-n", "-r44100", "-c2", "-b16", song, "synth", 10, "sine", "200-900", "tremolo", 2, 90)
    expected = run("ffmpeg", "-v", "error", "-i", song, "-f", "chromaprint", "-")
    assert server.start()("getfingerprint", "a.flac") == [("chromaprint", expected.strip())]


def test_ffmpeg_is_loaded_only_for_what_needs_it(server, client, songs, song):
    def is_loaded():
        return "libavformat" in Path(f"/proc/{server.process.pid}/maps").read_text()

    for suffix in [".ogg", ".opus"]:
        (server.music / f"a{suffix}").write_bytes(encode(song, suffix))
    client("update")
    server.wait_for_scan(client)
    assert len(client("listall").values("file")) == len(songs) + 2
    assert not is_loaded()
    (server.music / "a.m4a").write_bytes(encode(song, ".m4a"))
    client("update")
    server.wait_for_scan(client)
    assert is_loaded()


def test_without_ffmpeg_the_rest_works_and_one_line_says_so(server, songs, scratch, song):
    # The loader stops at the first file of a library's name, and an empty one is as good as none.
    for name in set(re.findall(r"libavformat\.so\.\d+", run("/sbin/ldconfig", "-p"))):
        (scratch / name).touch()
    server.environment["LD_LIBRARY_PATH"] = str(scratch)
    for suffix in [".m4a", ".wv"]:
        (server.music / f"a{suffix}").write_bytes(encode(song, suffix))
    client = server.start()
    assert client("listall").values("file") == songs
    assert server.log.count("FFmpeg is missing") == 1
    play(client, songs[0])
    wait_for(lambda: float(client.status().get("elapsed", 0)) > 0, "playback")
