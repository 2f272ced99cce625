"""What formats/make_sample.py and the tests of its samples share. formats/README.md describes a sample."""

import contextlib
from pathlib import Path

from Tests.testbed import output

from .network import Host

# Where the server sees a sample's `disks` folder. Its data holds absolute paths, so this never changes.
DISKS = Path("/run/disks")

# Keys whose values belong to one run of the server, or to work that goes on in the background.
PASSING_KEYS = {
    "Id", "songid", "nextsongid", "audio", "bitrate", "last_scan", "offline_files", "offline_missing", "offline_bytes",
}  # fmt: skip


@contextlib.contextmanager
def sample_host(server, sample):
    """Configures the server for the folder `sample`, and gives the Host to run it on, which has DISKS."""
    server.data = sample / "data"
    server.settings |= {
        "music_directory": DISKS / "music",
        "data_directory": server.data,
        "playlist_directory": None,
        "audio_output": [output("null", name, mixer_type="software") for name in ("hall", "attic", "stove")],
    }
    with contextlib.closing(Host(server.home / "host", None)) as host:
        host.run("mkdir", DISKS)
        host.run("mount", "--bind", sample / "disks", DISKS)
        yield host


def lasting_reply(client, request):
    """The lines of a reply that should be the same after a restart."""
    lines = []
    for key, value in client(request):
        is_queue_version = request == "status" and key == "playlist"
        if key not in PASSING_KEYS and not is_queue_version:
            lines.append(f"{key}: {value}")
    return lines
