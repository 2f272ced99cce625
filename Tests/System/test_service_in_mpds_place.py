"""The packaged service on Debian's /etc/mpd.conf, and the way back.

No systemd manager runs in a test, so namespaces give the account, folders and sockets that the unit's files name.
"""

import contextlib
import os
import re
import shlex
from pathlib import Path

import pytest
from rig import PROGRAM, Server, run, wait_for
from rig.mpd import mpd_root

ROOT = Path(__file__).parents[2]
UNITS = ROOT / "etc/systemd"


def settings_of(name, switched):
    """The values of each key in a unit and its drop-in. An empty one drops those before it."""
    files = [UNITS / "system" / name, *([UNITS / f"from-mpd/{name}.d/from-mpd.conf"] if switched else [])]
    settings = {}
    for key, value in re.findall(r"(?m)^(\w+)=(.*)", "".join(file.read_text() for file in files)):
        settings[key] = [*settings.get(key, []), *value.replace("%t", "/run").split()] if value else []
    return settings


class Box:
    """A machine whose /etc/mpd.conf, /var and /run are in a folder, which has Debian's folders for both servers."""

    def __init__(self, server):
        self.server = server
        self.root = server.home / "box"
        for folder in "var/lib/mpd/playlists", "var/lib/nightjar/music", "var/log", "run/mpd", "run/nightjar", "tmp":
            (self.root / folder).mkdir(parents=True)
        (self.root / "passwd").write_text("mpd:x:900:900::/var/lib/mpd:/bin/false\nnightjar:x:901:900::/:/bin/false\n")
        (self.root / "var/lib/mpd/music").symlink_to(server.music)

    def launch(self, server, command, user, writable, socket):
        """Starts a program that can write only to the given folders of /var and /run, and returns a client."""
        mounts = [f"mount --bind {self.root}/passwd /etc/passwd", f"mount --bind {self.root}/mpd.conf /etc/mpd.conf"]
        mounts += [f"mount --bind -o ro {self.root}/{top} /{top}" for top in ("var", "run")]
        mounts += [f"mount --bind {self.root}{path} {path}" for path in writable if (self.root / path[1:]).exists()]
        account = f"unshare --map-user={900 if user == 'mpd' else 901} --map-group=900"
        script = "; ".join(["ip link set lo up", *mounts, f"exec {account} {shlex.join(map(str, command))}"])
        server.program = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-ec", script]
        server.environment["PATH"] += ":/usr/sbin:/sbin"
        server.launch("sh")
        client = server.wait_for_client(self.root / socket[1:])
        server.wait_for_scan(client)
        return client

    def start_service(self, switched):
        service, socket = (settings_of(f"nightjar.{kind}", switched) for kind in ("service", "socket"))
        writable = [f"/var/lib/{name}" for name in service["StateDirectory"]]
        writable += [f"/run/{name}" for name in service["RuntimeDirectory"]]
        writable += [path.lstrip("-") for path in service.get("ReadWritePaths", []) if path != "/tmp"]
        listen = [f"--listen={address}" for address in socket["ListenStream"]]
        # The service's own configuration is mounted where MPD's is, since nothing else is there to mount it on.
        arguments = [argument.replace("nightjar.conf", "mpd.conf") for argument in service["ExecStart"][1:]]
        command = ["systemd-socket-activate", *listen, PROGRAM.resolve(), *arguments]
        return self.launch(self.server, command, service["User"][-1], writable, socket["ListenStream"][0])

    @contextlib.contextmanager
    def mpd(self):
        with contextlib.closing(Server(self.server.home / "real-mpd")) as mpd:
            command = [mpd_root("0.24") / "usr/bin/mpd", "--no-daemon", "/etc/mpd.conf"]
            yield self.launch(mpd, command, "mpd", ["/var/lib/mpd", "/run/mpd"], "/run/mpd/socket")
            mpd.stop()


def test_the_switch_and_the_way_back(server, songs):
    box = Box(server)
    additions = 'bind_to_address "/run/mpd/socket"\npid_file "/run/mpd/pid"\nzeroconf_enabled "no"\n'
    additions += 'audio_output {\n type "null"\n name "none"\n}\n'
    (box.root / "mpd.conf").write_text((mpd_root("0.24") / "etc/mpd.conf").read_text() + additions)
    with box.mpd() as mpd:
        mpd("add", songs[0])
        mpd("sticker", "set", "song", songs[0], "rating", "7")

    client = box.start_service(switched=True)
    assert client.queue() == songs[:1]
    assert client("sticker", "get", "song", songs[0], "rating").values("sticker") == ["rating=7"]
    client("playlistadd", "evening", songs[1])
    server.stop()
    assert "error" not in server.log

    with box.mpd() as mpd:
        assert mpd.queue() == songs[:1] and mpd("listplaylist", "evening").values("file") == songs[1:2]


@pytest.mark.parametrize("switched", [False, True], ids=["on its own", "in MPD's place"])
def test_the_manuals_pipe_can_be_read_outside_the_service(server, songs, switched):
    blocks = re.findall(r'(?s)audio_output \{\s+type +"fifo".*?\}', (ROOT / "docs/outputs.md").read_text())
    box = Box(server)
    folders = f'music_directory "{server.music}"\ndata_directory "/var/lib/{"mpd" if switched else "nightjar"}/data"\n'
    (box.root / "mpd.conf").write_text(folders + 'zeroconf_enabled "no"\n' + "\n".join(blocks))
    client = box.start_service(switched)
    client("add", songs[0])
    client("play")
    [path] = re.findall(r'path +"/(.*)"', "".join(blocks))
    wait_for((box.root / path).is_fifo)
    assert any(run("head", "--bytes=4096", box.root / path, text=False))


def test_systemd_finds_no_fault_in_the_drop_ins(scratch):
    run("cp", "-r", *(UNITS / "system").iterdir(), *(UNITS / "from-mpd").iterdir(), scratch)
    for file in scratch.glob("**/*.*"):
        if file.is_file():
            file.write_text(file.read_text().replace("/usr/bin/nightjar", str(PROGRAM.resolve())))
    verify = ["systemd-analyze", "verify", "--man=no", scratch / "nightjar.service", scratch / "nightjar.socket"]
    assert run("sh", "-c", '"$@" 2>&1', "sh", *verify, env={"PATH": os.environ["PATH"]}) == ""
