"""Faults of the disks and the clock, for one server alone.

Each fault but the clock holds for the paths that start with its value.

    slow       Opening and examining take a tenth of a second.
    hang       They wait until the fault is cleared.
    hang_open  Only opening a file waits.
    fail       Opening and examining fail with EIO.
    hang_sync  fsync waits.
    fail_sync  fsync fails with EIO.
    nfs        The file system says that it is NFS, and has no locks.
    clock      The time of day stands at this many seconds since 1970.
"""

from pathlib import Path

from Tests.testbed import run, wait_for


def build_library(folder):
    source = Path(__file__).with_name("faults.c")
    run("cc", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-o", folder / "faults.so", source)


class Faults:
    def __init__(self, server, library_folder):
        self.folder = server.home / "faults"
        self.folder.mkdir()
        server.environment |= {"LD_PRELOAD": str(library_folder / "faults.so"), "FAULTS": str(self.folder)}

    def set(self, name, value):
        (self.folder / "draft").write_text(str(value))
        (self.folder / "draft").rename(self.folder / name)

    def clear(self, name):
        (self.folder / name).unlink()

    def held(self):
        """The path of each call that has been made to wait."""
        path = self.folder / "held"
        return path.read_text().splitlines() if path.exists() else []

    def wait_until_held(self, count=1):
        wait_for(lambda: len(self.held()) >= count, f"{count} calls to hang")
