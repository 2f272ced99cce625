import os
import re
from collections import namedtuple

from Tests.testbed import end, run, spawn, wait_for

IS_ROOT = os.geteuid() == 0
ENVIRONMENT = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin", "LC_ALL": "C.UTF-8"}
BUS_CONFIG = """<busconfig>
  <listen>unix:path=/run/dbus/system_bus_socket</listen>
  <policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>
</busconfig>"""
AVAHI_CONFIG = "[server]\nuse-ipv6=no\n[publish]\npublish-aaaa-on-ipv4=no\n[wide-area]\nenable-wide-area=no\n"

Service = namedtuple("Service", "name address port")


class Host:
    """Namespaces that act as one machine, with its own network, name and /run. `prefix` runs a command there."""

    def __init__(self, folder, address, beside=None):
        folder.mkdir(parents=True)
        self.folder = folder
        self.address = address
        self.processes = []
        (folder / "bus.conf").write_text(BUS_CONFIG)
        (folder / "avahi.conf").write_text(AVAHI_CONFIG)
        # Avahi hands its folder to its account, and a user namespace has no account but root.
        (folder / "passwd").write_text("root:x:0:0::/:/bin/sh\navahi:x:0:0::/:/bin/sh\n")
        (folder / "group").write_text("root:x:0:\navahi:x:0:\n")
        script = f"""hostname {folder.name}
            mount -t tmpfs none /run; mkdir /run/dbus; ip link set lo up
            mount --bind passwd /etc/passwd; mount --bind group /etc/group; echo ready; exec sleep infinity"""
        self.prefix = beside.prefix if beside else []
        rights = [] if IS_ROOT or beside else ["--map-root-user"]
        script = f"cd '{folder}'; {script}"
        self.id = self.spawn("unshare", *rights, "--net", "--mount", "--uts", "sh", "-ec", script, ready="ready").pid
        rights = [] if IS_ROOT else ["--user", "--preserve-credentials"]
        self.prefix = ["nsenter", f"--target={self.id}", *rights, "--net", "--mount", "--uts"]

    def run(self, *command):
        return run(*self.prefix, *command, env=ENVIRONMENT)

    def spawn(self, *command, ready):
        """Starts a program and waits until it prints `ready`."""
        log = self.folder / f"{len(self.processes)}.log"
        self.processes.append(spawn(*self.prefix, *command, log=log, env=ENVIRONMENT))
        wait_for(lambda: ready in log.read_text(), lambda: f"{command[0]} to start:\n{log.read_text()}")
        return self.processes[-1]

    def start_bus(self):
        config = f"--config-file={self.folder}/bus.conf"
        self.bus = self.spawn("dbus-daemon", config, "--nofork", "--print-address", ready="unix:")

    def start_avahi(self):
        options = ["-f", self.folder / "avahi.conf", "--no-drop-root", "--no-chroot", "--no-rlimits"]
        self.avahi = self.spawn("avahi-daemon", *options, ready="startup complete")

    def stop_avahi(self):
        end(self.avahi)

    def stop_bus(self):
        end(self.bus)

    def browse(self, type="_mpd._tcp"):
        """The services that avahi-browse resolves on the shared link."""
        rows = [line.split(";") for line in self.run("avahi-browse", "-rtp", type).splitlines()]
        return sorted(Service(unescape(row[3]), row[7], int(row[8])) for row in rows if row[:2] == ["=", "lan"])

    def names(self, type="_mpd._tcp"):
        """Does not resolve, which for a service that has just left takes seconds."""
        rows = [line.split(";") for line in self.run("avahi-browse", "-tp", type).splitlines()]
        return sorted(unescape(row[3]) for row in rows if row[:2] == ["+", "lan"])

    def close(self):
        while self.processes:
            end(self.processes.pop())


def unescape(name):
    return re.sub(rb"\\(\d{3}|.)", lambda m: bytes([int(m[1])]) if len(m[1]) == 3 else m[1], name.encode()).decode()


class Network:
    """Two hosts, `alpha` and `beta`, on one link that leads nowhere else."""

    def __init__(self, folder):
        self.alpha = Host(folder / "alpha", "192.0.2.1")
        self.beta = Host(folder / "beta", "192.0.2.2", beside=self.alpha)
        self.alpha.run("ip", "link", "add", "lan", "type", "veth", "peer", "name", "lan", "netns", self.beta.id)
        for host in self.alpha, self.beta:
            host.run("ip", "address", "add", f"{host.address}/24", "dev", "lan")
            host.run("ip", "link", "set", "dev", "lan", "up")

    def close(self):
        self.beta.close()
        self.alpha.close()
