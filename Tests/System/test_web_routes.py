"""The web player's HTTP routes, without a browser."""

import contextlib
import http.client
import os
import re
import shutil
import socket
import ssl
from pathlib import Path
from urllib.parse import urlencode

import pytest
from rig import encode, free_port, make_song, run, tone_level, tones, wait_for
from rig.station import make_certificate

PAGE = Path(__file__).parents[2] / "Sources/FrontDoors/WebPage/public"


def begin(web, path="/api/mpd", body=None, **headers):
    connection = http.client.HTTPConnection(web.removeprefix("http://"), timeout=30)
    headers = {"Connection": "close"} | {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("GET" if body is None else "POST", path, body and body.encode(), headers)
    return connection.getresponse()


def fetch(*arguments, **headers):
    with begin(*arguments, **headers) as response:
        return response.status, response.read(), response.headers


def ask(web, commands, **headers):
    status, body, _ = fetch(web, "/api/mpd", commands, **headers)
    assert status == 200, body
    return body.decode()


def descriptors(server):
    return len(os.listdir(f"/proc/{server.process.pid}/fd"))


@pytest.mark.quick
def test_curl_speaks_the_protocol(web, client, songs):
    assert "state: stop\n" in run("curl", "-s", "--noproxy", "*", "-d", "status", f"{web}/api/mpd")
    assert ask(web, 'add "Björk"\r\nplay 7\nrepeat 1') == "OK\nACK [2@0] {play} Bad song index\nOK\n"
    assert client.queue() == songs[:2] and client.status()["repeat"] == "1"
    assert ask(web, "ping\nclose\nclear") == "OK\n"
    assert ask(web, "command_list_begin\nclear") == "ACK [2@0] {} command_list_end is missing\n"
    assert ask(web, "").startswith("ACK [5@0]")
    assert client.queue() == songs[:2]


def test_a_long_reply_arrives_whole_and_one_left_unread_is_dropped(web, server, many_songs):
    server.start()
    assert ask(web, "listallinfo").count("file: ") == many_songs
    resting = descriptors(server)
    for _ in range(20):
        begin(web, body="listallinfo\n" * 100).close()
    wait_for(lambda: descriptors(server) <= resting + 12, "the connections to be closed")
    assert ask(web, "ping") == "OK\n"


@pytest.mark.quick
def test_a_row_of_idles_is_a_stream_of_events_that_ends_with_its_client(web, server, client):
    resting = descriptors(server)
    with begin(web, body="subscribe web\nidle options\nidle mixer\nidle") as events:
        assert events.readline() == b"OK\n"
        client("setvol", 5)
        client("repeat", 1)
        assert b"".join(events.readline() for _ in range(4)) == b"changed: options\nOK\nchanged: mixer\nOK\n"
    with begin(web, body="subscribe web\nidle sticker") as events:
        assert events.readline() == b"OK\n"
    wait_for(lambda: client("channels") == [] and descriptors(server) <= resting, "the sessions to end")


def test_other_sites_and_names_are_refused(web, server):
    client = server.start(web_host="Music.example")
    port = server.settings["web_port"]
    for host in "localhost", "[::1]", socket.gethostname(), f"{socket.gethostname().split('.')[0]}.local.":
        assert ask(web, "ping", Host=f"{host}:{port}", Origin=f"http://{host}:{port}") == "OK\n"
    # Avahi numbers a name that another machine has too.
    numbered = socket.gethostname().split(".")[0] + "-2"
    for domain, status in (".local", 200), (".example", 403), ("x.local", 403):
        assert fetch(web, "/", Host=numbered + domain)[0] == status
    assert ask(web, "ping", Host="music.example", Origin="https://music.example") == "OK\n"
    for origin in "null", "http://example.org", "http://127.0.0.1", f"{web}0", f"{web}.example.org":
        assert fetch(web, "/api/mpd", "repeat 1", Origin=origin)[0] == 403
    for host in "", "example.org", "localhost.example.org", f"198.51.100.7:{port}", "[", "0.0.0.0":
        status, body, _ = fetch(web, "/api/mpd", "repeat 1", Host=host)
        assert status == 403 and b"web_host" in body
        assert fetch(web, "/", Host=host)[0] == 403
    assert fetch(web, "/api/mpd?repeat")[0] == 405
    assert client.status()["repeat"] == "0"


@pytest.mark.quick
def test_passwords_apply_and_the_unix_sockets_rights_do_not(web, server, songs):
    server.start(scanned=False, password="sesame@read,add,admin", local_permissions="read,add,control,admin")
    assert ask(web, "status").startswith("ACK [4@0]")
    assert fetch(web, "/api/cover?uri=Low/1.mp3")[0] == 403
    assert fetch(web, "/api/stream?uri=Low/1.mp3")[0] == 403
    assert fetch(web, "/api/addresses")[0] == 403
    assert ask(web, "password sesame\nstatus").endswith("\nOK\n")
    assert fetch(web, "/api/login", "sesam")[0] == 403
    cookie = fetch(web, "/api/login", "sesame")[2]["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and "sesame" not in cookie
    ticket = cookie.split(";")[0]
    assert "state: " in ask(web, "status", Cookie=ticket)
    wait_for(lambda: fetch(web, "/api/stream?uri=Low/1.mp3", Cookie=ticket)[0] == 200, "the scan")
    assert ask(web, "status", Cookie=ticket + "x").startswith("ACK [4@0]")
    for command in "stop", "config", f'add "{server.music}/Low/1.mp3"', "listroots /etc":
        assert ask(web, command, Cookie=ticket).startswith("ACK [4@0]"), command


def test_another_machine_needs_the_setup_code_to_change_sources(server, network):
    server.launch(server.music, "--set", "zeroconf_enabled=no", host=network.alpha)
    server.wait_for_log("Setup code: ")
    code = re.search(r"Setup code: (\w+)", server.log)[1]

    def post(path, body):
        jar = ["-b", server.home / "jar", "-c", server.home / "jar"]
        return network.beta.run("curl", "-s", *jar, "-d", body, f"http://{network.alpha.address}:6680/api/{path}")

    assert "state: stop" in post("mpd", "status")
    listed = network.alpha.run("curl", "-s", "http://localhost:6680/api/addresses")
    assert listed == f"http://{network.alpha.address}:6680\n"
    assert "setup code" in post("mpd", "listroots")
    assert post("login", code) == ""
    assert post("mpd", "listroots").endswith("OK\n")


def test_a_request_over_the_limit_runs_nothing(web, server):
    client = server.start(max_command_list_size=1)
    status, body, _ = fetch(web, "/api/mpd", "repeat 1\n" * 100_000)
    assert status == 413 and b"max_command_list_size" in body
    assert client.status()["repeat"] == "0"


def test_every_file_of_the_page_is_in_the_program_and_nothing_else_is_served(web, client):
    files = [path for path in PAGE.rglob("*") if path.is_file()]
    assert PAGE / "index.html" in files
    for path in files:
        status, body, headers = fetch(web, f"/{path.relative_to(PAGE)}")
        if path.name == "service-worker.js":
            listing, body = body.split(b"\n", 1)
            assert set(re.findall(r'"([^"]+\.\w+)"', listing.decode())) == {
                str(other.relative_to(PAGE)) for other in files if other != path
            }
        assert (status, body) == (200, path.read_bytes()), path
        assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert fetch(web, "/", If_None_Match=fetch(web, "/")[2]["ETag"])[0] == 304
    for path in "/../page.c", "/ui", "//etc/passwd", "/api", "/app.js%00.css":
        assert fetch(web, path)[0] == 404


def test_covers_are_scaled_once_and_kept(web, server, scratch):
    for name, picture in ("wide", "cover.png"), ("tiny", "folder.jpg"), ("none", "notes.png"):
        make_song(server.music / f"{name} &/1.flac", album=name)
        size = "40x40" if name == "tiny" else "1200x600"
        run("ffmpeg", "-f", "lavfi", "-i", f"color=red:{size}", "-frames:v", 1, server.music / f"{name} &/{picture}")
    client = server.start()

    def cover(name, size):
        return fetch(web, "/api/cover?" + urlencode({"uri": f"{name} &/1.flac", "size": size}))

    def shape(name, size):
        (scratch / "got").write_bytes(cover(name, size)[1])
        entries = ["-show_entries", "stream=codec_name,width,height", "-of", "csv=p=0"]
        return run("ffprobe", *entries, scratch / "got").strip()

    assert [shape("wide", 100), shape("wide", 9999)] == ["mjpeg,128,64", "mjpeg,1024,512"]
    assert shape("tiny", 384) == "mjpeg,40,40"
    assert [cover("none", 128)[0], cover("../wide", 128)[0], cover("wide", "nan")[0]] == [204, 204, 400]
    (server.music / "wide &/cover.png").unlink()
    assert shape("wide", 128) == "mjpeg,128,64"

    shutil.copy(server.music / "tiny &/folder.jpg", server.music / "wide &")
    os.utime(server.music / "wide &", (1, 1))
    client("update")
    server.wait_for_scan(client)
    assert shape("wide", 128) == "mjpeg,40,40"


def test_a_taken_port_stops_the_start_only_if_it_was_chosen(server, network):
    with contextlib.closing(socket.create_server(("127.0.0.1", free_port()))) as other:
        assert "choose another web_port" in server.refusal(web_port=other.getsockname()[1])
    network.alpha.spawn("nc", "-nlv", "0.0.0.0", 6680, ready="Listening")
    server.launch(server.music, "--set", "zeroconf_enabled=no", host=network.alpha)
    server.wait_for_log("doing without the web player")
    server.wait_for_log("Scan finished")


@pytest.mark.parametrize(("port", "expected"), [(None, ["127.0.0.1:6600"]), (80, ["127.0.0.1:6600", "127.0.0.1:80"])])
def test_with_a_configuration_file_it_listens_only_if_told_and_only_there(server, network, port, expected):
    server.start(host=network.alpha, port=6600, web_port=port)
    assert sorted(line.split()[3] for line in network.alpha.run("ss", "-Hltn").splitlines()) == expected


@pytest.mark.quick
def test_albums_of_one_name_in_one_folder_keep_their_own_covers(web, server, scratch):
    for colour in "red", "blue":
        run("ffmpeg", "-f", "lavfi", "-i", f"color={colour}:40x40", "-frames:v", 1, scratch / f"{colour}.png")
        song = make_song(server.music / f"{colour}.flac", album="Hits", artist=colour)
        run("metaflac", f"--import-picture-from={scratch}/{colour}.png", song)
    server.start()
    red, blue = (fetch(web, f"/api/cover?uri={colour}.flac")[:2] for colour in ("red", "blue"))
    assert red[0] == blue[0] == 200 and red != blue


@pytest.mark.quick
def test_a_song_is_streamed_whole_or_in_parts_and_only_from_the_library(web, server, client, songs):
    path = "/api/stream?" + urlencode({"uri": songs[0]})
    content = (server.music / songs[0]).read_bytes()
    status, body, headers = fetch(web, path)
    assert (status, headers["Content-Type"]) == (200, "audio/flac") and body == content
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert fetch(web, path, Range="bytes=10-19")[:2] == (206, content[10:20])
    assert fetch(web, path, Origin="http://example.org")[0] == 403
    for uri in "Low", "../mpd.conf", server.config, "http://127.0.0.1:1/radio", "", "Low/1.mp3\0":
        assert fetch(web, "/api/stream?" + urlencode({"uri": uri}))[0] == 404
    for option in "format=exe", "start=-1", "start=nan", "level=2", "level=":
        assert fetch(web, f"{path}&{option}")[0] == 400
    (server.music / songs[0]).unlink()
    assert fetch(web, path)[0] == 404


def test_a_transcode_has_a_length_a_start_and_a_level(web, server):
    encode(server.music / "tone.wv", 10, source=tones("stereo", 440, 440))
    server.start()
    status, body, headers = fetch(web, "/api/stream?uri=tone.wv&start=6&level=0.5")
    assert (status, headers["Content-Type"], headers["Content-Length"]) == (200, "audio/mpeg", str(len(body)))
    sound = run("ffmpeg", "-v", "error", "-i", "-", "-f", "s16le", "-", input=body, text=False)
    assert len(sound) / 4 / 44100 == pytest.approx(4, abs=0.1)
    assert tone_level(sound, 440) == pytest.approx(-6, abs=0.5)
    assert fetch(web, "/api/stream?uri=tone.wv&start=6&level=0.5", Range="bytes=0-1")[:2] == (206, body[:2])


@pytest.mark.quick
def test_with_a_certificate_the_port_speaks_only_tls(web, server, songs, scratch):
    pem = make_certificate(scratch / "web.pem")
    server.start(web_certificate=pem, web_key=pem.with_suffix(".key"))
    address = web.replace("http:", "https:")
    assert f"Web player: {address}" in server.log
    with pytest.raises((OSError, http.client.HTTPException)):
        fetch(web, "/")

    def get(path, body=None):
        context = ssl.create_default_context(cafile=pem)
        connection = http.client.HTTPSConnection("127.0.0.1", server.settings["web_port"], timeout=30, context=context)
        connection.request("POST" if body else "GET", path, body, {"Connection": "close"})
        return connection.getresponse()

    assert get("/api/stream?uri=Low/1.mp3").read() == (server.music / "Low/1.mp3").read_bytes()
    assert b"subsonic-response" in get("/rest/ping").read()
    client = server.connect()
    with get("/api/mpd", "subscribe web\nidle options\nidle") as events:
        assert events.readline() == b"OK\n"
        client("repeat", 1)
        assert events.readline() == b"changed: options\n"
    wait_for(lambda: client("channels") == [], "the session to end")

    server.stop()
    server.start(scanned=False, password="sesame@read")
    assert get("/api/login", "sesame").headers["Set-Cookie"].endswith("; Secure")


def test_a_certificate_that_cannot_be_used_stops_the_start(web, server, scratch):
    pem, other = make_certificate(scratch / "web.pem"), make_certificate(scratch / "other.pem")
    assert "set both or neither" in server.refusal(web_certificate=pem)
    assert "missing.key" in server.refusal(web_key=scratch / "missing.key")
    for key in other, server.config, scratch:
        assert re.search("a certificate and its key|" + str(scratch), server.refusal(web_key=key))
