"""Where the servers' programs are."""

import fcntl
import os
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The Nightjar under test: the one that the environment variable NIGHTJAR names, or else the release build.
PROGRAM = Path(os.environ.get("NIGHTJAR") or ROOT / ".build/release/nightjar").absolute()
# The command that compiles C for that program's processor.
C_COMPILER = shlex.split(os.environ.get("CC") or "cc")


def fetch_mpd() -> Path:
    """Returns the program of MPD 0.24, which the first call downloads."""
    script = ROOT / "scripts/get-mpd"
    with open(script) as lock:
        # Processes take turns, since they all unpack into one folder.
        fcntl.flock(lock, fcntl.LOCK_EX)
        return Path(subprocess.check_output([script], text=True).strip())
