"""The songs that the benchmark plays."""

import itertools
import struct
import subprocess
from array import array
from pathlib import Path

from .sink import FRAME_BYTES, RATE

SECTION_SECONDS = 30
SECTIONS = 4
COUNTER_PERIOD = 1 << 16


def encode(path: Path, samples: bytes) -> None:
    raw = ["--force-raw-format", "--endian=little", "--sign=signed", "--channels=2", "--bps=16"]
    subprocess.run(["flac", "-s", *raw, f"--sample-rate={RATE}", "-o", path, "-"], input=samples, check=True)


def make_music(folder: Path, seconds: int) -> None:
    """Pink noise compresses about as well as loud music does."""
    shape = ["-r", str(RATE), "-b", "16", "-c", "2"]
    noise = ["synth", str(seconds), "pinknoise", "pinknoise", "vol", "0.3"]
    wave = folder / "music.wav"
    subprocess.run(["sox", "-R", "-n", *shape, wave, *noise], check=True)
    subprocess.run(["lame", "--quiet", "-b", "256", wave, folder / "music.mp3"], check=True)
    subprocess.run(["flac", "-s", "--delete-input-file", wave], check=True)


def mark(song: int, section: int) -> bytes:
    """The frame that fills one section of a marked song."""
    return struct.pack("<hh", 1000 * (song + 1), 1000 * (section + 1))


def make_marked(folder: Path) -> None:
    for song in range(2):
        sections = (mark(song, section) * (SECTION_SECONDS * RATE) for section in range(SECTIONS))
        encode(folder / f"marked-{song}.flac", b"".join(sections))


def make_counter(folder: Path) -> None:
    """Every frame holds its own number, also across a repeat of the song."""
    period = b"".join(struct.pack("<HH", number, 1) for number in range(COUNTER_PERIOD))
    encode(folder / "counter.flac", period * 20)


def count_gaps(recording: bytes) -> int:
    """How often a recording of the counter does not go on with the next frame."""
    frames = array("I", recording[: len(recording) // FRAME_BYTES * FRAME_BYTES])
    sound = itertools.dropwhile(lambda frame: frame == 0, frames)
    return sum(a != 0 and (b == 0 or (b - a) % COUNTER_PERIOD != 1) for a, b in itertools.pairwise(sound))
