"""Daily use from real clients."""

from rig import wait_for


def test_mpc_browses_and_searches(server, client, songs):
    assert server.mpc("ls") == ["Björk", "Low"]
    assert server.mpc("ls", "Björk/Post") == server.mpc("find", "album", "Post") == songs[:2]
    assert server.mpc("search", "any", "BALLAD") == [songs[1]]
    assert server.mpc("list", "album", "artist", "Low") == ["Trust"]


def test_mpc_keeps_playlists(server, client, songs):
    server.mpc("add", *songs)
    server.mpc("move", 3, 1)
    server.mpc("del", 2)
    server.mpc("save", "evening")
    server.mpc("clear")
    assert server.mpc("lsplaylists") == ["evening"]
    server.mpc("load", "evening")
    assert client.queue() == [songs[2], songs[1]]


def test_mpc_controls_the_player(server, client, songs):
    server.mpc("add", *songs)
    server.mpc("play")
    server.mpc("next")
    assert server.mpc("current") == ["Björk - Hyperballad"]
    wait_for(lambda: float(client.status()["elapsed"]) > 0, "time to pass")
    for command in "pause", "seek 0:20", "volume 40", "repeat on", "random on":
        server.mpc(*command.split())
    status = client.status()
    assert [status[key] for key in ("state", "volume", "repeat", "random")] == ["pause", "40", "1", "1"]
    assert round(float(status["elapsed"])) == 20
    assert server.mpc("outputs") == ["Output 1 (null) is enabled"]


def test_ncmpcpp_browses_searches_and_plays(server, client, songs, terminal):
    terminal.open("ncmpcpp", "--host", "127.0.0.1", "--port", server.port, environment=server.environment)
    terminal.wait_for("Playlist")
    terminal.press("2")
    terminal.wait_for("[Low]")
    terminal.press("Down", "Enter")
    terminal.wait_for("Lamb")
    terminal.press("Down", "Space")
    wait_for(lambda: client.queue() == songs[2:], terminal.screen)

    terminal.press("3")
    terminal.wait_for("Search engine")
    terminal.press("Enter", "hyper", "Enter", "y")
    terminal.wait_for("Hyperballad")
    terminal.press("Enter")
    terminal.wait_for("Playing")
    assert client("currentsong").values("file") == [songs[1]]


def test_ncmpcpp_shows_a_smart_playlist_as_it_changes_and_loads_it(server, client, songs, terminal):
    client("smartsave", "Favourites", "(sticker:rating >= '8')")
    client("sticker", "set", "song", songs[0], "rating", 9)
    terminal.open("ncmpcpp", "--host", "127.0.0.1", "--port", server.port, environment=server.environment)
    terminal.wait_for("Playlist")
    terminal.press("5")
    terminal.wait_for("Army of Me")
    client("sticker", "set", "song", songs[1], "rating", 8)
    terminal.wait_for("Hyperballad")
    terminal.press("Space")
    wait_for(lambda: client.queue() == songs[:2], terminal.screen)
