"""Who gets in, and how far a client can reach."""

import pytest
from rig import Ack, make_song, run, wait_for

# A documentation range, which is neither private nor attached to the server's host.
STRANGER = "198.51.100.7"


def greeting(network, server, source):
    command = [*network.beta.prefix, "nc", "-N", "-s", source, network.alpha.address, server.port]
    return run(*command, input="").strip()


@pytest.fixture
def stranger(network):
    network.beta.run("ip", "address", "add", f"{STRANGER}/32", "dev", "lan")
    network.alpha.run("ip", "route", "add", STRANGER, "dev", "lan")


def serve_folder(server, network, *options):
    listen = ["--bind", "any", "--bind", server.socket, "--port", server.port, "--set", "zeroconf_enabled=no"]
    return server.start(server.music, *listen, *options, host=network.alpha)


@pytest.mark.quick
def test_started_on_folders_it_serves_only_the_local_network(server, network, stranger):
    serve_folder(server, network)
    assert greeting(network, server, network.beta.address) == "OK MPD 0.24.0"
    assert greeting(network, server, STRANGER).startswith("ACK [4@0]")
    page = ["curl", "-so", "/dev/null", "-w", "%{http_code}", f"http://{network.alpha.address}:6680", "--interface"]
    assert [network.beta.run(*page, source) for source in (network.beta.address, STRANGER)] == ["200", "403"]
    server.wait_for_log(f"--set 'host_permissions={STRANGER} read,add,control'")
    server.stop()
    serve_folder(server, network, "--set", f"host_permissions={STRANGER} read,add,control")
    assert greeting(network, server, STRANGER) == "OK MPD 0.24.0"


def test_a_key_lets_a_stranger_in_at_its_own_door_alone(server, network, stranger):
    secret = serve_folder(server, network)("keyadd", "phone").values("key")[0]

    def fetch(target, *options):
        address = f"http://{network.alpha.address}:6680{target}"
        return network.beta.run("curl", "-s", "--interface", STRANGER, *options, address)

    assert 'status="ok"' in fetch(f"/rest/ping?apiKey={secret}")
    assert 'code="44"' in fetch("/rest/ping?apiKey=wrong")
    for target in "/", "/api/mpd", "/api/login", "/api/cover?uri=a":
        assert "only its local network" in fetch(target, "-d", secret)
    assert greeting(network, server, STRANGER).startswith("ACK [4@0]")
    neighbour = run(*network.beta.prefix, "nc", "-N", network.alpha.address, server.port, input="keyadd mine\n")
    assert "setup code" in neighbour


def test_with_a_configuration_file_the_rules_are_those_of_mpd(server, network, stranger):
    server.start(host=network.alpha, bind_to_address=["any", server.socket])
    assert greeting(network, server, STRANGER) == "OK MPD 0.24.0"


def test_passwords_are_never_logged_and_wrong_ones_slow_the_next_try(server, songs):
    client = server.start(password="sesame@read,control", default_permissions="read", log_level="verbose")
    for _ in range(5):
        with pytest.raises(Ack):
            client("password", "sesam")
    # Sent first, yet answered after a request that takes no turn.
    client.send("password", "sesame")
    server.connect()("ping")
    client.socket.setblocking(False)
    assert not client.stream.peek()
    client.socket.settimeout(30)
    assert client.read_reply() == []
    assert "wrong password" in server.log and "sesam" not in server.log


@pytest.mark.parametrize("start", ["POST / HTTP/1.1", "ping / HTTP/1.1", "OPTIONS * HTTP/1.0"])
def test_an_http_request_runs_no_command(server, client, start):
    browser = server.connect()
    browser.write(f"{start}\r\nhost: localhost\r\n\r\nrepeat 1\n")
    assert browser.read_line().startswith("ACK [5@0]")
    with pytest.raises(ConnectionError):
        browser.read_line()
    assert client.status()["repeat"] == "0"


@pytest.mark.quick
def test_a_tcp_client_reaches_nothing_outside_the_sources(server, songs):
    secret = make_song(server.home / "secret/1.flac", title="Secret")
    (secret.parent / "cover.jpg").write_bytes(b"\xff\xd8\xff")
    (secret.parent / "list.m3u").write_text("1.flac\n")
    entries = f"{secret}\nfile://{secret}\n../secret/1.flac\n..\\secret\\1.flac\n"
    for folder in (server.music, server.playlists):
        (folder / "out.m3u").write_text(entries)
    (server.music / "out.cue").write_text('FILE "../secret/1.flac" WAVE\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n')
    client = server.start()
    for way in ("../secret", "Low/../../secret", secret.parent, f"file://{secret.parent}"):
        for request in (
            ("add", f"{way}/1.flac"), ("lsinfo", way), ("listfiles", way), ("readcomments", f"{way}/1.flac"),
            ("albumart", f"{way}/1.flac", 0), ("readpicture", f"{way}/1.flac", 0), ("getfingerprint", f"{way}/1.flac"),
            ("load", f"{way}/list.m3u"), ("listplaylist", f"{way}/list"), ("playlistadd", "mix", f"{way}/1.flac"),
            ("save", f"{way}/new"), ("rm", f"{way}/list"), ("rename", "out", f"{way}/new"), ("update", way),
            ("import", way), ("playlistclear", f"{way}/list"),
        ):  # fmt: skip
            with pytest.raises(Ack):
                client(*request)
    for name in ("out", "out.m3u"):
        client("load", name)
        assert client("listplaylistinfo", name).values("Title") == []
    assert client.queue() == [] and client("listall").values("file") == songs
    assert sorted(path.name for path in secret.parent.iterdir()) == ["1.flac", "cover.jpg", "list.m3u"]


def test_text_adds_no_line_to_a_reply_a_playlist_or_the_log(server):
    make_song(server.music / "1.flac", title="a\nOK\r\nfile: b", note="x\nOK")
    (server.music / "bad\nFORGED.flac").write_bytes(b"")
    client = server.start(log_level="verbose")
    assert client("lsinfo", "1.flac").values("Title") == ["a OK  file: b"]
    assert client("readcomments", "1.flac") == []
    client("sticker", "set", "song", "1.flac", "a\rb", "c\rFORGED")
    assert client("sticker", "list", "song", "1.flac") == [("sticker", "a b=c FORGED")]
    for request in (("playlistadd", "mix", "http://127.0.0.1:1/\rFORGED"), ("save", "a\rFORGED")):
        with pytest.raises(Ack):
            client(*request)
    assert dict(client("importstatus"))["skipped"] == "bad FORGED.flac"
    wait_for(lambda: "save" in server.log, "the log")
    assert not [line for line in server.log.splitlines() if line.startswith("FORGED")]
