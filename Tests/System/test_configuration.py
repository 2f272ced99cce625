"""The settings that act on the process, and the configuration files that MPD ships."""

import base64
import grp
import gzip
import os
import pwd
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from rig import PROGRAM, output, wait_for
from rig.mpd import mpd_root

IS_ROOT = os.geteuid() == 0


def check(server, *arguments, **settings):
    server.settings |= settings
    command = server.command("--check", *(arguments or [server.config]))
    return subprocess.run(command, env=server.environment, capture_output=True, text=True)


def hand_over(server, scratch, user):
    scratch.chmod(0o755)
    for folder in server.home, server.music:
        shutil.chown(folder, user)


def test_check_writes_nothing(server):
    server.settings |= {"log_file": server.home / "out.log", "pid_file": server.home / "pid", "neighbors": {}}
    result = check(server, audio_output=output("fifo", path=server.home / "fifo"))
    assert (result.returncode, result.stdout) == (0, f"{server.config} is valid\n") and "neighbors" in result.stderr
    assert {path.name for path in server.home.rglob("*")} == {"music", "playlists", "mpd.conf"}


def test_check_works_beside_a_running_server(server, client):
    assert check(server).returncode == 0


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"prot": 1}, 'did you mean "port"'),
        ({"audio_output": output("null", format="1:2")}, 'output "null"'),
        ({"audio_output": output("pluse")}, 'no type "pluse"'),
        ({"partition": {"name": "a b"}}, "partition: a name has only"),
        ({"music_directory": "absent"}, "cannot read the music folder"),
        ({"pid_file": "absent/pid"}, "absent/pid"),
        ({"input": {"plugin": "curl", "enabled": "no"}}, "cannot turn off HTTP streams"),
    ],
)
def test_check_finds_what_stops_a_start(server, settings, message):
    result = check(server, **settings)
    assert result.returncode == 1 and message in result.stderr and not result.stdout
    assert message in server.refusal()


@pytest.mark.quick
def test_partition_blocks(server):
    client = server.start(partition=[{"name": "kitchen"}, {"name": "attic"}])
    client("partition", "kitchen")
    client("repeat", 1)
    client = server.restart()
    assert client("listpartitions").values("partition") == ["default", "kitchen", "attic"]
    client("partition", "kitchen")
    assert client.status()["repeat"] == "1"


def test_the_log_is_reopened_and_the_pid_file_kept(server, scratch):
    """As root this runs as another user, who must be able to open the log again."""
    log, pid = server.home / "out.log", server.home / "pid"
    user = "daemon" if IS_ROOT else pwd.getpwuid(os.geteuid()).pw_name
    hand_over(server, scratch, user)
    pid.write_text("a longer, stale text")
    client = server.start(server.config, log_file=log, pid_file=pid, user=user)
    assert pid.read_text() == f"{server.process.pid}\n" and "Listening" in log.read_text() and log.owner() == user
    log.rename(server.home / "old.log")
    server.process.send_signal(signal.SIGHUP)
    wait_for(log.exists)
    client("update")
    wait_for(lambda: "Scan finished" in log.read_text())
    server.stop()
    assert not pid.exists()


def test_root_is_given_up_after_binding(server, scratch):
    guarded = scratch / "guarded"
    guarded.mkdir()
    server.settings |= {"user": "daemon", "group": "audio", "bind_to_address": ["127.0.0.1", guarded / "socket"]}
    if not IS_ROOT:
        assert "start as root" in server.refusal()
        return
    hand_over(server, scratch, "daemon")
    (guarded / "log").touch()
    server.start(server.config, log_file=guarded / "log", pid_file=guarded / "pid")
    assert server.connect(guarded / "socket").status()["state"] == "stop"
    user, group = pwd.getpwnam("daemon").pw_uid, grp.getgrnam("audio").gr_gid
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    ids = {key: set(map(int, text.split())) for key, text in re.findall(r"^(Uid|Gid|Groups):(.*)", status, re.M)}
    assert ids["Uid"] == {user} and ids["Gid"] == {group} and 0 not in ids["Groups"]
    assert {path.owner() for path in [server.data, *server.data.iterdir()]} == {"daemon"}
    assert "Listening" in (guarded / "log").read_text() and (guarded / "log").owner() == "root"
    server.stop()
    assert (guarded / "pid").read_text() == ""


def test_streams_go_through_the_proxy(server, station):
    credentials = []

    def demand_password(request):
        credentials.append(request.headers["Proxy-Authorization"])
        request.begin(404 if credentials[-1] else 407, {"Proxy-Authenticate": 'Basic realm="x"', "Content-Length": 0})

    # Only a proxy is asked for a whole URL.
    url = station.address + "/radio"
    station.route(url, demand_password)
    proxy = {"proxy": station.address.removeprefix("http://"), "proxy_user": "me", "proxy_password": "a/b@c"}
    client = server.start(input={"plugin": "curl"} | proxy)
    client("add", url)
    client("play")
    wait_for(lambda: "Basic " + base64.b64encode(b"me:a/b@c").decode() in credentials, lambda: credentials)
    assert set(station.requests) == {url}


def test_the_desktops_socket_is_a_default(server, network):
    server.socket = server.home / "mpd/socket"
    assert server.start(host=network.alpha, bind_to_address=None).status()["state"] == "stop"
    server.stop()
    assert not server.socket.exists()


def redirected(text, server):
    text = re.sub(r"/(var/lib|var/log|run|etc)/mpd\b", str(server.home), text)
    path = server.home / "shipped.conf"
    path.write_text(text)
    return path


@pytest.mark.parametrize("version", ["0.23", "0.24"] if IS_ROOT else ["0.24"])
def test_debians_configuration(server, songs, scratch, version):
    """Only root may read the installed file, and become its user."""
    config = redirected((mpd_root(version) / "etc/mpd.conf").read_text(), server)
    user = "mpd" if IS_ROOT else pwd.getpwuid(os.geteuid()).pw_name
    hand_over(server, scratch, user)
    overrides = ["--set", "zeroconf_enabled=no", "--set", "web_port=0", "--set", f"music_directory={server.music}"]
    client = server.start(config, "--port", server.port, "--bind", "127.0.0.1", "--set", f"user={user}", *overrides)
    assert dict(client("stats"))["songs"] == "3" and "warning" not in server.log


def test_every_setting_of_mpds_example(server):
    text = gzip.decompress((mpd_root("0.24") / "usr/share/doc/mpd/mpdconf.example.gz").read_bytes()).decode()
    lines = re.findall(r'^#?(\s*\w+\s+".*"|\w+ \{|\})[ \t]*(?:#.*)?$', text, re.M)
    settings = re.findall(r'^\w+ \{\n(?:.*\n)*?\}|^\w+\s+".*"', "\n".join(lines), re.M)
    assert len(settings) > 40
    for folder in ".mpd", ".local/state/mpd", ".cache/mpd", "mpd", "Music":
        (server.home / folder).mkdir(parents=True)
    for setting in settings:
        command = [PROGRAM, "--check", redirected(setting + "\n", server)]
        result = subprocess.run(command, env=server.environment, capture_output=True, text=True)
        if "nfs://" in setting:
            assert "mount the share" in result.stderr
        elif re.search(r'\stype\s+"(?!alsa|fifo|httpd|null|pipe|pulse|recorder)', setting):
            assert "no audible output can work" in result.stderr
        else:
            assert result.returncode == 0, f"{setting}\n{result.stderr}"
