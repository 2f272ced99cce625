"""What systemd hands over and hears, the units, and the files that are installed."""

import gzip
import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from rig import PATIENCE, PROGRAM, free_port, output, run, wait_for

ROOT = Path(__file__).parents[2]
PREBUILT = os.environ | {"NIGHTJAR": str(PROGRAM), "MAINTAINER": "root <root@localhost>"}


def listen_for_reports(server, name):
    inbox = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    inbox.settimeout(PATIENCE)
    inbox.bind(re.sub("^@", "\0", name))
    server.environment["NOTIFY_SOCKET"] = name
    return inbox


def activate(server, *addresses, options=()):
    """Holds the sockets as systemd does, and turns into the server when the first client comes."""
    options = [*options, *(f"--listen={address}" for address in addresses)]
    options += [f"--setenv={name}" for name in server.environment]
    server.launch(wrapper=["systemd-socket-activate", *options])
    wait_for(lambda: server.log.count("Listening on") == len(addresses), lambda: f"the sockets:\n{server.log}")


@pytest.mark.parametrize("kind", ["", "@"], ids=["path", "abstract"])
def test_reports_ready_once_it_answers_and_stopping_at_the_end(server, kind):
    with listen_for_reports(server, f"{kind}{server.home}/notify") as inbox:
        server.launch()
        assert inbox.recv(100) == b"READY=1"
        assert server.connect().status()["state"] == "stop"
        server.stop()
        assert inbox.recv(100) == b"STOPPING=1"


def test_a_start_that_fails_is_never_ready(server):
    with listen_for_reports(server, f"{server.home}/notify") as inbox:
        assert "music folder" in server.refusal(music_directory=server.home / "missing")
        inbox.setblocking(False)
        with pytest.raises(BlockingIOError):
            inbox.recv(100)


@pytest.mark.parametrize("name", ["/missing/notify", "/" + "long" * 100])
def test_serves_though_nobody_hears_the_reports(server, name):
    server.environment["NOTIFY_SOCKET"] = name
    assert server.start().status()["state"] == "stop"
    server.stop()


@pytest.mark.quick
def test_inherited_sockets_replace_the_configured_ones_and_their_files_stay(server, songs):
    port, path = free_port(), server.home / "inherited"
    activate(server, f"127.0.0.1:{port}", path)
    first = server.connect(port)
    server.wait_for_scan(first)
    first("add", songs[0])
    assert server.connect(path).queue() == songs[:1]
    assert not server.socket.exists()
    with pytest.raises(ConnectionRefusedError):
        server.connect()
    server.stop()
    assert path.is_socket()


def test_inherited_sockets_keep_their_permissions(server):
    server.settings |= {"default_permissions": "read", "local_permissions": "read,add"}
    activate(server, f"127.0.0.1:{server.port}", server.socket)
    assert "add" in server.connect(server.socket)("commands").values("command")
    assert "add" in server.connect()("notcommands").values("command")


def test_a_pipe_command_inherits_neither_sockets_nor_variables(server, songs):
    seen = server.home / "seen"
    command = f"(env; ls -l /proc/self/fd) >{seen}.new; mv {seen}.new {seen}; cat >/dev/null"
    server.settings["audio_output"] = output("pipe", command=command)
    server.environment["NOTIFY_SOCKET"] = f"{server.home}/notify"
    activate(server, server.socket, options=["--fdname=control"])
    client = server.connect(server.socket)
    server.wait_for_scan(client)
    client("add", songs[0])
    client("play")
    wait_for(seen.exists)
    assert not re.search("LISTEN_|NOTIFY_SOCKET|socket:", seen.read_text())


def test_sockets_meant_for_another_process_are_ignored(server):
    server.environment |= {"LISTEN_FDS": "1", "LISTEN_PID": str(os.getpid())}
    assert server.start().status()["state"] == "stop"


def test_an_inherited_datagram_socket_is_refused(server):
    activate(server, server.socket, options=["--datagram"])
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
        sender.sendto(b"ping\n", str(server.socket))
    assert server.process.wait(PATIENCE) == 1
    assert "descriptor 3 is not a listening stream socket" in server.log


@pytest.mark.parametrize("count", ["-1", "many", "99999999999", "2"])
def test_a_wrong_count_of_sockets_is_refused(server, count):
    server.launch(wrapper=["sh", "-c", f'LISTEN_PID=$$ LISTEN_FDS={count} exec "$@"', "sh"])
    assert server.process.wait(PATIENCE) == 1
    assert ("descriptor 3" if count == "2" else f'LISTEN_FDS is "{count}"') in server.log


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a prefix") / "with space"
    run(ROOT / "scripts/install", folder, env=PREBUILT)
    return folder


@pytest.mark.parametrize("scope", ["system", "user"])
def test_systemd_finds_no_fault_in_the_units(prefix, scratch, scope):
    units = prefix / "share/systemd/user"
    if scope == "system":
        units = shutil.copytree(ROOT / "etc/systemd/system", scratch / "units")
        service = units / "nightjar.service"
        service.write_text(service.read_text().replace("/usr/bin/nightjar", f'"{prefix}/bin/nightjar"'))
    environment = {"PATH": os.environ["PATH"], "XDG_RUNTIME_DIR": scratch, "MANPATH": prefix / "share/man"}
    # An unknown key is only a warning, so silence is asked for too.
    verify = ["systemd-analyze", f"--{scope}", "verify", units / "nightjar.service", units / "nightjar.socket"]
    assert run("sh", "-c", '"$@" 2>&1', "sh", *verify, env=environment) == ""


@pytest.mark.parametrize("examples", [False, True], ids=["as it is", "with every example"])
def test_the_sample_configuration_is_valid(server, examples):
    text = (ROOT / "etc/nightjar.conf").read_text()
    if examples:
        text = re.sub(r"(?m)^#(?=\w|}|  )", "", text)
    for folder in "/var/lib/nightjar", "/run/nightjar", "/mnt/nas":
        text = text.replace(folder, str(server.home))
    sample = server.home / "nightjar.conf"
    sample.write_text(text)
    assert "is valid" in run(*server.command("--check", "--set", "user=nobody", sample), env=server.environment)


def test_the_manual_and_the_completions_know_every_option(prefix, scratch):
    options = set(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", run(prefix / "bin/nightjar", "--help")))
    share = prefix / "share"
    manual = gzip.decompress((share / "man/man1/nightjar.1.gz").read_bytes()).decode().replace("\\-", "-")
    assert options and options <= set(re.findall(r"--[\w-]+", manual))

    script = 'source "$1"; _nightjar nightjar -- nightjar; echo "${COMPREPLY[@]}"'
    assert set(run("bash", "-c", script, "bash", share / "bash-completion/completions/nightjar").split()) == options
    script = "source $argv; complete -C 'nightjar --'"
    completions = share / "fish/vendor_completions.d/nightjar.fish"
    offered = run("fish", "--no-config", "-c", script, completions, env={"PATH": os.environ["PATH"], "HOME": scratch})
    assert set(re.findall(r"(?m)^--[\w-]+", offered)) == options


def test_zsh_completes_an_option(prefix, server, terminal):
    (server.home / ".zshrc").write_text(
        f"fpath=('{prefix}/share/zsh/site-functions' $fpath); autoload compinit; compinit -u; PS1='ready> '"
    )
    terminal.open("zsh", environment=server.environment)
    terminal.wait_for("ready>")
    terminal.press("nightjar --bind=a --che", "Tab")
    terminal.wait_for("nightjar --bind=a --check")


def test_the_package_holds_a_program_that_runs_and_names_what_it_needs(scratch):
    # Compressing is work, not a wait, so it has no deadline.
    package = subprocess.check_output([ROOT / "scripts/package", scratch], env=PREBUILT, text=True).strip()
    assert "libsqlite3-0" in run("dpkg-deb", "--field", package, "Depends")
    recommended = run("dpkg-deb", "--field", package, "Recommends")
    assert re.search(r"libavformat\d+, libswscale\d+, libavfilter\d+, libchromaprint\d+", recommended)
    assert run("dpkg-deb", "--info", package, "conffiles") == "/etc/nightjar.conf\n"
    run("dpkg-deb", "--extract", package, scratch / "root")
    assert "Nightjar" in run(scratch / "root/usr/bin/nightjar", "--version")
    assert "swift" not in run("ldd", scratch / "root/usr/bin/nightjar")
    assert (scratch / "root/usr/share/nightjar/from-mpd/nightjar.service.d/from-mpd.conf").exists()
    for units in "lib/systemd/system", "usr/lib/systemd/user":
        assert re.search(r'ExecStart="?/usr/bin/nightjar', (scratch / "root" / units / "nightjar.service").read_text())
