"""The command line, the configuration file and starts that must fail."""

import re
import shutil
import socket

import pytest
from rig import free_port, make_song, run

pytestmark = pytest.mark.quick


def quietly(server):
    return ["--bind", "127.0.0.1", "--port", server.port, "--set", "zeroconf_enabled=no", "--set", "web_port=0"]


def test_help_and_version(server):
    assert "--bind" in run(*server.command("--help"))
    assert re.search(r"(?i)nightjar \d+\.\d+", run(*server.command("--version")))


def test_the_command_line_is_read_without_proc(server):
    # A program that lost its arguments would serve, so it gets no network and no configuration of the system's.
    script = 'mount -t tmpfs none /proc && mount -t tmpfs none /etc && exec "$@"'
    without_proc = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-c", script, "sh"]
    assert "Nightjar" in run(*without_proc, *server.command("--version"), env=server.environment)


def test_one_folder_is_the_root_and_data_goes_to_the_xdg_folder(server, songs):
    client = server.start(server.music, *quietly(server))
    assert client("listall").values("file") == songs
    assert any((server.home / ".local/share/nightjar").iterdir())


def test_several_folders_become_directories(server):
    for folder in "jazz", "rock":
        make_song(server.home / folder / "a.flac")
    client = server.start(server.home / "jazz", server.home / "rock", *quietly(server))
    assert client("listall").values("file") == ["jazz/a.flac", "rock/a.flac"]


def test_without_a_path_it_finds_the_users_configuration(server, songs):
    server.command()
    shutil.copy(server.config, server.home / ".mpdconf")
    assert server.start("--stderr")("listall").values("file") == songs


def test_first_lines_say_how_to_reach_it(server, client):
    server.wait_for_log("Try: mpc ")
    assert re.search(rf"^Listening on .*127\.0\.0\.1:{server.port}", server.log, re.M)
    assert "Output: null (null)" in server.log
    assert str(server.port) in re.search(r"Try: mpc .*", server.log)[0]


def test_data_lives_beside_mpds_files_which_stay_untouched(server, songs):
    files = {name: server.home / name for name in ("db_file", "state_file", "sticker_file")}
    for path in files.values():
        path.write_text("MPD's own\n")
    server.start(**files)("add", songs[0])
    server.stop()
    assert any(server.data.iterdir())
    assert {path.read_text() for path in files.values()} == {"MPD's own\n"}


def test_log_file_takes_the_log(server):
    server.start(server.config, log_file=server.home / "own.log")
    server.stop()
    assert "Listening on" in (server.home / "own.log").read_text()


def test_settings_without_effect_give_one_warning(server):
    server.start(gapless_mp3_playback="yes", audio_buffer_size="4096")
    server.wait_for_log("gapless_mp3_playback")
    assert re.search(r"^warning: .*gapless_mp3_playback, audio_buffer_size", server.log, re.M)


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [("musik_directory", "/", "music_directory"), ("restore_paused", "maybe", "yes"), ("user", "no-one", "no-one")],
)
def test_a_bad_setting_is_named_with_file_and_line(server, name, value, advice):
    message = server.refusal(**{name: value})
    assert f"{server.config}, line {len(server.config.read_text().splitlines())}" in message
    assert advice in message


def test_a_missing_folder_that_was_never_scanned_stops_the_start(server):
    assert str(server.home / "absent") in server.refusal(server.home / "absent", *quietly(server))
    assert str(server.home / "absent") in server.refusal(music_directory=server.home / "absent")


def test_a_missing_folder_that_was_scanned_does_not(server, client):
    server.stop()
    server.music.rename(server.home / "unmounted")
    assert server.start().status()["state"] == "stop"


def test_a_port_in_use_stops_the_start(server):
    with socket.create_server(("127.0.0.1", server.port)):
        message = server.refusal()
    assert str(server.port) in message and "in use" in message


def test_a_second_server_on_the_same_data_is_refused(server, client, make_server):
    assert str(server.data) in make_server("second").refusal(data_directory=server.data, port=free_port())
    assert dict(client("stats"))["songs"] == "3"
