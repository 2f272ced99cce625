"""The keys of Subsonic apps, and what the door does before and without one."""

import contextlib
import re
import socket
import stat

import pytest
from rig import Ack, App, make_tiny_song, run

pytestmark = pytest.mark.quick


def test_a_key_works_as_password_token_and_api_key(server, pair):
    client, app = pair()
    assert re.fullmatch("[a-z0-9]{26}", app.secret)
    password, key = {"u": "phone", "p": app.secret}, {"apiKey": app.secret}
    encoded = {"u": "phone", "p": "enc:" + app.secret.encode().hex()}
    for login in password, encoded, app.token(), key, password | {"u": "Phone"}:
        assert app.refusal("ping", login=login) is None
        assert app("tokenInfo", login=login) == {"username": "phone"}

    other = App(client, app.port, "tablet")
    wrong = [app.token("wrong"), app.token(other.secret), password | {"u": "tablet"}, password | {"p": app.secret[:-1]}]
    wrong += [password | {"p": app.secret + "a"}, password | {"p": app.secret + "\0"}, password | {"p": "enc:zz"}]
    wrong += [password | {"p": ""}, {"u": "", "p": ""}]
    assert {app.refusal("ping", login=login) for login in wrong} == {40}
    assert app.refusal("ping", login={"apiKey": app.secret[1:]}) == 44
    assert {app.refusal("ping", login=login) for login in (key | password, app.token() | password)} == {43}
    assert {app.refusal("ping", login=login) for login in ({}, {"u": "phone"}, {"u": "phone", "t": "a"})} == {10}


def test_keys_are_listed_without_their_secrets_and_revoked_at_once(server, pair):
    client, app = pair()
    client("keyadd", "Ada_iPhone-15.1")
    listed = client("listkeys")
    assert listed.values("name") == ["Ada_iPhone-15.1", "phone"] and app.secret not in str(listed)
    for name, code in ("PHONE", 56), ("", 2), ("a b", 2), ("a&b", 2), ("x" * 65, 2):
        with pytest.raises(Ack, match=f"\\[{code}@"):
            client("keyadd", name)
    client("keydelete", "phone")
    assert app.refusal("ping") == 40
    with pytest.raises(Ack, match="No such key"):
        client("keydelete", "phone")


def test_a_key_and_a_password_do_not_stand_in_for_each_other(server, pair):
    server.settings |= {"password": "sesame@read,add,control,admin", "default_permissions": "read"}
    client = server.start()
    for command in "keyadd phone", "listkeys", "keydelete phone":
        with pytest.raises(Ack, match="permission"):
            client(command)
    client("password", "sesame")
    app = App(client, server.settings["web_port"])
    assert app("createPlaylist", name="Mine")["name"] == "Mine"
    assert app.refusal("ping", login={"u": "phone", "p": "sesame"}) == 40
    assert app.http("POST", "/api/login", app.secret).status == 403
    with pytest.raises(Ack, match="incorrect password"):
        server.connect()("password", app.secret)


def test_keys_outlast_a_kill_are_in_backups_and_reach_no_log_or_other_user(server, scratch, pair):
    server.start()
    server.stop()
    (server.data / "user-data.sqlite").chmod(0o644)
    client, app = pair(log_level="verbose")
    for login in {"u": "phone", "p": app.secret}, {"u": app.secret, "p": "phone"}, {"apiKey": app.secret}:
        app.refusal("ping", login=login), app.refusal(app.secret, login=login), app.refusal("stream", id=app.secret)
    assert "asks for ping" in server.log and app.secret not in server.log
    server.kill()
    client = server.start()
    assert app.refusal("ping") is None

    backup = scratch / "backup"
    run(*server.command("backup", backup, server.config), env=server.environment)
    client("keydelete", "phone")
    server.stop()
    run(*server.command("restore", backup, server.config), env=server.environment)
    holders = [backup, *server.data.glob("**/user-data.sqlite*")]
    assert len(holders) > 2 and {stat.S_IMODE(path.stat().st_mode) for path in holders} == {0o600}
    server.start()
    assert app.refusal("ping") is None


def test_without_a_key_only_the_extensions_are_served(server, pair):
    make_tiny_song(server.music / "a.flac", 1)
    _, app = pair()
    song = app.ids()["song 1"]
    for method in "ping", "stream", "download", "getCoverArt", "getSong", "getLicense", "nothing":
        assert app.refusal(method, id=song, login={}) == 10
    names = [extension["name"] for extension in app("getOpenSubsonicExtensions", login={})]
    assert names == ["apiKeyAuthentication", "formPost", "songLyrics", "transcodeOffset"]


def test_any_page_and_host_may_call_the_door_and_no_other_route(server, pair):
    _, app = pair()
    foreign = {"Origin": "https://app.example", "Host": "music.example"}
    answer = app.get("ping", headers=foreign)
    assert (answer.status, answer.headers["Access-Control-Allow-Origin"]) == (200, "*")
    preflight = app.http("OPTIONS", "/rest/stream", headers=foreign)
    assert (preflight.status, preflight.headers["Access-Control-Allow-Origin"]) == (204, "*")
    assert app.http("DELETE", app.target("ping")).status == 405
    assert app.http("POST", "/api/mpd", "status", foreign).status == 403
    assert b"volume" not in app.http("POST", f"/rest/../api/mpd?{app.query()}", "status", foreign).body
    # A proxy that passes only this door takes this path for one of the door's.
    assert app.http("POST", "/api/mpd%00/../../rest/ping", "status").status == 405


def test_what_is_not_served_is_an_error(server, pair):
    _, app = pair()
    for method in "getVideos", "hls.m3u8", "search", "getAvatar", "createShare", "getChatMessages", "", "a/b":
        assert app.refusal(method) == 0
    assert {app.refusal(method) for method in ("getUsers", "createUser", "changePassword")} == {50}
    assert app.refusal("getUser", username="other") == 50
    assert app.refusal("ping", f="jsonp", callback="alert") == 0
    assert app.refusal("getAlbumList2", type="best") == app.refusal("getRandomSongs", size="many") == 0
    assert app.refusal("getAlbumList2") == app.refusal("getAlbumList2", type="byYear", fromYear=1) == 10
    # Apps know a failed stream by its type, whatever format they have asked for.
    assert app.get("stream", id="s1", f="json").type == "text/xml"


def test_requests_past_the_limits_are_refused(server, pair):
    _, app = pair(max_command_list_size=2048)
    assert b"250000 parameters" in app.http("POST", "/rest/ping", "a=&" * 250_001).body
    assert b"max_command_list_size" in app.http("POST", "/rest/ping", "a" * (3 << 20)).body


def test_unfinished_bodies_hold_up_no_small_request(server, pair):
    _, app = pair(max_command_list_size=1024)
    with contextlib.ExitStack() as stack:
        for _ in range(12):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", app.port)))
            connection.sendall(
                b"POST /rest/ping HTTP/1.1\r\nHost: a\r\nContent-Length: 1100000\r\n\r\n" + bytes(1_099_999)
            )
        assert app("getLicense") == {"valid": True}
